# Decoding convolutional codes.

# A state holds the last `constraint` - 1 data bits, the newest lowest. So the states j and
# j + half both lead to 2j and 2j + 1. The metric of a state is the cost of the best path to it: the
# sum of the soft bits that the path contradicts. Metrics are bytes. They saturate, which only
# happens to paths that are far behind, and after each eight steps the least is taken from all.

let _SURE = 31;

def _odd_ones(x, width) { return _sum_of(width, |k| x >> k & 1) & 1; }

def _bits_reversed(x, width) { return _sum_of(width, |k| (x >> k & 1) << (width - 1 - k)); }

# What the encoder sends for each of these contents of its register, as the bits of a number.
def _labels(registers, generators, constraint) {
  let taps = _map(|g| _bits_reversed(g, constraint), generators);
  return _map(|r| _sum_of(len(taps), |i| _odd_ones(r & taps[i], constraint) << i), registers);
}

def _first_metrics(generators, constraint) {
  require(_known(constraint >= 2 and constraint <= 15),
          "the constraint length must be a constant from 2 to 15");
  require(_known(len(generators) >= 1 and len(generators) <= 8),
          "there must be a fixed number of generators, from 1 to 8");
  require(generators > 0 and generators < 1 << constraint,
          "a generator must be positive, and have no more bits than the constraint length");
  return _generate(1 << (constraint - 1), |state| where(state == 0, u8(0), u8(255)));
}

def _contradiction(soft, sent) {
  let held = minimum(maximum(soft, -_SURE), _SURE);
  return u8(maximum(where(sent, -held, held), 0));
}

# The cost of each label at each of the eight steps whose soft bits begin at `first`.
def _label_costs(soft, first, n) {
  var costs: u8[8 << n];
  for i in 0..n {
    let cost = |at| _contradiction(soft[first + n * (at >> n) + i], at >> i & 1 == 1);
    costs = add_sat(costs, _generate(8 << n, cost));
  }
  return costs;
}

# A bit for each step of each byte, for the even states and for the odd ones.
def _decision_shape(bytes, metrics) { return (bytes, 8, 2, (len(metrics) + 63) // 64); }

def _as_words(flags) {
  let width = min(len(flags), 32);
  return _generate(len(flags) // width,
                   |word| _sum_of(width, |k| u32(flags[width * word + k]) << u32(k)));
}

# Adds, compares and selects. Gives the new metrics, and a bit for each even state and then each odd
# one, which is set if its path comes from the upper half.
def _trellis_step(metrics, cost_of, generators, constraint) {
  let states = len(metrics);
  let half = states // 2;
  let cost = |low| _map(cost_of, _labels(2 * arange(half) + low, generators, constraint));
  let even_upper = add_sat(metrics[half:], _call(cost, states));
  let odd_upper = add_sat(metrics[half:], _call(cost, states + 1));
  let even = minimum(add_sat(metrics[:half], _call(cost, 0)), even_upper);
  let odd = minimum(add_sat(metrics[:half], _call(cost, 1)), odd_upper);
  var next: u8[states];
  next[0::2] = even;
  next[1::2] = odd;
  return next, _as_words(even == even_upper), _as_words(odd == odd_upper);
}

# Takes eight steps for each of `bytes`, and records their decisions from row `row` on.
def _survive(ref metrics, ref decisions, row, soft, bytes, generators, constraint) {
  let n = len(generators);
  for byte in 0..bytes {
    let costs = _label_costs(soft, 8 * n * byte, n);
    let least = min(metrics);
    for step in 0..8 {
      let cost_of = |label| costs[(step << n) + label];
      let next, even, odd = _trellis_step(metrics, cost_of, generators, constraint);
      metrics = next;
      decisions[row + byte, step, 0] = even;
      decisions[row + byte, step, 1] = odd;
    }
    metrics -= least;
  }
}

# Follows a path back through the first `steps` steps of a byte, and gives their data bits. Its
# state is kept in two parts, so that the choice of a word need not wait for the step before.
def _trace_byte(ref newest, ref older, decisions, byte, steps, constraint) {
  var bits = u32(0);
  for k in 0..steps {
    let step, word = steps - 1 - k, i64(older >> 5) % decisions.shape[3];
    let flags = where(newest == 0, decisions[byte, step, 0, word], decisions[byte, step, 1, word]);
    let oldest = (flags >> (older & 31) & 1) << u32(constraint - 2);
    bits = 2 * bits + newest;
    newest = (older | oldest) & 1;
    older = older >> 1 | oldest >> 1;
  }
  return u8(bits);
}

# The data bits, as bytes, of the path that is in `state` after `steps` steps.
def _trace_back(decisions, steps, state, constraint) {
  var bytes = zeros(len(decisions), u8);
  var newest = u32(state) & 1;
  var older = u32(state) >> 1;
  let whole = steps // 8;
  if steps % 8 > 0 {
    bytes[whole] = _trace_byte(newest, older, decisions, whole, steps % 8, constraint);
  }
  for i in 0..whole {
    let byte = whole - 1 - i;
    bytes[byte] = _trace_byte(newest, older, decisions, byte, 8, constraint);
  }
  return bytes;
}

# The most likely data bits of a convolutional code of rate 1 / len(generators) that starts and
# ends in the state 0, tail included. They come as bytes, lowest bit first, and zeros fill the last.
# A soft bit is positive for 1, negative for 0, and 0 if it is unknown or punctured. It counts up to
# 31, so a clean one should be about 12 to 24. The highest of a generator's `constraint` bits takes
# the newest data bit. The defaults are 133 and 171 in octal.
def viterbi(soft: i8[], generators = [0b1011011, 0b1111001], constraint = 7) {
  let n = len(generators);
  require(len(soft) % n == 0, "each data bit needs {} soft bits", n);
  let steps = len(soft) // n;
  let bytes = (steps + 7) // 8;
  var metrics = _first_metrics(generators, constraint);
  var decisions = zeros(_decision_shape(bytes, metrics), u32);
  _survive(metrics, decisions, 0, _resize(soft, 8 * n * bytes), bytes, generators, constraint);
  return _trace_back(decisions, steps, 0, constraint);
}

# `viterbi` as a computer with bounded memory, for `count` data bits. It emits `block` bytes at a
# time, once it has seen `depth` bytes beyond them, and the rest at the end.
stream viterbi_decoder(count: i64, generators = [0b1011011, 0b1111001], constraint = 7,
                       block = 96, depth = 16): i8 -> u8 {
  require(count >= 0, "the count must not be negative");
  require(block >= 1 and depth >= 0, "the block must be positive, and the depth not negative");
  let n = len(generators);
  let window = 8 * (block + depth);
  var metrics = _first_metrics(generators, constraint);
  var decisions = zeros(_decision_shape(block + depth, metrics), u32);
  var held = 0;
  var left = count;
  while left > 0 {
    if held == window {
      emits _trace_back(decisions, window, argmin(metrics), constraint)[:block];
      decisions[:depth] = decisions[block:];
      held = 8 * depth;
    }
    let steps = min(left, window - held);
    let soft = _resize(takes n * steps, n * window);
    _survive(metrics, decisions, held // 8, soft, (steps + 7) // 8, generators, constraint);
    held += steps;
    left -= steps;
  }
  emits _trace_back(decisions, held, 0, constraint)[:(held + 7) // 8];
}
