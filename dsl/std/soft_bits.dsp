# Soft bits.
#
# A soft bit is positive for a 1 and negative for a 0. Its size is the confidence: 0 says nothing.

# The soft bits of an axis whose levels are the odd multiples of `step`: each is the distance to the
# nearest boundary at which its bit changes.
def _axis_bits(x, count, step) {
  if count == 1 { return (x,); }
  return (x,) + _axis_bits(2^(count - 1) * step - abs(x), count - 1, step);
}

# Soft bits for points of a Gray-coded square constellation of unit mean power, with `bits` to a
# point: 1 (BPSK), 2, 4, 6 or 8. The bits of a point lie along a new `axis`, those of the real part
# first. Each is the distance to the nearest boundary at which it changes, where neighbouring points
# are 2 apart, times the point's `weight`: in a fading channel, give the channel's power.
def qam_demap(points, bits, weight = 1, axis = -1) {
  require(bits == 1 or bits == 2 or bits == 4 or bits == 6 or bits == 8,
          "a point has 1, 2, 4, 6 or 8 bits, not {}", bits);
  if bits == 1 { return stack((real(points) * weight,), axis); }
  let parts = stack((real(points), imag(points))) * (weight * sqrt(2 * (2^bits - 1) / 3));
  let planes = stack(_axis_bits(parts, bits // 2, weight), 1);
  return moveaxis(reshape(planes, (bits,) + points.shape), 0, axis);
}

# Puts `fill` back where puncturing took bits out: at the zeros of `pattern`, which repeats. x holds
# whole periods. Given indices, it makes a table that depunctures as part of another gather.
def depuncture(x, pattern, fill = 0) {
  let is_kept = pattern != 0;
  let kept = sum(is_kept);
  require(kept > 0, "the pattern must keep a bit");
  require(len(x) % kept == 0, "{} bits are not whole periods of {}", len(x), kept);
  let source = maximum(cumsum(is_kept) - 1, 0);
  let period = len(pattern);
  let restored = |i| where(is_kept[i % period], x[i // period * kept + source[i % period]], fill);
  return _generate(len(x) // kept * period, restored);
}
