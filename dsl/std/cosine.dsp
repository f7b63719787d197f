# Cosine transforms, as in scipy.fft.

# Each is one Fourier transform along the last axis. Types 2 to 4 take the even samples forwards and
# then the odd ones backwards (Makhoul, 1980): this is the sample that goes to place p of n.
def _evens_then_odds(p, n) { return minimum(2 * p, 2 * (n - p) - 1); }

def _phasors(count, first, step) { return _generate(count, |k| _polar(1.0, first + step * k)); }

def _dct1(x) {
  let n = x.shape[-1];
  let period = 2 * n - 2;
  let mirrored = _generate(_with(x.shape, -1, period),
                           |at| x[_with(at, -1, minimum(at[-1], period - at[-1]))]);
  return _resize(real(rfft(mirrored)), n);
}

def _dct2(x) {
  let n = x.shape[-1];
  let folded = _generate(x.shape, |at| x[_with(at, -1, _evens_then_odds(at[-1], n))]);
  # Bin k is y[k] - j y[n - k].
  let bins = rfft(folded) * (2 * _phasors(_half_spectrum(n), 0, -pi / (2 * n)));
  return _generate(x.shape, |at| _dct2_term(bins[_with(at, -1, minimum(at[-1], n - at[-1]))],
                                            2 * at[-1] <= n));
}

def _dct2_term(bin, is_low) { return where(is_low, bin.real, -bin.imag); }

# The steps of type 2, undone.
def _dct3(x) {
  let n = x.shape[-1];
  let count = _half_spectrum(n);
  let bins = _generate(_with(x.shape, -1, count),
                       |at| complex(x[at], -_padded(x, _with(at, -1, n - at[-1]))));
  let folded = irfft(bins * _phasors(count, 0, pi / (2 * n)), n, norm = "forward");
  return _generate(x.shape, |at| folded[_with(at, -1, where(at[-1] & 1, n - 1 - (at[-1] >> 1),
                                                            at[-1] >> 1))]);
}

def _dct4(x) {
  let n = x.shape[-1];
  let folded = _generate(x.shape, |at| x[_with(at, -1, _evens_then_odds(at[-1], n))]
                                       * where(2 * at[-1] < n, 2.0, -2.0));
  return real(fft(folded * _phasors(n, 0, -pi / n)) * _phasors(n, -pi / (4 * n), -pi / (2 * n)));
}

def _cosine_rows(x, type, orthogonal) {
  let n = x.shape[-1];
  # Samples on an axis of symmetry occur half as often as the others.
  let weight = where(orthogonal, sqrt(2), 1.0);
  let ends = _generate(n, |k| where(k == 0 or (type == 1 and k == n - 1), weight, 1.0));
  if type == 1 { return _dct1(x * ends) / ends; }
  if type == 2 { return _dct2(x) / ends; }
  if type == 3 { return _dct3(x * ends); }
  return _dct4(x);
}

# `divided` is the norm under which this direction is divided by the period.
def _cosine_transform(x, type, n, axis, norm, orthogonalize, divided) {
  if norm == none {
    return _cosine_transform(x, type, n, axis, "backward", orthogonalize, divided);
  }
  require(norm == "backward" or norm == "ortho" or norm == "forward",
          "'norm' must be \"backward\", \"ortho\" or \"forward\"");
  if orthogonalize == none {
    return _cosine_transform(x, type, n, axis, norm, norm == "ortho", divided);
  }
  if _is_complex(x) {
    return complex(_cosine_transform(x.real, type, n, axis, norm, orthogonalize, divided),
                   _cosine_transform(x.imag, type, n, axis, norm, orthogonalize, divided));
  }
  let rows = _transpose(_floating(x), _axis(x, axis), -1);
  let points = _points(n, rows.shape[-1]);
  require(type != 1 or points > 1, "type 1 needs at least 2 points, not {}", points);
  let period = 2 * points - where(type == 1, 2, 0);
  let scale = where(norm == "ortho", 1 / sqrt(period), where(norm == divided, 1 / period, 1.0));
  return _transpose(_cosine_rows(_resize(rows, points), type, orthogonalize) * scale, axis, -1);
}

def _cosine_type(type) {
  let number = _count(type, "'type'");
  require(1 <= number <= 4, "'type' must be 1, 2, 3 or 4, not {}", number);
  return number;
}

# The discrete cosine transform of type 1 to 4, of n points. With norm = "ortho" it is orthonormal,
# unless `orthogonalize` is false. Unlike scipy, its options go by name only, it takes no
# `overwrite_x` or `workers`, and the transform of nothing is empty.
def dct(x, type = 2, n = none, axis = -1, norm = none, orthogonalize = none) {
  return _cosine_transform(x, _cosine_type(type), n, axis, norm, orthogonalize, "forward");
}

# The inverse of `dct` of the same type and norm.
def idct(x, type = 2, n = none, axis = -1, norm = none, orthogonalize = none) {
  let forward = _cosine_type(type);
  let inverse = where(forward == 2 or forward == 3, 5 - forward, forward);
  return _cosine_transform(x, inverse, n, axis, norm, orthogonalize, "backward");
}
