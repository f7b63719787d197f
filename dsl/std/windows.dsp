# Windows, as in scipy.signal.windows. Each is a function of the offsets from its middle, so that
# the compiler can derive its symmetry.

# The offsets from the middle, and the length of the symmetric window that they belong to: a
# periodic window is a longer one without its last point.
def _window_offsets(M, sym) {
  let count = _count(M, "the length of a window");
  if _known(sym) { return _offsets(count), count; }
  let extra = where(sym or count <= 1, 0, 1);
  return _offsets(count) - extra / 2, count + extra;
}

# From -1 to 1 across a symmetric window.
def _positions(M, sym) {
  let m, length = _window_offsets(M, sym);
  return m * (2 / maximum(length - 1, 1));
}

# The rectangular window.
def boxcar(M, sym = true) { return ones(_count(M, "the length of a window")); }

# The Hamming window.
def hamming(M, sym = true) { return 0.54 + 0.46 * cos(pi * _positions(M, sym)); }

# The Hann window.
def hann(M, sym = true) { return 0.5 + 0.5 * cos(pi * _positions(M, sym)); }

# The Hann window, by numpy's name.
def hanning(M) { return hann(M); }

# The Blackman window.
def blackman(M, sym = true) {
  return _map(|t| 0.42 + 0.5 * cos(pi * t) + 0.08 * cos(2 * pi * t), _positions(M, sym));
}

# The four-term Blackman-Harris window.
def blackmanharris(M, sym = true) {
  return _map(|t| 0.35875 + 0.48829 * cos(pi * t) + 0.14128 * cos(2 * pi * t)
                  + 0.01168 * cos(3 * pi * t), _positions(M, sym));
}

# Nuttall's four-term window of the lowest side lobes.
def nuttall(M, sym = true) {
  return _map(|t| 0.3635819 + 0.4891775 * cos(pi * t) + 0.1365995 * cos(2 * pi * t)
                  + 0.0106411 * cos(3 * pi * t), _positions(M, sym));
}

# The flat-top window, which measures the amplitude of a tone wherever it falls between two bins.
def flattop(M, sym = true) {
  let w = _map(|t| 0.21557895 + 0.41663158 * cos(pi * t) + 0.277263158 * cos(2 * pi * t)
                   + 0.083578947 * cos(3 * pi * t) + 0.006947368 * cos(4 * pi * t),
               _positions(M, sym));
  return where(len(w) == 1, 1.0, w);
}

# The triangular window whose ends are zero.
def bartlett(M, sym = true) { return 1 - abs(_positions(M, sym)); }

# The triangular window whose ends are above zero.
def triang(M, sym = true) {
  let m, length = _window_offsets(M, sym);
  return 1 - abs(m) * 2 / (length + length % 2);
}

# Half a period of a cosine.
def cosine(M, sym = true) {
  let m, length = _window_offsets(M, sym);
  return cos(pi * m / length);
}

# The Gaussian window, whose standard deviation is in samples.
def gaussian(M, std, sym = true) {
  let m = _window_offsets(M, sym).0 / _design_number(std, "'std'");
  return exp(-m * m / 2);
}

# The Tukey window: flat, with cosine tapers that together take the fraction `alpha` of it.
def tukey(M, alpha = 0.5, sym = true) {
  let taper = minimum(_design_number(alpha, "'alpha'"), 1);
  return _map(|t| where(abs(t) <= 1 - taper or taper <= 0, 1.0,
                        0.5 - 0.5 * cos(pi * (1 - abs(t)) / taper)), _positions(M, sym));
}

def _design_number(value, name) { return _cast(_scalar(value, name), pi.dtype); }

# exp(-x) I0(x) is the mean of exp(-x (1 - cos t)) over half a period. The midpoint rule on n points
# errs by 2 I_2n(x) / I0(x). These are the n for full precision up to `largest`, and the 1 - cos t.
def _i0_nodes(largest) {
  let n = minimum(i64(ceil(4.4 * sqrt(largest))), 124) + 4;
  return n, _generate(128, |k| 2 * sin(pi * (k + 0.5) / (2 * n))^2);
}

