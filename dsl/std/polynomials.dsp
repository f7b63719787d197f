# Polynomials, as arrays of coefficients from the highest power down.

# A number, a tuple or an array with one axis, as an array in double precision.
def _doubles(x) { return _in_double(_taps(array(x))); }

# v as a weak number or array, real or complex as it is.
def _weak(v) {
  if _is_complex(v) { return _cast(v, (1j).dtype); }
  return _cast(v, pi.dtype);
}

# v in the precision of `like`, real or complex as it is.
def _in_precision_of(like, v) {
  let part = real(_floating(array(like)));
  if _is_complex(v) { return _cast(v, complex(part).dtype); }
  return _cast(v, part.dtype);
}

def _horner(p, x) {
  var value = _cast(0, x.dtype);
  for i in 0..len(p) { value = value * x + p[i]; }
  return value;
}

# The value of the polynomial p at x, or at each element of x.
def polyval(p, x) {
  let coefficients, points = _promote(array(p), array(x));
  _require_signal(coefficients);
  return _map(|v| _horner(coefficients, v), points);
}

# The polynomial with these roots whose first coefficient is 1. Unlike numpy, it takes no matrix,
# and complex roots give complex coefficients even if they are conjugate pairs: take `real`.
def poly(seq_of_zeros) {
  let r = _doubles(seq_of_zeros);
  var c = zeros(len(r) + 1, r.dtype);
  c[0] = 1;
  for i in 0..len(r) {
    for j in 0..i + 1 { c[i + 1 - j] -= r[i] * c[i - j]; }
  }
  return _in_precision_of(seq_of_zeros, c);
}

# The place of the first coefficient whose magnitude is above a floor, or len(c).
def _leading_zeros(c, floor) {
  var count = 0;
  while count < len(c) and abs(c[count]) <= floor { count += 1; }
  return count;
}

# Scales the first n rows and columns of a matrix by powers of 2 until each row weighs about as much
# as its column. That keeps the eigenvalues, and makes the small ones accurate.
def _balanced(matrix, n) {
  var h = matrix;
  var is_settled = false;
  while not is_settled {
    is_settled = true;
    for i in 0..n {
      let column = _sum_of(n, |j| where(j == i, 0, abs(h[j, i])));
      let row = _sum_of(n, |j| where(j == i, 0, abs(h[i, j])));
      let factor = 2^rint((log2(row) - log2(column)) / 2);
      if not column * factor + row / factor < 0.95 * (column + row) { continue; }
      is_settled = false;
      for j in 0..n {
        h[j, i] *= factor;
        h[i, j] /= factor;
      }
    }
  }
  return h;
}

# One step of Francis's QR iteration on rows and columns first to last of a Hessenberg matrix. The
# two shifts are given by their sum and product, so a real matrix stays real.
def _francis_step(matrix, first, last, shift_sum, shift_product) {
  var h = matrix;
  let corner, below = h[first, first], h[first + 1, first];
  var bulge = [corner * (corner - shift_sum) + shift_product + h[first, first + 1] * below,
               below * (corner + h[first + 1, first + 1] - shift_sum),
               below * h[first + 2, first + 1]];
  for k in first..last {
    let height = minimum(last - k, 2);
    if k > first {
      for j in 0..height + 1 { bulge[j] = h[k + j, k - 1]; }
    }
    # Rotations of neighbouring rows, from below, fold the bulge into its top.
    for turn in 0..height {
      let at = height - 1 - turn;
      let length = hypot(abs(bulge[at]), abs(bulge[at + 1]));
      if length == 0 { continue; }
      let c, s, i = bulge[at] / length, bulge[at + 1] / length, k + at;
      bulge[at] = length;
      for j in maximum(k - 1, first)..last + 1 {
        h[i, j], h[i + 1, j] = conj(c) * h[i, j] + conj(s) * h[i + 1, j],
                               c * h[i + 1, j] - s * h[i, j];
      }
      for j in first..minimum(k + 3, last) + 1 {
        h[j, i], h[j, i + 1] = c * h[j, i] + s * h[j, i + 1],
                               conj(c) * h[j, i + 1] - conj(s) * h[j, i];
      }
      if k > first { h[i + 1, k - 1] = 0; }
    }
  }
  return h;
}

# The eigenvalues of [[a, b], [c, d]]. Those of a real matrix are real or exactly conjugate.
def _eigenvalue_pair(a, b, c, d) {
  let middle, half_gap = (a + d) / 2, (a - d) / 2;
  let root = sqrt(_as_complex(square(half_gap) + b * c));
  if not _is_complex(a) and root.imag != 0 {
    return complex(middle, abs(root.imag)), complex(middle, -abs(root.imag));
  }
  # The smaller one comes from the determinant, where the difference would cancel.
  let larger = middle + where(real(conj(middle) * root) < 0, -root, root);
  return larger, where(larger == 0, 0, (a * d - b * c) / larger);
}

# The eigenvalues of the first n rows and columns of a Hessenberg matrix, then zeros.
def _hessenberg_eigenvalues(matrix, n) {
  var h = matrix;
  var values = zeros(len(matrix), cf64);
  var last = n - 1;
  var steps = 0;
  while last >= 0 {
    var first = last;
    while first > 0 and abs(h[first, first - 1])
                        > 2^-52 * (abs(h[first - 1, first - 1]) + abs(h[first, first])) {
      first -= 1;
    }
    if first > 0 { h[first, first - 1] = 0; }
    let above = maximum(last - 1, first);
    let a, b, c, d = h[above, above], h[above, last], h[last, above], h[last, last];
    if first < last - 1 {
      steps += 1;
      require(steps < 1000, "the search for the roots does not converge");
      # Every tenth step is off the mark on purpose, to break a cycle.
      let nudge = where(steps % 10 == 0, abs(c) + abs(h[above, above - 1]), 0);
      h = _francis_step(h, first, last, a + d + 1.5 * nudge,
                        a * d - b * c + nudge * (0.75 * (a + d) + nudge));
      continue;
    }
    if first == last {
      values[last] = d;
    } else {
      values[first], values[last] = _eigenvalue_pair(a, b, c, d);
    }
    last, steps = first - 1, 0;
  }
  return values;
}

# The roots of c without its first `skipped` coefficients, as the eigenvalues of the companion
# matrix. The copies of a repeated root scatter, but together they still give the polynomial.
def _roots_from(c, skipped) {
  require(isfinite(c), "the coefficients must be finite");
  let size = maximum(len(c) - 1, 0);
  let degree = maximum(size - skipped, 0);
  let n = maximum(degree - _leading_zeros(reverse(c), 0), 0);
  var companion = zeros((size, size), c.dtype);
  for j in 0..n {
    companion[0, j] = -c[skipped + 1 + j] / c[skipped];
    if j > 0 { companion[j, j - 1] = 1; }
  }
  return _hessenberg_eigenvalues(_balanced(companion, n), n)[:degree];
}

# The roots of a polynomial. Unlike numpy, it gives a complex array even if all are real, and their
# order may differ.
def roots(p) {
  let c = _doubles(p);
  return _in_precision_of(p, _roots_from(c, _leading_zeros(c, 0)));
}
