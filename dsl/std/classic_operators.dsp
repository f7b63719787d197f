# Arithmetic in a classic file, where the result has the shape of the left operand.

def _operator_plus(left, right) { return left + _right_operand(left, right); }
def _operator_minus(left, right) { return left - _right_operand(left, right); }
def _operator_times(left, right) { return left * _right_operand(left, right); }
def _operator_over(left, right) { return left / _right_operand(left, right); }

# The right operand as a scalar if it has one element, and else cut to the shape of the left one.
# Operands of different ranks, which the original refuses, are left to broadcast.
def _right_operand(left, right) {
  if not (_is_operand(left) and _is_operand(right)) { return right; }
  if _known(right.size == 1) { return _scalar(right, "the right operand"); }
  if left.ndim != right.ndim { return right; }
  return _cut_operand(right, left.shape, 0);
}

def _is_operand(x) { return _kind(x) == "real" or _is_complex(x) or _is_whole(x); }

def _cut_operand(x, shape, axis) {
  if axis == x.ndim { return x; }
  let wanted = shape[axis];
  if _known(x.shape[axis] == wanted) { return _cut_operand(x, shape, axis + 1); }
  require(x.shape[axis] >= wanted, "the right operand is shorter than the left one: {} against {}",
          x.shape[axis], wanted);
  return _cut_operand(_generate(_with(x.shape, axis, wanted), |at| x[at]), shape, axis + 1);
}
