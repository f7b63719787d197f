# Ramps, running sums, differences and interpolation.

# `num` evenly spaced values from start to stop, which is left out if `endpoint` is false. With
# `retstep`, the spacing is a second result. Unlike numpy, it takes only scalar bounds.
def linspace(start, stop, num = 50, endpoint = true, retstep = false, dtype = none) {
  let first, last = _floating(_scalar(start, "'start'") * 1.0, _scalar(stop, "'stop'") * 1.0);
  let count = _count(num, "'num'");
  let steps = count - where(endpoint, 1, 0);
  let step = (last - first) / maximum(steps, 1);
  let y = _generate(count, |i| where(i == maximum(steps, 1), last, first + i * step));
  if retstep { return _floored_to(y, dtype), where(steps > 0, step, nan); }
  return _floored_to(y, dtype);
}

def _floored_to(x, dtype) {
  if dtype == none { return x; }
  if _kind(_cast(0, dtype)) == "integer" { return _cast(floor(x), dtype); }
  return _cast(x, dtype);
}

# `base` to the powers that `linspace` gives.
def logspace(start, stop, num = 50, endpoint = true, base = 10.0, dtype = none) {
  let y = base^linspace(start, stop, num, endpoint);
  return _truncated_to(y, _given_or(dtype, y.dtype));
}

def _running(x, step) {
  var y = _blank(len(x), x);
  if len(x) == 0 { return y; }
  var total = x[0];
  y[0] = total;
  for i in 1..len(x) {
    total = _call(step, total, x[i]);
    y[i] = total;
  }
  return y;
}

def _accumulate(a, axis, dtype, step) {
  let widened = sum([_cast(0, a.dtype)]).dtype;
  let x, along = _with_axis(_truncated_to(a, _given_or(dtype, widened)), axis);
  return _along(x, along, x.shape[along], x, |lane| _running(lane, step));
}

# The running sum of the flattened array, or along an axis. Integers are summed in 64 bits.
def cumsum(a, axis = none, dtype = none) { return _accumulate(a, axis, dtype, |s, v| s + v); }

# The running product, as `cumsum`.
def cumprod(a, axis = none, dtype = none) { return _accumulate(a, axis, dtype, |p, v| p * v); }

# The differences of neighbours along the first axis.
def _difference(x) {
  let count = maximum(len(x) - 1, 0);
  return _generate(_with(x.shape, 0, count), |at| _minus(x[_with(at, 0, at.0 + 1)], x[at]));
}

def _minus(a, b) {
  if _kind(a) == "bool" { return a != b; }
  return a - b;
}

def _differences(x, order) {
  if _known(order == 1) { return _difference(x); }
  if _known(order == 2) { return _difference(_difference(x)); }
  var y = x;
  for pass in 0..minimum(order, len(x)) { y[:-1] = _difference(y); }
  return y[:maximum(len(x) - order, 0)];
}

# What `diff` joins to an end of `a`: a scalar becomes one layer.
def _layers(end, a, axis) {
  if end == none { return full(_with(a.shape, axis, 0), 0, a.dtype); }
  if end.ndim > 0 { return end; }
  return full(_with(a.shape, axis, 1), _promote(end, _cast(0, a.dtype)).0);
}

def _with_ends(a, axis, prepend, append) {
  if prepend == none and append == none { return a; }
  return concatenate((_layers(prepend, a, axis), a, _layers(append, a, axis)), axis);
}

# The differences a[i + 1] - a[i] along an axis, taken n times, after `prepend` and `append` have
# been joined to its ends. Those of truth values say where they change.
def diff(a, n = 1, axis = -1, prepend = none, append = none) {
  _require_array(a);
  let order = _count(n, "'n'");
  if _known(order == 0) { return a; }
  let x = _transpose(_with_ends(a, axis, prepend, append), axis, 0);
  return _transpose(_differences(x, order), axis, 0);
}

def _slopes(y, step) {
  let last = len(y) - 1;
  return _generate(len(y), |i| (y[minimum(i + 1, last)] - y[maximum(i - 1, 0)])
                               * (where(0 < i < last, 0.5, 1.0) / step));
}

# The slope at each sample along an axis: from its two neighbours, and at an end from the one.
# Unlike numpy, the spacing of the samples is one number, `axis` is needed if there are several, and
# there is no `edge_order`.
def gradient(f, spacing = 1.0, axis = none) {
  _require_array(f);
  require(axis != none or f.ndim == 1, "an array with {} axes needs an 'axis'", f.ndim);
  let y, along = _floating(f), _given_or(axis, 0);
  let n, step = y.shape[_axis(y, along)], _weak(_scalar(spacing, "the spacing"));
  require(n > 1, "a slope needs at least two samples");
  return _along(y, along, n, y, |lane| _slopes(lane, step));
}

