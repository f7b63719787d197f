# Products of vectors and matrices, and norms.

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

# The product of vectors and matrices, as by `@`, or with a scalar. Nothing is conjugated. Unlike
# numpy, it takes at most two axes.
def dot(a, b) {
  if a.ndim == 0 or b.ndim == 0 { return a * b; }
  return a @ b;
}

# The sum of conj(a) * b over two arrays of one size, both flattened.
def vdot(a, b) { return conj(ravel(a)) @ ravel(b); }

# The matrix of all a[i] * b[j], with both flattened.
def outer(a, b) { return ravel(a)[:, none] * ravel(b)[none, :]; }

def _squared_magnitude(x) {
  if _is_complex(x) { return _map(|z| z.real * z.real + z.imag * z.imag, x); }
  return x * x;
}

def _vector_norm(x, ord, axis) {
  if ord == none { return sqrt(sum(_squared_magnitude(x), axis)); }
  require(_kind(ord) != "string", "the order of a vector's norm must be a number");
  if _known(ord == 2) { return sqrt(sum(_squared_magnitude(x), axis)); }
  if ord == inf { return max(abs(x), axis = axis); }
  if ord == -inf { return min(abs(x), axis = axis); }
  if ord == 0 { return _cast(count_nonzero(x, axis), _real_type(x, none)); }
  if ord == 1 { return sum(abs(x), axis); }
  let power = _cast(ord, _real_type(x, none));
  return sum(abs(x)^power, axis)^(1 / power);
}

def _matrix_norm(x, ord) {
  require(x.ndim == 2, "a norm with an order needs a vector, a matrix or an axis");
  if _kind(ord) == "string" {
    require(ord == "fro", "the order of a matrix's norm must be \"fro\", 1, -1, inf or -inf");
    return _vector_norm(x, none, none);
  }
  require(abs(ord) == 1 or isinf(f64(ord)),
          "the order of a matrix's norm must be \"fro\", 1, -1, inf or -inf");
  if ord == 1 { return max(sum(abs(x), 0)); }
  if ord == -1 { return min(sum(abs(x), 0)); }
  if ord > 0 { return max(sum(abs(x), 1)); }
  return min(sum(abs(x), 1));
}

def _any_norm(x, ord, axis) {
  if ord == none or axis != none or x.ndim == 1 { return _vector_norm(x, ord, axis); }
  return _matrix_norm(x, ord);
}

# The norm of numpy.linalg: by default the root of the sum of all squared magnitudes. For a vector,
# or along an axis, `ord` is any number or infinite; for a matrix it is "fro", 1, -1, inf or -inf.
# Unlike numpy, it lacks the norms that need singular values.
def norm(x, ord = none, axis = none, keepdims = false) {
  let y = _any_norm(_guarded(x), ord, axis);
  return _kept(_cast(y, _real_type(x, none)), x, axis, keepdims);
}
