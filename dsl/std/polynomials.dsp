# Polynomials, as arrays of coefficients from the highest power down.

# A number or an array with one axis, as an array in double precision.
def _doubles(x) {
  if _is_complex(x) { return cf64(_taps(x)); }
  return f64(_taps(x));
}

# v as a weak number or array, real or complex as it is.
def _weak(v) {
  if _is_complex(v) { return _cast(v, (1j).dtype); }
  return _cast(v, pi.dtype);
}

# v in the precision of `like`, real or complex as it is.
def _in_precision_of(like, v) {
  let part = real(_floating(like));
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
  _require_signal(p);
  let coefficients, points = _promote(p, x);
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
