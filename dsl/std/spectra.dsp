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

# The discrete Fourier transform of n points, by default as many as there are, in O(n log n) for any
# n. Unlike scipy, this and the other transforms of an empty signal are empty.
def fft(x, n = none, axis = -1, norm = none) { return _transform("fft", x, n, axis, norm); }

# The inverse of `fft`.
def ifft(x, n = none, axis = -1, norm = none) { return _transform("ifft", x, n, axis, norm); }

# The first n // 2 + 1 bins of the transform of a real signal.
def rfft(x, n = none, axis = -1, norm = none) {
  require(not _is_complex(x), "the signal must be real, not complex; use fft");
  return _transform("rfft", x, n, axis, norm);
}

# The inverse of `rfft`: n real samples, by default 2 * (bins - 1). Unlike scipy, that may be 0.
def irfft(x, n = none, axis = -1, norm = none) { return _transform("irfft", x, n, axis, norm); }

def _is_sequence(x) { return _kind(x) == "tuple" or (_kind(x) == "integer" and x.ndim == 1); }

# The points along each axis of a transform in two dimensions, or none for the default.
def _plane_points(x, s, axes) {
  require(_is_sequence(axes) and len(axes) == 2, "'axes' must be a pair");
  require(_axis(x, axes[0]) != _axis(x, axes[1]), "the two axes must differ");
  if s == none { return none, none; }
  require(_is_sequence(s) and len(s) == 2, "'s' must be a pair");
  return s[0], s[1];
}

# The transform along two axes, which are first cut or padded to the pair of lengths `s`.
def fft2(x, s = none, axes = (-2, -1), norm = none) {
  let rows, columns = _plane_points(x, s, axes);
  return fft(fft(x, columns, axes[1], norm), rows, axes[0], norm);
}

# The inverse of `fft2`.
def ifft2(x, s = none, axes = (-2, -1), norm = none) {
  let rows, columns = _plane_points(x, s, axes);
  return ifft(ifft(x, columns, axes[1], norm), rows, axes[0], norm);
}

# `fft2` of a real array, with only the bins of `rfft` along the second of the axes.
def rfft2(x, s = none, axes = (-2, -1), norm = none) {
  let rows, columns = _plane_points(x, s, axes);
  return fft(rfft(x, columns, axes[1], norm), rows, axes[0], norm);
}

# The inverse of `rfft2`: a real array, whose lengths along the axes are `s`.
def irfft2(x, s = none, axes = (-2, -1), norm = none) {
  let rows, columns = _plane_points(x, s, axes);
  return irfft(ifft(x, rows, axes[0], norm), columns, axes[1], norm);
}

# The distance between the bins of n samples that are d apart.
def _bin_width(n, d) {
  let spacing = _cast(_scalar(d, "'d'"), pi.dtype);
  require(spacing != 0, "the spacing 'd' must not be zero");
  return 1 / (n * spacing);
}

# Bin k of n, counted from -(n // 2).
def _signed_bin(k, n) { return where(2 * k < n, k, k - n); }

# The frequency of each bin of `fft`, for n samples that are d apart: from 0 up, then the negative
# ones. Unlike numpy, n may be 0.
def fftfreq(n, d = 1.0) {
  let points = _count(n, "'n'");
  let width = _bin_width(points, d);
  return _generate(points, |k| _signed_bin(k, points) * width);
}

# The frequency of each bin of `rfft`, for n samples that are d apart. Unlike numpy, n may be 0.
def rfftfreq(n, d = 1.0) {
  let points = _count(n, "'n'");
  let width = _bin_width(points, d);
  return _generate(_half_spectrum(points), |k| k * width);
}

# Exchanges the halves of one axis. The middle of an odd length goes with the first if `odd` is 1.
def _swap_halves(x, axis, odd) {
  let along = _axis(x, axis);
  let n = x.shape[along];
  let cut = (n + odd) // 2;
  return _generate(x.shape, |at| x[_with(at, along, at[along] + cut
                                                    - where(at[along] + cut < n, 0, n))]);
}

def _swap_all_halves(x, axes, odd, done = 0) {
  _require_array(x);
  if axes == none {
    if done == x.ndim { return x; }
    return _swap_all_halves(_swap_halves(x, done, odd), axes, odd, done + 1);
  }
  if not _is_sequence(axes) { return _swap_halves(x, axes, odd); }
  if done == len(axes) { return x; }
  return _swap_all_halves(_swap_halves(x, axes[done], odd), axes, odd, done + 1);
}

# A spectrum with frequency 0 moved to the middle: of every axis, of one, or of a tuple of them.
def fftshift(x, axes = none) { return _swap_all_halves(x, axes, 1); }

# The inverse of `fftshift`, from which it differs for odd lengths.
def ifftshift(x, axes = none) { return _swap_all_halves(x, axes, 0); }

# The least length from `target` up with no prime factor above 11, or above 5 if `real` is true.
def next_fast_len(target, real = false) {
  let least = _count(target, "'target'");
  require(least <= 2^48, "'target' is too large");
  let primes = [3, 5, 7, 11];
  let usable = where(real, 2, 4);

  # Counts through the odd products below the best so far, as an odometer with a wheel per prime.
  var best = 2 * least;
  var odd = 1;
  var wheel = 0;
  while wheel < usable {
    var length = odd;
    while length < least { length *= 2; }
    best = minimum(best, length);
    wheel = 0;
    while wheel < usable and odd * primes[wheel] >= best {
      while odd % primes[wheel] == 0 { odd = odd // primes[wheel]; }
      wheel += 1;
    }
    if wheel < usable { odd *= primes[wheel]; }
  }
  return clip(best, least, 2 * least); # as it is already; an object needs the bound
}

# The analytic signal of N points: x, with its Hilbert transform as the imaginary part.
def hilbert(x, N = none, axis = -1) {
  let rows = _transpose(_floating(x), _axis(x, axis), -1);
  require(not _is_complex(x), "the signal must be real, not complex");
  let points = _points(N, rows.shape[-1]);
  require(points > 0, "the signal is empty, or 'N' is 0");
  let signal = _resize(rows, points);
  # The bins at 0 and at the Nyquist frequency become imaginary, and so `irfft` drops them.
  let quadrature = irfft(_map(|z| complex(z.imag, -z.real), rfft(signal)), points);
  return _transpose(complex(signal, quadrature), axis, -1);
}
