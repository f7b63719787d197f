# Making, rearranging and reducing arrays.

def _require_array(x) {
  require(_kind(x) != "string" and _kind(x) != "tuple" and _kind(x) != "other" and x.ndim > 0,
          "expected an array");
}

def _require_signal(x) {
  _require_array(x);
  require(x.ndim == 1, "expected an array with one axis, not {}", x.ndim);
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

# Zeros of the shape and type of a.
def zeros_like(a) {
  if a.ndim == 0 { return _cast(0, a.dtype); }
  return full(a.shape, 0, a.dtype);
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
def transpose(a, axes = none) { return _transpose(+a, axes); }

# The sum of all elements, or along an axis. Integers are summed in 64 bits.
def sum(a, axis = none) { return _reduce("add", a, axis); }

# The product of all elements, or along an axis.
def prod(a, axis = none) { return _reduce("mul", a, axis); }

# Whether any element is true.
def any(a, axis = none) { return _reduce("max", bool(a), axis); }

# Whether every element is true.
def all(a, axis = none) { return _reduce("min", bool(a), axis); }

# The least element, or along an axis, which goes by name. With two arguments, `minimum`.
def min(a, b = none, axis = none) { return _extreme("min", a, b, axis); }

# The greatest element, or along an axis, which goes by name. With two arguments, `maximum`.
def max(a, b = none, axis = none) { return _extreme("max", a, b, axis); }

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

# The operator `@`.
def _matmul(left, right) {
  require(1 <= left.ndim <= 2 and 1 <= right.ndim <= 2, "'@' multiplies vectors and matrices");
  let a, b = _promote(left, right);
  let n = len(b);
  require(a.shape[-1] == n, "the inner lengths of '@' differ: {} and {}", a.shape[-1], n);
  if a.ndim == 1 and b.ndim == 1 { return _sum_of(n, |k| a[k] * b[k]); }
  if a.ndim == 1 { return _generate(b.shape.1, |j| _sum_of(n, |k| a[k] * b[k, j])); }
  if b.ndim == 1 { return _generate(len(a), |i| _sum_of(n, |k| a[i, k] * b[k])); }
  return _generate((len(a), b.shape.1), |at| _sum_of(n, |k| a[at.0, k] * b[k, at.1]));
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
