# Integer arithmetic that does not wrap.

def _integers(a, b) {
  let x, y = _promote(a, b);
  require(_kind(x) == "integer", "the operands must be integers");
  return x, y;
}

# a + b, held at the limits of its type.
def add_sat(a, b) {
  let x, y = _integers(a, b);
  let low, high = _limits(x);
  return _map(|p, q| where(q < 0, maximum(p, low - q), minimum(p, high - q)) + q, x, y);
}

# a - b, held at the limits of its type.
def sub_sat(a, b) {
  let x, y = _integers(a, b);
  let low, high = _limits(x);
  return _map(|p, q| where(q < 0, minimum(p, high + q), maximum(p, low + q)) - q, x, y);
}

# a * b, in the type of twice the width.
def mul_wide(a, b) {
  let x, y = _integers(a, b);
  return _map(|p, q| _widen(p) * _widen(q), x, y);
}
