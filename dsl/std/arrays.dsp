# Making, rearranging and reducing arrays.

def _require_array(x) {
  require(_kind(x) != "string" and _kind(x) != "tuple" and _kind(x) != "other" and x.ndim > 0,
          "expected an array");
}

def _require_signal(x) {
  _require_array(x);
  require(x.ndim == 1, "expected an array with one axis, not {}", x.ndim);
}

# x in another type as numpy converts it, which drops the fraction on the way to an integer.
def _truncated_to(x, dtype) {
  if _kind(x) == "real" and _kind(_cast(0, dtype)) == "integer" { return _cast(trunc(x), dtype); }
  return _cast(x, dtype);
}

# An array of one value. The shape is a length or a tuple of lengths.
def full(shape, fill_value, dtype = none) {
  if dtype == none { return _generate(shape, |i| fill_value); }
  let value = _cast(fill_value, dtype);
  return _generate(shape, |i| value);
}

# An array of zeros.
def zeros(shape, dtype = none) { return full(shape, 0.0, dtype); }

# An array of ones.
def ones(shape, dtype = none) { return full(shape, 1.0, dtype); }

def _given_or(option, otherwise) {
  if option == none { return otherwise; }
  return option;
}

# One value in the shape of a, and in its type unless `dtype` is given.
def full_like(a, fill_value, dtype = none) {
  let value = _truncated_to(fill_value, _given_or(dtype, a.dtype));
  if a.ndim == 0 { return value; }
  return full(a.shape, value);
}

# Zeros, as by `full_like`.
def zeros_like(a, dtype = none) { return full_like(a, 0, dtype); }

# Ones, as by `full_like`.
def ones_like(a, dtype = none) { return full_like(a, 1, dtype); }

# A matrix of N rows and M columns, by default square, with ones on the diagonal that lies k above
# the main one and zeros elsewhere.
def eye(N, M = none, k = 0, dtype = none) {
  let element = _given_or(dtype, pi.dtype);
  return _generate((N, _given_or(M, N)), |at| _cast(at.1 - at.0 == k, element));
}

# start, start + step, ... up to but excluding stop. With one argument, from 0.
def arange(start, stop = none, step = 1, dtype = none) {
  if dtype != none { return _cast(arange(start, stop, step), dtype); }
  if stop == none { return arange(0, start, step); }
  let first, limit, stride =
      _promote(_scalar(start, "'start'"), _scalar(stop, "'stop'"), _scalar(step, "'step'"));
  require(stride != 0, "the step must not be zero");
  if _is_whole(first) {
    let count = _steps(i64(limit) - i64(first), i64(stride));
    return _generate(count, |i| first + i * stride);
  }
  let count = ceil((limit - first) / stride);
  require(not isnan(count), "the bounds must be numbers");
  return _generate(maximum(i64(count), 0), |i| first + i * stride);
}

def _steps(distance, stride) {
  if _known(stride == 1) { return maximum(distance, 0); }
  return maximum(-(-distance // stride), 0);
}

# The array with its axes reversed, or in the order of a tuple.
def transpose(a, axes = none) {
  if _kind(a) == "zipped" { return _parts(0, |part| _rows_as_columns(part), a); }
  return _transpose(+a, axes);
}

def _rows_as_columns(x) {
  require(x.ndim > 1, "the elements must be arrays");
  return _generate((x.shape[1], len(x)) + x.shape[2:], |at| x[(at.1, at.0) + at[2:]]);
}

# What to work along: the array and its axis, or the flattened array if the axis is `none`.
def _with_axis(a, axis) {
  if axis == none { return ravel(a), 0; }
  return a, _axis(a, axis);
}

# The scalar, of the type of `like`, that f makes of each lane along an axis.
def _per_lane(x, axis, like, f) {
  if x.ndim == 1 { return _call(f, x); }
  let y = _along(x, axis, 1, like, |lane| [_call(f, lane)]);
  return reshape(y, x.shape[:axis] + x.shape[axis + 1:]);
}

# A reduction y of a, with length 1 in the place of what was reduced if `keepdims`.
def _kept(y, a, axis, keepdims) {
  if not keepdims or a.ndim == 0 { return y; }
  return reshape(ravel(y), _kept_shape(a, axis));
}

def _kept_shape(a, axis) {
  if axis == none { return _unit_shape(a.ndim); }
  return _with(a.shape, axis, 1);
}

def _unit_shape(rank) {
  if rank <= 0 { return (1,)[:0]; }
  return (1,) + _unit_shape(rank - 1);
}

# The sum of all elements, or along an axis. Integers are summed in 64 bits. In every reduction,
# `keepdims` leaves what was reduced as axes of length 1. Unlike numpy, reductions take no tuple of
# axes.
def sum(a, axis = none, keepdims = false) {
  return _kept(_reduce("add", a, axis), a, axis, keepdims);
}

# The product of all elements, or along an axis.
def prod(a, axis = none, keepdims = false) {
  return _kept(_reduce("mul", a, axis), a, axis, keepdims);
}

# Whether any element is true.
def any(a, axis = none, keepdims = false) {
  return _kept(_reduce("max", bool(a), axis), a, axis, keepdims);
}

# Whether every element is true.
def all(a, axis = none, keepdims = false) {
  return _kept(_reduce("min", bool(a), axis), a, axis, keepdims);
}

# The least element, or along an axis, which goes by name. With two arguments, `minimum`.
def min(a, b = none, axis = none, keepdims = false) {
  return _kept(_extreme("min", a, b, axis), a, axis, keepdims);
}

# The greatest element, or along an axis, which goes by name. With two arguments, `maximum`.
def max(a, b = none, axis = none, keepdims = false) {
  return _kept(_extreme("max", a, b, axis), a, axis, keepdims);
}

# `min`, with the axis in second place.
def amin(a, axis = none, keepdims = false) { return min(a, axis = axis, keepdims = keepdims); }

# `max`, with the axis in second place.
def amax(a, axis = none, keepdims = false) { return max(a, axis = axis, keepdims = keepdims); }

def _extreme(which, a, b, axis) {
  if b != none {
    require(axis == none, "'axis' does not go with a second argument");
    return _extremum(which, a, b);
  }
  if axis == none {
    require(a.size > 0, "the array is empty");
  } else {
    require(a.shape[_axis(a, axis)] > 0, "the axis is empty");
  }
  return _reduce(which, a, axis);
}

# x with its last axis cut, or padded with zeros, to length n.
def _resize(x, n) {
  if _known(n == x.shape[-1]) { return x; }
  return _generate(_with(x.shape, -1, n), |at| _padded(x, at));
}

def _padded(x, at) {
  if at[-1] < x.shape[-1] { return x[at]; }
  return _cast(0, x.dtype);
}
