# Filtering between two rates.

# x upsampled by `up`, filtered by h and downsampled by `down`, without computing what vanishes.
# `mode` extends the signal: "constant" (with `cval`), "symmetric", "reflect", "edge", "wrap",
# "smooth", "antisymmetric", "antireflect" or "line".
def upfirdn(h, x, up = 1, down = 1, axis = -1, mode = "constant", cval = 0) {
  _require_array(x);
  _require_signal(h);
  require(len(h) > 0, "the filter has no taps");
  let signal, taps = _floating(x, h);
  let rise, fall = _factor(up), _factor(down);
  let n = x.shape[_axis(x, axis)];
  require(f32(1.0 * n * rise) <= 2^60, "the result is too large");
  let length = where(n > 0, ((n - 1) * rise + len(h) - 1) // fall + 1, 0);
  let y = _along(signal, axis, length, signal,
                 |lane| _upfirdn_extended(lane, taps, rise, fall, 0, length, mode, cval));
  return _at_rate(y, x, rise, fall);
}

# As `_upfirdn`, for a signal that goes on beyond its ends.
def _upfirdn_extended(x, taps, up, down, offset, length, mode, cval) {
  if mode == "constant" and _known(cval == 0) { return _upfirdn(x, taps, up, down, offset, length); }
  require(mode == "constant" or mode == "edge" or mode == "wrap" or mode == "symmetric"
          or mode == "antisymmetric" or mode == "reflect" or mode == "antireflect" or mode == "line"
          or mode == "smooth", "unknown way to extend a signal; `dsp-opt doc upfirdn` lists them");
  let before = where(len(x) > 0, (len(taps) - 1) // up + 1, 0);
  let after = where(len(x) > 0, maximum((offset + length * down) // up + 1 - len(x), 0), 0);
  let fill = _cast(_scalar(cval, "'cval'"), x.dtype);
  let longer = _generate(before + len(x) + after, |i| _continued(x, i - before, mode, fill));
  return _upfirdn(longer, taps, up, down, offset + before * up, length);
}

# Sample i of a signal that is not empty, however far outside it lies.
def _continued(x, i, mode, fill) {
  let n = len(x);
  let nearest = minimum(maximum(i, 0), n - 1);
  if mode == "constant" { return where(i == nearest, x[nearest], fill); }
  if mode == "edge" { return x[nearest]; }
  if mode == "wrap" { return x[i % n]; }
  if mode == "symmetric" or mode == "antisymmetric" {
    let t = i % (2 * n);
    let sample = x[minimum(t, 2 * n - 1 - t)];
    return where(mode == "antisymmetric" and t >= n, -sample, sample);
  }
  let period = maximum(2 * n - 2, 1);
  let t = i % period;
  let mirrored = x[minimum(t, period - t)];
  if mode == "reflect" { return mirrored; }
  if mode == "antireflect" {
    return where(t < n, mirrored, 2 * x[n - 1] - mirrored) + 2 * (i // period) * (x[n - 1] - x[0]);
  }
  if mode == "line" { return x[nearest] + (i - nearest) * (x[n - 1] - x[0]) / maximum(n - 1, 1); }
  let slope = where(i < 0, x[minimum(1, n - 1)] - x[0], x[n - 1] - x[maximum(n - 2, 0)]);
  return x[nearest] + (i - nearest) * slope;
}
