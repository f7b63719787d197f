# Statistics.

def _in_double(x) {
  if _is_complex(x) { return cf64(x); }
  return f64(x);
}

# x in the precision for long sums and close comparisons, so that an offset does not swamp the later
# terms. That is double, except for a single-precision signal on a target that lacks doubles.
def _guarded(x) {
  if _lacks_doubles() { return _floating(x); }
  return _in_double(x);
}

def _terms(a, axis) {
  if axis == none { return a.size; }
  return a.shape[_axis(a, axis)];
}

# The type of a statistic of a, unless `dtype` gives one, and that of its real part.
def _float_type(a, dtype) { return _given_or(dtype, (1.0 * _cast(0, a.dtype)).dtype); }
def _real_type(a, dtype) { return real(_cast(0, _float_type(a, dtype))).dtype; }

# The mean of all elements, or along an axis; NaN if there are none. It is summed in double
# precision.
def mean(a, axis = none, dtype = none, keepdims = false) {
  return _cast(sum(_guarded(a), axis, keepdims) / _terms(a, axis), _float_type(a, dtype));
}

# The standard deviation: the root of the summed squared distances from the mean, over their number
# less `ddof`. Its square is numpy's `var`, which is a keyword here.
def std(a, axis = none, dtype = none, ddof = 0, keepdims = false) {
  let x = _guarded(a);
  let squares = sum(_squared_magnitude(x - mean(x, axis, keepdims = true)), axis, keepdims);
  return _cast(sqrt(squares / maximum(_terms(a, axis) - ddof, 0)), _real_type(a, dtype));
}

# The greatest element less the least, in all or along an axis.
def ptp(a, axis = none, keepdims = false) {
  return max(a, axis = axis, keepdims = keepdims) - min(a, axis = axis, keepdims = keepdims);
}

def _median(x) {
  let n = len(x);
  if n == 0 or any(isnan(x)) { return _cast(nan, x.dtype); }
  let y = _partition(x, n // 2);
  if n % 2 == 1 { return y[n // 2]; }
  return (max(y[:n // 2]) + y[n // 2]) / 2;
}

# The middle value, or the mean of the middle two; NaN if there is a NaN, or nothing. Unlike numpy,
# it refuses complex numbers.
def median(a, axis = none, keepdims = false) {
  let x, along = _with_axis(_floating(a), axis);
  return _kept(_per_lane(x, along, x, |lane| _median(lane)), a, axis, keepdims);
}

# The value at a fractional place of an array that is in order on either side of that place.
def _between(sorted, place, method) {
  let low, high = sorted[i64(floor(place))], sorted[i64(ceil(place))];
  if method == "lower" { return low; }
  if method == "higher" { return high; }
  if method == "nearest" { return sorted[i64(place)]; }
  if method == "midpoint" { return (low + high) / 2; }
  return where(low == high, low, low + (high - low) * _cast(place - floor(place), low.dtype));
}

# One quantile needs only two elements in their places, so selection does.
def _quantile(x, q, method) {
  if any(isnan(x)) { return _cast(nan, x.dtype); }
  let place = q * (len(x) - 1);
  let k = i64(ceil(place));
  var y = _partition(x, k);
  if k > 0 { y[k - 1] = max(y[:k]); }
  return _between(y, place, method);
}

def _quantiles(x, q, method) {
  let sorted = sort(x);
  let n = len(x);
  return where(isnan(sorted[n - 1]), nan, _map(|p| _between(sorted, p * (n - 1), method), q));
}

# The value below which a fraction q of the elements lie, in all or along an axis. A list of
# fractions gives a new first axis. Between two elements, `method` is "linear", "lower", "higher",
# "nearest" or "midpoint". Unlike numpy, it has no other methods, and always gives floats.
def quantile(a, q, axis = none, method = "linear", keepdims = false) {
  let x, along = _with_axis(_floating(a), axis);
  let fractions = f64(array(q));
  require(not _is_complex(x), "complex numbers have no order; take abs() or real() first");
  require(x.shape[along] > 0, "the array is empty");
  require((fractions >= 0) & (fractions <= 1), "a quantile must be from 0 to 1, or 0 to 100 %");
  require(method == "linear" or method == "lower" or method == "higher" or method == "nearest"
          or method == "midpoint",
          "'method' must be \"linear\", \"lower\", \"higher\", \"nearest\" or \"midpoint\"");
  if fractions.ndim == 0 {
    let y = _per_lane(x, along, x, |lane| _quantile(lane, fractions, method));
    return _kept(y, a, axis, keepdims);
  }
  _require_signal(fractions);
  let y = _along(x, along, len(fractions), x, |lane| _quantiles(lane, fractions, method));
  if not keepdims { return moveaxis(y, along, 0); }
  return reshape(moveaxis(y, along, 0), fractions.shape + _kept_shape(a, axis));
}

# As `quantile`, with q in per cent.
def percentile(a, q, axis = none, method = "linear", keepdims = false) {
  return _cast(quantile(a, f64(array(q)) / 100, axis, method, keepdims), _float_type(a, none));
}