def _scaled_i0(x, n, nodes) { return _sum_of(n, |k| exp(-x * nodes[k])) / n; }

# The modified Bessel function of the first kind and order 0.
def i0(x) {
  require(not _is_complex(x), "the argument must be real, not complex");
  let size = abs(_floating(x));
  let wide = f64(size);
  let n, nodes = _i0_nodes(_reduce("max", where(wide > 0, wide, 0), none));
  return _cast(_map(|v| exp(v) * _scaled_i0(minimum(v, 1e3), n, nodes), wide), size.dtype);
}

# The Kaiser window.
def kaiser(M, beta, sym = true) {
  let shape = abs(_design_number(beta, "'beta'"));
  let n, nodes = _i0_nodes(shape);
  let peak = _scaled_i0(shape, n, nodes);
  return _map(|x| exp(x - shape) * _scaled_i0(x, n, nodes) / peak,
              _map(|t| shape * sqrt(maximum(1 - t * t, 0)), _positions(M, sym)));
}

def _is_named(name, a, b, c = "") { return name == a or name == b or name == c; }

def _window_with(name, parameter, M, sym) {
  if _is_named(name, "kaiser", "ksr") { return kaiser(M, parameter, sym); }
  if _is_named(name, "tukey", "tuk") { return tukey(M, parameter, sym); }
  require(_is_named(name, "gaussian", "gauss", "gss"),
          "only the windows \"kaiser\", \"tukey\" and \"gaussian\" take a parameter");
  return gaussian(M, parameter, sym);
}

def _window_named(name, M, sym) {
  if _is_named(name, "hamming", "hamm", "ham") { return hamming(M, sym); }
  if _is_named(name, "hann", "han") { return hann(M, sym); }
  if _is_named(name, "blackman", "black", "blk") { return blackman(M, sym); }
  if _is_named(name, "blackmanharris", "blackharr", "bkh") { return blackmanharris(M, sym); }
  if _is_named(name, "nuttall", "nutl", "nut") { return nuttall(M, sym); }
  if _is_named(name, "flattop", "flat", "flt") { return flattop(M, sym); }
  if _is_named(name, "bartlett", "bart", "brt") { return bartlett(M, sym); }
  if _is_named(name, "triang", "triangle", "tri") { return triang(M, sym); }
  if _is_named(name, "cosine", "halfcosine") { return cosine(M, sym); }
  if _is_named(name, "tukey", "tuk") { return tukey(M, sym = sym); }
  require(not _is_named(name, "kaiser", "ksr") and not _is_named(name, "gaussian", "gauss", "gss"),
          "this window needs a parameter, as in (\"kaiser\", 8.6) or (\"gaussian\", 7)");
  require(_is_named(name, "boxcar", "box", "ones") or _is_named(name, "rect", "rectangular"),
          "unknown window; there are \"hamming\", \"hann\", \"blackman\", \"blackmanharris\", "
          "\"nuttall\", \"flattop\", \"bartlett\", \"triang\", \"cosine\", \"boxcar\", "
          "(\"kaiser\", beta), (\"tukey\", alpha) and (\"gaussian\", std)");
  return boxcar(M, sym);
}

# A window by its name, by a name and a parameter such as ("tukey", 0.25), or by a number, which is
# Kaiser's beta. Unless `fftbins` is false, it is periodic. Unlike scipy, it has only the windows
# that are functions here.
def get_window(window, Nx, fftbins = true) {
  let sym = not fftbins;
  if _kind(window) == "string" { return _window_named(window, Nx, sym); }
  if _kind(window) != "tuple" { return kaiser(Nx, window, sym); }
  require(1 <= len(window) <= 2 and _kind(window.0) == "string",
          "a window is a name and at most one parameter, as in (\"kaiser\", 8.6)");
  if len(window) == 1 { return _window_named(window.0, Nx, sym); }
  return _window_with(window.0, window.1, Nx, sym);
}
