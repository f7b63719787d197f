# Channel coding.
#
# These are written a bit at a time, and the compiler turns them into tables.

def _low_bits(count) { return ~(~u64(0) << u64(count)); }

def _require_register(width) {
  require(_known(width >= 1 and width <= 64), "the width must be a constant from 1 to 64");
}

def _mirrored_bits(x, width) {
  var mirrored = u64(0);
  for k in 0..width { mirrored = mirrored << 1 | u64(x) >> u64(k) & 1; }
  return mirrored;
}

def _parity(x, width) {
  var parity = bit(0);
  for k in 0..width { parity = parity xor bit(x >> u64(k) & 1); }
  return parity;
}

# A reflected register is held mirrored, so that it shifts the same way as its bytes.
def _crc_start(initial, width, reflected) {
  _require_register(width);
  if reflected { return _mirrored_bits(initial, width); }
  return u64(initial) & _low_bits(width);
}

def _crc_step(before, byte: u8, polynomial, width, reflected) {
  var register = before;
  for k in 0..8 {
    if reflected {
      let feedback = (register xor u64(byte) >> u64(k)) & 1;
      register = register >> 1 xor feedback * _mirrored_bits(polynomial, width);
    } else {
      let feedback = (register >> u64(width - 1) xor u64(byte) >> u64(7 - k)) & 1;
      register = (register << 1 xor feedback * u64(polynomial)) & _low_bits(width);
    }
  }
  return register;
}

# The cyclic redundancy check of some bytes, as a `u64`. The parameters are as catalogues give them:
# the polynomial without its highest term, the register's `initial` value, whether bytes and result
# are `reflected`, and a `mask` for the result. The defaults are those of Ethernet and 802.11.
def crc(data: u8[], polynomial = 0x04c11db7, width = 32, initial = 0xffffffff, reflected = true,
        mask = 0xffffffff) {
  var register = _crc_start(initial, width, reflected);
  for i in 0..len(data) { register = _crc_step(register, data[i], polynomial, width, reflected); }
  return (register xor u64(mask)) & _low_bits(width);
}

# `crc` with its defaults, as a `u32`: the check of zlib.
def crc32(data: u8[]) { return u32(crc(data)); }

# A computer that passes on `count` bytes, and returns their `crc`.
stream crc_passer(count: i64, polynomial = 0x04c11db7, width = 32, initial = 0xffffffff,
                  reflected = true, mask = 0xffffffff): u8 -> u8 {
  var register = _crc_start(initial, width, reflected);
  for i in 0..count {
    let byte = take;
    register = _crc_step(register, byte, polynomial, width, reflected);
    emit byte;
  }
  return (register xor u64(mask)) & _low_bits(width);
}

def _feed_back(ref register, taps, width) {
  let next = _parity(register & u64(taps), width);
  register = (register << 1 | u64(next)) & _low_bits(width);
  return next;
}

# The first `count` bits of a linear-feedback shift register that starts as `seed`. Each is the sum
# of the cells that `taps` marks, and enters at the lowest. The default is x^7 + x^4 + 1.
def lfsr(seed, count, taps = 0b1001000, width = 7) {
  _require_register(width);
  var register = u64(seed) & _low_bits(width);
  var sequence = zeros(count, bit);
  for i in 0..count { sequence[i] = _feed_back(register, taps, width); }
  return sequence;
}

# Adds the sequence of `lfsr` to the bits. So it descrambles too.
stream scrambler(seed, taps = 0b1001000, width = 7): bit -> bit {
  _require_register(width);
  var register = u64(seed) & _low_bits(width);
  repeat { emit take xor _feed_back(register, taps, width); }
}

# A convolutional code from the state 0: a bit for each generator, for each bit taken. Generators
# are as in `viterbi`.
stream convolutional_encoder(generators = [0b1011011, 0b1111001], constraint = 7): bit -> bit {
  _require_register(constraint);
  var register = u64(0);
  repeat {
    let cells = register | u64(take) << u64(constraint - 1);
    for i in 0..len(generators) { emit _parity(cells & u64(generators[i]), constraint); }
    register = cells >> 1;
  }
}

# Keeps the elements of x at the ones of `pattern`, which repeats. x holds whole periods.
def puncture(x, pattern) {
  let kept, period = flatnonzero(pattern), len(pattern);
  let n = len(kept);
  require(n > 0, "the pattern must keep a bit");
  require(len(x) % period == 0, "{} bits are not whole periods of {}", len(x), period);
  return _generate(len(x) // period * n, |i| x[i // n * period + kept[i % n]]);
}

# `puncture`, a period at a time.
stream puncturer(pattern) {
  repeat { emits puncture(takes len(pattern), pattern); }
}

# The level, among the odd numbers, that `count` bits from `first` on give in Gray's code.
def _gray_level(bits, first, count) {
  var rank = i32(0);
  for k in 0..count { rank = rank << 1 | (rank xor i32(bits[first + k])) & 1; }
  return f32(2 * rank + 1 - i32(2^count));
}

def _qam_point(bits, first, count) {
  if count == 1 { return cf32(_gray_level(bits, first, 1)); }
  let half, step = count // 2, 1 / sqrt(2 * (2^count - 1) / 3);
  return complex(_gray_level(bits, first, half), _gray_level(bits, first + half, half)) * step;
}

# A `cf32` point for each `count` bits, as `qam_demap` describes them.
def qam_map(bits: bit[], count) {
  require(count == 1 or count == 2 or count == 4 or count == 6 or count == 8,
          "a point has 1, 2, 4, 6 or 8 bits, not {}", count);
  require(len(bits) % count == 0, "{} bits are not whole points of {}", len(bits), count);
  return _generate(len(bits) // count, |i| _qam_point(bits, i * count, count));
}

# `qam_map`, a point at a time.
stream qam_mapper(count): bit -> cf32 {
  repeat { emit qam_map(takes count, count)[0]; }
}