def _sample_spacing(x, dx, axis) {
  if x == none { return _scalar(dx, "'dx'"); }
  _require_array(x);
  if x.ndim == 1 { return diff(x); }
  return moveaxis(diff(x, axis = axis), axis, -1);
}

# The area under the straight lines between the samples along an axis, which lie at the places x, or
# else `dx` apart.
def trapz(y, x = none, dx = 1.0, axis = -1) {
  let lanes = _time_last(y, axis);
  let steps = maximum(lanes.shape[-1] - 1, 0);
  let heights = _stretch(lanes, 0, steps) + _stretch(lanes, 1, steps);
  return sum(heights * _sample_spacing(x, dx, axis), -1) / 2;
}

# How many periods to take from a step, so that at most half of one is left.
def _turns(step, discont, period) {
  let turns = copysign(ceil(abs(step) / period - 0.5), step);
  return where(abs(step) < discont, 0, turns);
}

def _unwrap_lane(p, discont, period) {
  let turns = _generate(len(p), |i| _turns(_guarded(p[i]) - p[maximum(i - 1, 0)], discont, period));
  return _cast(p - period * cumsum(turns), p.dtype);
}

# The phase p with multiples of `period` added, so that no step along the axis is more than half a
# period. Steps of less than `discont` are left alone. Unlike numpy, it counts whole periods, so
# that rounding errors do not build up in a long signal.
def unwrap(p, discont = none, axis = -1, period = 2 * pi) {
  require(not _is_complex(p), "the phase must be real; take angle() first");
  let cycle = _scalar(period, "'period'");
  require(cycle > 0, "the period must be above 0, but is {}", cycle);
  let x = _promote(p, cycle).0;
  let wide = _guarded(_cast(0, x.dtype)).dtype;
  let least = _cast(_scalar(_given_or(discont, 0), "'discont'"), wide);
  return _along(x, axis, x.shape[_axis(x, axis)], x,
                |lane| _unwrap_lane(lane, least, _cast(cycle, wide)));
}

# The search starts from the last point's interval, so rising points need none.
def _interpolate(x, xp, fp, left, right) {
  let last = len(xp) - 1;
  var y = _blank(len(x), fp);
  var j = 0;
  for i in 0..len(x) {
    let v = x[i];
    if xp[0] <= v < xp[last] {
      j += v >= xp[j + 1];
      if not (xp[j] <= v < xp[j + 1]) { j = minimum(_bisect(xp, v, true), last) - 1; }
      let fraction = _cast((v - xp[j]) / (xp[j + 1] - xp[j]), _real_type(fp, none));
      let is_known = (v == xp[j]) | (fp[j] == fp[j + 1]);
      y[i] = where(is_known, fp[j], fp[j] + fraction * (fp[j + 1] - fp[j]));
    } else {
      y[i] = where(isnan(v), nan, where(v < xp[0], left, where(v > xp[last], right, fp[last])));
    }
  }
  return y;
}

# The points to look up and the table, which with a period is sorted and closed at both ends.
def _table(x, xp, fp, period) {
  if period == none { return x, xp, fp; }
  let cycle = abs(_cast(_scalar(period, "'period'"), xp.dtype));
  require(cycle > 0, "the period must not be zero");
  let order = pad(argsort(xp % cycle), 1, "wrap");
  var places = xp[order] % cycle;
  places[0] -= cycle;
  places[-1] += cycle;
  return x % cycle, places, fp[order];
}

# The values at x of the straight lines through the points (xp, fp), where xp rises. Outside them
# it gives `left` and `right`, by default the values at the ends. With a `period`, x and xp are
# angles, in any order. Positions are compared in double precision.
def interp(x, xp, fp, left = none, right = none, period = none) {
  _require_signal(xp);
  _require_signal(fp);
  require(len(xp) == len(fp), "'xp' and 'fp' differ in length: {} and {}", len(xp), len(fp));
  require(len(xp) > 0, "there are no points to interpolate between");
  require(not _is_complex(x) and not _is_complex(xp), "'x' and 'xp' must be real");
  let element = _floating(_cast(0, x.dtype), _cast(0, fp.dtype)).0.dtype;
  let wanted, given = _promote(_guarded(ravel(x)), _guarded(xp));
  let points, places, values = _table(wanted, given, _cast(fp, element), period);
  let y = _interpolate(points, places, values, _cast(_given_or(left, fp[0]), element),
                       _cast(_given_or(right, fp[-1]), element));
  if x.ndim == 0 { return _cast(y[0], element); }
  return _cast(reshape(y, x.shape), element);
}
