# Windows, as in scipy.signal.windows. Each is a function of the offsets from its middle, so that
# the compiler can derive its symmetry.

# From -1 to 1 across a symmetric window. A periodic one is a longer one without its last point.
def _positions(M, sym) {
  let count = _count(M, "the length of a window");
  if _known(sym) { return _offsets(count) * (2 / maximum(count - 1, 1)); }
  let extra = where(sym or count <= 1, 0, 1);
  return (_offsets(count) - extra / 2) * (2 / maximum(count + extra - 1, 1));
}

# The rectangular window.
def boxcar(M, sym = true) { return ones(_count(M, "the length of a window")); }

# The Hamming window.
def hamming(M, sym = true) { return 0.54 + 0.46 * cos(pi * _positions(M, sym)); }

# The Hann window.
def hann(M, sym = true) { return 0.5 + 0.5 * cos(pi * _positions(M, sym)); }

# The Blackman window.
def blackman(M, sym = true) {
  return _map(|t| 0.42 + 0.5 * cos(pi * t) + 0.08 * cos(2 * pi * t), _positions(M, sym));
}

# The four-term Blackman-Harris window.
def blackmanharris(M, sym = true) {
  return _map(|t| 0.35875 + 0.48829 * cos(pi * t) + 0.14128 * cos(2 * pi * t)
                  + 0.01168 * cos(3 * pi * t), _positions(M, sym));
}

# The triangular window whose ends are zero.
def bartlett(M, sym = true) { return 1 - abs(_positions(M, sym)); }

# The modified Bessel function of order 0, by the trapezoidal rule on its integral over a period:
# the mean of exp(x cos t). 128 points give full precision until the result overflows.
def _bessel_i0(x) {
  return _sum_of(64, |k| cosh(x * cos(pi * (k + 0.5) / 128))) / 64;
}

# The Kaiser window.
def kaiser(M, beta, sym = true) {
  let shape = _scalar(beta, "'beta'");
  let peak = _bessel_i0(shape);
  return _map(|t| _bessel_i0(shape * sqrt(maximum(1 - t * t, 0))) / peak, _positions(M, sym));
}

# A window by its name, or ("kaiser", beta). Unless `fftbins` is false, it is periodic.
def get_window(window, Nx, fftbins = true) {
  let sym = not fftbins;
  if _kind(window) == "tuple" {
    require(len(window) == 2 and window.0 == "kaiser", "only (\"kaiser\", beta) takes a parameter");
    return kaiser(Nx, window.1, sym);
  }
  if _kind(window) != "string" { return kaiser(Nx, window, sym); }
  if window == "hamming" { return hamming(Nx, sym); }
  if window == "hann" { return hann(Nx, sym); }
  if window == "blackman" { return blackman(Nx, sym); }
  if window == "blackmanharris" { return blackmanharris(Nx, sym); }
  if window == "bartlett" { return bartlett(Nx, sym); }
  require(window == "boxcar", "unknown window; there are \"hamming\", \"hann\", \"blackman\", "
          "\"blackmanharris\", \"bartlett\", \"boxcar\" and (\"kaiser\", beta)");
  return boxcar(Nx, sym);
}
