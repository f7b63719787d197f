# Integer arithmetic, and bits.

# A scalar argument that is a whole number of either sign, as an i64.
def _integer(n, name) {
  let value = _scalar(n, name);
  if _is_whole(value) { return i64(value); }
  return where(value < 0, -1, 1) * _count(abs(value), name);
}

def _toward_zero(x) {
  if _is_whole(x) { return i64(x); }
  return i64(trunc(x));
}

def _truncated(n, name) {
  let scalar = _scalar(n, name);
  require(not isnan(scalar), "a count or an index must be a number, not NaN");
  return _toward_zero(scalar);
}

def _truncated_count(n, name) { return _count(_truncated(n, name), name); }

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

def _euclid(first, second) {
  var a = first;
  var b = second;
  while b != 0 { a, b = b, a % b; }
  return abs(a);
}

# The greatest common divisor, which is never negative.
def gcd(x1, x2) {
  let x, y = _integers(x1, x2);
  return _map(|p, q| _cast(_euclid(p, q), p.dtype), x, y);
}

# The least common multiple, which is never negative.
def lcm(x1, x2) { return abs(x1 // maximum(gcd(x1, x2), 1) * x2); }

# How far the k-th bit of a byte lies from its least significant one.
def _bit_shift(k, big) { return u8(where(big, 7 - k, k)); }

def _is_big(bitorder) {
  require(bitorder == "big" or bitorder == "little", "'bitorder' must be \"big\" or \"little\"");
  return bitorder == "big";
}

def _pack_lane(bits, bytes, big) {
  let whole = _resize(bits, 8 * bytes);
  return _generate(bytes, |i| _sum_of(8, |k| u8(whole[8 * i + k] != 0) << _bit_shift(k, big)));
}

# Each eight elements as the bits of a `u8`, in the flattened array or along an axis. Whatever is
# not zero is a one, and zeros fill the last byte. "big" puts the most significant bit first.
def packbits(a, axis = none, bitorder = "big") {
  let x, along = _with_axis(a, axis);
  require(_is_whole(x), "the bits must be integers or truth values");
  let bytes = (x.shape[along] + 7) // 8;
  return _along(x, along, bytes, u8(0), |lane| _pack_lane(lane, bytes, _is_big(bitorder)));
}

def _unpack_lane(bytes, count, big) {
  let bits = _generate((len(bytes), 8), |at| u8(bytes[at.0]) >> _bit_shift(at.1, big) & 1);
  return _resize(ravel(bits), count);
}

# The inverse of `packbits`: the bits of each byte, as `u8`. `count` keeps that many, with zeros
# past the end, or drops that many if it is negative. Unlike numpy, it takes the bytes in any
# integer type.
def unpackbits(a, axis = none, count = none, bitorder = "big") {
  let x, along = _with_axis(a, axis);
  require(_kind(x) == "integer", "the bytes must be integers");
  require(i64(u8(x)) == i64(x), "a byte must be from 0 to 255");
  let available = 8 * x.shape[along];
  let wanted = _integer(_given_or(count, available), "'count'");
  require(wanted >= -available, "cannot drop {} of {} bits", -wanted, available);
  let length = where(wanted < 0, available + wanted, wanted);
  return _along(x, along, length, u8(0), |lane| _unpack_lane(lane, length, _is_big(bitorder)));
}
