# Correlation, and convolution in two dimensions, as in scipy.signal.

def _require_mode(mode) {
  require(mode == "full" or mode == "same" or mode == "valid",
          "'mode' must be \"full\", \"same\" or \"valid\"");
}

# The kernel whose convolution is a correlation with h.
def _matched(h) {
  if h.ndim == 0 { return conj(h); }
  if h.ndim == 2 { return conj(h[::-1, ::-1]); }
  return conj(reverse(h));
}

# The cross-correlation of two signals or two matrices: the sums of in1[n + lag] conj(in2[n]), at
# the lags that `correlation_lags` gives. The modes are those of `convolve`. Unlike numpy, the
# default is "full", as in scipy.
def correlate(in1, in2, mode = "full", method = "auto") {
  return convolve(in1, _matched(in2), mode, method);
}

# The lag of each element of `correlate`, for signals of these lengths. As in scipy, those of "same"
# are one too high where the first length is odd and the second even.
def correlation_lags(in1_len, in2_len, mode = "full") {
  _require_mode(mode);
  let n, m = _count(in1_len, "'in1_len'"), _count(in2_len, "'in2_len'");
  if mode == "full" { return arange(1 - m, n); }
  if mode == "valid" { return arange(minimum(n - m, 0), maximum(n - m, 0) + 1); }
  return arange(n) + (1 - m + (n + m - 1) // 2 - n // 2);
}

# `convolve` in floats, also of integers: the compiler chooses the algorithm. Unlike scipy, it has
# no `axes`.
def fftconvolve(in1, in2, mode = "full") {
  let x, h = _floating(in1, in2);
  return convolve(x, h, mode);
}

# The same as `fftconvolve`.
def oaconvolve(in1, in2, mode = "full") { return fftconvolve(in1, in2, mode); }

def _matrices(in1, in2) {
  _require_array(in1);
  _require_array(in2);
  require(in1.ndim == 2 and in2.ndim == 2, "expected two arrays with two axes, not {} and {}",
          in1.ndim, in2.ndim);
  require(in1.size > 0 and in2.size > 0, "the arrays must not be empty");
  return _convolvable(in1, in2);
}

# The convolution wherever x covers h. Row after row, x is one signal, which each row of h filters.
def _covered_convolution(x, h) {
  let width, reach = x.shape.1, h.shape.1 - 1;
  let rows = len(x) - len(h) + 1;
  let samples = ravel(x);
  let length = rows * width - reach;
  var y = zeros(length, x.dtype);
  for k in 0..len(h) { y += _conv(samples, h[len(h) - 1 - k, :], k * width + reach, length); }
  return _generate((rows, width - reach), |at| y[at.0 * width + at.1]);
}

def _in_order(a, b, keeps) {
  if keeps { return a, b; }
  return b, a;
}

def _valid_convolution(x, h) {
  let covers = len(x) >= len(h) and x.shape.1 >= h.shape.1;
  require(covers or (len(h) >= len(x) and h.shape.1 >= x.shape.1),
          "in the mode \"valid\", one array must be at least as large as the other on both axes");
  let larger, smaller = _in_order(x, h, covers);
  return _covered_convolution(larger, smaller);
}

def _boundary_mode(boundary) {
  if _is_named(boundary, "fill", "pad") { return "constant"; }
  if _is_named(boundary, "wrap", "circular") { return "wrap"; }
  require(_is_named(boundary, "symm", "symmetric"),
          "'boundary' must be \"fill\", \"wrap\" or \"symm\"");
  return "symmetric";
}

# `pad`, for callers that have a constant whatever the mode is.
def _pad_or_fill(x, widths, mode, constant) {
  if mode == "constant" { return pad(x, widths, mode, constant); }
  return pad(x, widths, mode);
}

# How far an axis is extended at each end for m taps. An even number has two middles, of which
# `later` picks the second.
def _margins(m, mode, later) {
  if mode == "full" { return m - 1, m - 1; }
  let after = (m - 1 + later) // 2;
  return m - 1 - after, after;
}

def _filter_2d(x, h, mode, boundary, fillvalue, later) {
  _require_mode(mode);
  let extension = _boundary_mode(boundary);
  if mode == "valid" { return _valid_convolution(x, h); }
  let fill = _scalar(fillvalue, "'fillvalue'");
  let widths = (_margins(len(h), mode, later), _margins(h.shape.1, mode, later));
  return _covered_convolution(_pad_or_fill(x, widths, extension, fill), h);
}

# What `convolve` does with two matrices.
def _convolve_2d(in1, in2, mode) { return convolve2d(in1, in2, mode); }

# The convolution of two matrices, in the modes of `convolve`. Beyond its edges, in1 is `fillvalue`
# ("fill"), periodic ("wrap") or mirrored ("symm").
def convolve2d(in1, in2, mode = "full", boundary = "fill", fillvalue = 0) {
  let x, h = _matrices(in1, in2);
  return _filter_2d(x, h, mode, boundary, fillvalue, 0);
}

# The cross-correlation of two matrices, with the options of `convolve2d`. As in scipy, it differs
# from `correlate` in two cases: "same" starts one later along an axis where in2 has an even length,
# and "valid" is conjugated where in2 is the larger.
def correlate2d(in1, in2, mode = "full", boundary = "fill", fillvalue = 0) {
  let x, h = _matrices(in1, in2);
  let y = _filter_2d(x, _matched(h), mode, boundary, fillvalue, 1);
  if mode == "valid" and _is_complex(y) { return where(h.size > x.size, conj(y), y); }
  return y;
}
