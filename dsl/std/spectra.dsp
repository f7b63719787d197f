# Fourier transforms, as in scipy.fft.

def _points(n, otherwise) {
  if n == none { return otherwise; }
  return _count(n, "'n'");
}

# The transform along `axis`, with that axis first cut or padded to what `points` needs.
def _transform(kind, x, n, axis, norm) {
  let rows = _transpose(_floating(x), _axis(x, axis), -1);
  if kind != "irfft" {
    let points = _points(n, rows.shape[-1]);
    return _transpose(_dft(kind, _resize(rows, points), points, norm), axis, -1);
  }
  let points = _points(n, maximum(2 * rows.shape[-1] - 2, 0));
  let bins = _resize(_as_complex(rows), _half_spectrum(points));
  return _transpose(_dft(kind, bins, points, norm), axis, -1);
}

def _as_complex(x) {
  if _is_complex(x) { return x; }
  return complex(x);
}

# The discrete Fourier transform of n points, by default as many as there are.
def fft(x, n = none, axis = -1, norm = none) { return _transform("fft", x, n, axis, norm); }

# The inverse of `fft`.
def ifft(x, n = none, axis = -1, norm = none) { return _transform("ifft", x, n, axis, norm); }

# The first n // 2 + 1 bins of the transform of a real signal.
def rfft(x, n = none, axis = -1, norm = none) {
  require(not _is_complex(x), "the signal must be real, not complex; use fft");
  return _transform("rfft", x, n, axis, norm);
}

# The inverse of `rfft`: n real samples, by default 2 * (bins - 1).
def irfft(x, n = none, axis = -1, norm = none) { return _transform("irfft", x, n, axis, norm); }
