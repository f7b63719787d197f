# Fitting polynomials to a signal: trends and Savitzky-Golay filters.

# A trend may be far larger than what it leaves.
def _without_mean(x) {
  let wide = _guarded(x);
  return _cast(wide - sum(wide) / len(x), x.dtype);
}

# The offsets from the middle are orthogonal to a constant, so the two are fitted apart.
def _without_line(x) {
  let wide = _guarded(x);
  let n = _cast(len(x), _real_type(wide, none));
  let m = _generate(len(x), |i| _cast(i, n.dtype) - (n - 1) / 2);
  let slope = sum(wide * m) / maximum(n * (n * n - 1) / 12, 0.5);
  return _cast(wide - sum(wide) / n - slope * m, x.dtype);
}

def _without_lines(x, ends) {
  var y = x;
  for k in 1..len(ends) { y[ends[k - 1]:ends[k]] = _without_line(x[ends[k - 1]:ends[k]]); }
  return y;
}

def _piece_ends(bp, n) {
  let points = ravel(asarray(bp));
  require(_is_whole(points), "the breakpoints must be integer indices");
  let places = i64(points);
  require(places >= 0 and places <= n, "a breakpoint lies outside the {} samples of the signal", n);
  return concatenate(([0], sort(places), [n]));
}

# The data without its least-squares line ("linear") or its mean ("constant") along an axis. A new
# line starts at each index in `bp`. `overwrite_data` has no effect.
def detrend(data, axis = -1, type = "linear", bp = 0, overwrite_data = false) {
  _require_array(data);
  let x = _floating(data);
  let n = x.shape[_axis(x, axis)];
  if _is_named(type, "constant", "c") { return _along(x, axis, n, x, |lane| _without_mean(lane)); }
  require(_is_named(type, "linear", "l"), "'type' must be \"linear\" or \"constant\"");
  if _kind(bp) == "integer" and bp.ndim == 0 and _known(bp == 0) {
    return _along(x, axis, n, x, |lane| _without_line(lane));
  }
  let ends = _piece_ends(bp, n);
  return _along(x, axis, n, x, |lane| _without_lines(lane, ends));
}

# Gram's polynomials p are orthonormal on n points one apart around 0, so a least-squares fit is a
# projection and needs no ill-conditioned system. With these b, they obey
# t p[k] = b[k + 1] p[k + 1] + b[k] p[k - 1].
def _gram_coupling(k, n) { return k / 2 * sqrt((1.0 * n * n - k * k) / abs(4 * k * k - 1)); }

# Row k holds derivative `deriv` of polynomial k at the offsets t.
def _gram_polynomials(t, n, order, deriv) {
  var p = zeros((order + 1, len(t)));
  for d in 0..minimum(deriv, order + 1) + 1 {
    let lower = p;
    p[0, :] = where(d == 0, 1 / sqrt(n), 0);
    for k in 0..order {
      p[k + 1, :] = (t * p[k, :] + d * lower[k, :] - _gram_coupling(k, n) * p[maximum(k - 1, 0), :])
                    / _gram_coupling(k + 1, n);
    }
  }
  return _cast(p, pi.dtype);
}

# The fit to a window: the polynomials at its samples, and their scaled derivatives at `places`.
def _savgol_fit(n, polyorder, deriv, delta, places) {
  let order, derivative = _count(polyorder, "'polyorder'"), _count(deriv, "'deriv'");
  require(order < n, "'polyorder' must be below the window's length {}, but is {}", n, order);
  let spacing = _design_number(delta, "'delta'");
  return _gram_polynomials(_offsets(n), n, order, 0),
         _gram_polynomials(places - (n - 1) / 2, n, order, derivative) / spacing^derivative;
}

# The taps that fit a polynomial to a window, and give its value or a derivative at `pos`, by
# default the middle. Samples are `delta` apart. The order of the taps suits a convolution ("conv")
# or a dot product ("dot"). Unlike scipy, it stays accurate for long windows and high orders.
def savgol_coeffs(window_length, polyorder, deriv = 0, delta = 1.0, pos = none, use = "conv") {
  require(use == "conv" or use == "dot", "'use' must be \"conv\" or \"dot\"");
  let n = _count(window_length, "'window_length'");
  let place = _design_number(_given_or(pos, (n - 1) / 2), "'pos'");
  let basis, values = _savgol_fit(n, polyorder, deriv, delta, [place]);
  require(0 <= place < n, "'pos' must lie in the window of {} samples, but is {}", n, place);
  let taps = values[:, 0] @ basis;
  if use == "dot" { return taps; }
  return reverse(taps);
}

def _savgol_extension(mode) {
  if mode == "mirror" { return "reflect"; }
  if mode == "nearest" { return "edge"; }
  require(mode == "constant" or mode == "wrap",
          "'mode' must be \"interp\", \"mirror\", \"nearest\", \"constant\" or \"wrap\"");
  return mode;
}

def _savgol_extended(x, taps, extension, cval) {
  let n = len(taps);
  let before, after = where(len(x) > 0, (n - 1) // 2, 0), where(len(x) > 0, n // 2, 0);
  let padded = _pad_or_fill(x, (before, after), extension, cval);
  return _conv(padded, _cast(taps, x.dtype), n - 1, len(x));
}

# The ends come from the polynomials that fit the first and the last window.
def _savgol_interpolated(x, taps, basis, values) {
  let n, half = len(taps), len(taps) // 2;
  var y = _conv(x, _cast(taps, x.dtype), half, len(x));
  y[:half] = (basis @ x[:n]) @ values[:, :half];
  y[len(x) - half:] = (basis @ x[len(x) - n:]) @ values[:, n - half:];
  return y;
}

# The signal smoothed or differentiated along an axis, by the taps of `savgol_coeffs`. Its ends are
# fitted by one polynomial each ("interp"), or it is extended: "mirror", "nearest", "wrap", or
# "constant" with `cval`. Unlike scipy, it keeps the imaginary part of a complex signal.
def savgol_filter(x, window_length, polyorder, deriv = 0, delta = 1.0, axis = -1, mode = "interp",
                  cval = 0.0) {
  _require_array(x);
  let samples = _floating(x);
  let length = x.shape[_axis(x, axis)];
  let taps = savgol_coeffs(window_length, polyorder, deriv, delta);
  if mode != "interp" {
    let extension, fill = _savgol_extension(mode), _scalar(cval, "'cval'");
    return _along(samples, axis, length, samples,
                  |lane| _savgol_extended(lane, taps, extension, fill));
  }
  let n = len(taps);
  require(n <= length, "in the mode \"interp\", the window of {} must fit in the {} samples", n,
          length);
  let basis, values = _savgol_fit(n, polyorder, deriv, delta, arange(n));
  return _along(samples, axis, length, samples,
                |lane| _savgol_interpolated(lane, taps, basis, values));
}
