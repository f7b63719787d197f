# Seeded noise.

# The output function of SplitMix64: a bijection in which each bit affects all others.
def _mix(state) {
  let a = (state xor (state >> 30)) * 0xbf58476d1ce4e5b9;
  let b = (a xor (a >> 27)) * 0x94d049bb133111eb;
  return b xor (b >> 31);
}

# Each seed starts each distribution at a scattered place of its own in the generator's sequence.
def _random_start(seed, distribution) {
  return _mix(_mix(u64(_integer(seed, "the seed"))) + u64(distribution));
}

# Output i of SplitMix64. It needs no earlier one, so that noise is vectorised and fused.
def _random_word(start, i) { return _mix(start + u64(i + 1) * 0x9e3779b97f4a7c15); }

# The upper 53 bits of that, as a weak float in [0, 1).
def _random_fraction(start, i) { return _cast(i64(_random_word(start, i) >> 11), pi.dtype) / 2^53; }

# draw(0), draw(1), ... in the shape `size`, or without one in that of the parameters.
def _draws(size, parameters, draw) {
  if size == none and parameters.ndim == 0 { return _call(draw, 0); }
  let shape = _given_or(size, parameters.shape);
  if _kind(shape) != "tuple" { return _generate(shape, draw); }
  return reshape(_generate(_given_size(shape).0, draw), shape);
}

# Noise that is uniform from `low` up to `high`. `size` is a length or a tuple of lengths. Each
# element is a hash (SplitMix64) of the seed and its index, so a longer array begins with a shorter
# one, and different seeds and distributions are independent. Unlike numpy, it has no hidden state:
# the numbers are not numpy's, and two calls with one seed give the same.
def uniform(low = 0, high = 1, size: tuple = none, seed = 0) {
  let start = _random_start(seed, 1);
  return low + (1.0 * high - low) * _draws(size, low + high, |i| _random_fraction(start, i));
}

# The Box-Muller transform.
def _random_normal(start, i) {
  let radius = sqrt(-2 * log(1 - _random_fraction(start, 2 * i)));
  return radius * cos(2 * pi * _random_fraction(start, 2 * i + 1));
}

# Gaussian noise of mean `loc` and standard deviation `scale`, from SplitMix64 by the Box-Muller
# transform. Unlike numpy, it takes a seed, as `uniform` does, and the numbers are not numpy's.
def normal(loc = 0, scale = 1, size: tuple = none, seed = 0) {
  require(not (scale < 0), "the standard deviation must not be negative");
  let start = _random_start(seed, 2);
  return loc + scale * _draws(size, loc + scale, |i| _random_normal(start, i));
}

# Integers from `low` up to but excluding `high`, or from 0 up to `low`: the remainders of the words
# of SplitMix64. Unlike numpy, it takes scalar bounds and a seed, as `uniform` does, and the numbers
# are not numpy's.
def randint(low, high = none, size: tuple = none, seed = 0) {
  let first = where(high == none, 0, _integer(low, "'low'"));
  let limit = _integer(_given_or(high, low), "'high'");
  require(first < limit, "there is no integer from {} up to {}", first, limit);
  let start = _random_start(seed, 3);
  return _draws(size, first, |i| first + i64(_random_word(start, i) % u64(limit - first)));
}
