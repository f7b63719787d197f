# Decoding convolutional codes.

# A state holds the last `constraint` - 1 data bits, the newest lowest. So the states j and
# j + half both lead to 2j and 2j + 1. The metric of a state is the cost of the best path to it: the
# sum of the soft bits that the path contradicts. Metrics are bytes. They saturate, which only
# happens to paths that are far behind. After each eight steps, what was the least before them is
# taken from all, so that no step waits for it to be found.

let _SURE = 31;

def _mirrored_each(words, width) { return _map(|x| i64(_mirrored_bits(x, width)), words); }

# What the encoder sends for each of these contents of its register, as the bits of a number.
def _labels(registers, generators, constraint) {
  let taps = _mirrored_each(generators, constraint);
  let sent = |register, i| i64(_parity(u64(register & taps[i]), constraint));
  return _map(|register| _sum_of(len(taps), |i| _call(sent, register, i) << i), registers);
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

# The cost of each label at each of `steps` steps from `first` on.
def _label_costs(soft, first, steps, n) {
  var costs: u8[steps << n];
  for i in 0..n {
    let cost = |at| _contradiction(soft[n * (first + (at >> n)) + i], at >> i & 1 == 1);
    costs = add_sat(costs, _generate(steps << n, cost));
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

# Adds, compares and selects, with the costs of one step among `costs`. Gives a bit for each even
# state and for each odd one, which is set if its path comes from the upper half.
def _extend(ref metrics, costs, step, generators, constraint) {
  let states = len(metrics);
  let half = states // 2;
  let cost_of = |label| costs[(step << len(generators)) + label];
  let cost = |low| _map(cost_of, _labels(2 * arange(half) + low, generators, constraint));
  let even_upper = add_sat(metrics[half:], _call(cost, states));
  let odd_upper = add_sat(metrics[half:], _call(cost, states + 1));
  let even = minimum(add_sat(metrics[:half], _call(cost, 0)), even_upper);
  let odd = minimum(add_sat(metrics[:half], _call(cost, 1)), odd_upper);
  let words = (_as_words(even == even_upper), _as_words(odd == odd_upper));
  var next: u8[states];
  next[0::2] = even;
  next[1::2] = odd;
  metrics = next;
  return words;
}

def _note(ref decisions, byte, step, words) {
  decisions[byte, step, 0] = words.0;
  decisions[byte, step, 1] = words.1;
}

# A state on a path, in two parts, so that the choice of a word need not wait for the step before.
struct _Trace { newest: u32, older: u32 }

def _trace_from(state) { return _Trace(u32(state) & 1, u32(state) >> 1); }

# Undoes a step, and gives the oldest bit of the state before it.
def _retreat(ref trace, decisions, byte, step, constraint) {
  let word = i64(trace.older >> 5) % decisions.shape[3];
  let flags = decisions[byte, step, i64(trace.newest & 1), word];
  let oldest = flags >> (trace.older & 31) & 1;
  let top = oldest << u32(constraint - 2);
  trace = _Trace((trace.older | top) & 1, trace.older >> 1 | top >> 1);
  return oldest;
}

# The data bits of the first `steps` steps of a byte, on a path that was found forwards.
def _trace_back(ref trace, decisions, byte, steps, constraint) {
  var bits = u32(0);
  for k in 0..steps {
    bits = 2 * bits + trace.newest;
    _retreat(trace, decisions, byte, steps - 1 - k, constraint);
  }
  return u8(bits);
}

# The same on a path that was found backwards.
def _trace_on(ref trace, decisions, byte, steps, constraint) {
  var bits = u32(0);
  for k in 0..steps { bits = bits | _retreat(trace, decisions, byte, k, constraint) << u32(k); }
  return u8(bits);
}

# Each step waits for the one before, so two searches run side by side: one from the start, and one
# from the end, for which time and the generators are mirrored. They meet after `middle` bytes.
# Gives their decisions, and the state in which the best path passes there.
def _search_from_both_ends(soft, steps, middle, generators, constraint) {
  let n, mirrored = len(generators), _mirrored_each(generators, constraint);
  var forward = _first_metrics(generators, constraint);
  var backward = forward;
  var decisions = zeros(_decision_shape((steps + 7) // 8, forward), u32);
  for i in 0..steps - 16 * middle {
    let at = steps - 1 - i;
    let words = _extend(backward, _label_costs(soft, at, 1, n), 0, mirrored, constraint);
    _note(decisions, at // 8, at % 8, words);
    backward -= min(backward);
  }
  for early in 0..middle {
    let late = 2 * middle - 1 - early;
    let early_costs = _label_costs(soft, 8 * early, 8, n);
    let late_costs = _label_costs(soft, 8 * late, 8, n);
    let forward_least, backward_least = min(forward), min(backward);
    for k in 0..8 {
      _note(decisions, early, k, _extend(forward, early_costs, k, generators, constraint));
      _note(decisions, late, 7 - k, _extend(backward, late_costs, 7 - k, mirrored, constraint));
    }
    forward -= forward_least;
    backward -= backward_least;
  }
  let opposite = _mirrored_each(arange(len(forward)), constraint - 1);
  return decisions, argmin(u16(forward) + u16(backward[opposite]));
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
  let middle = steps // 16;
  let decisions, state = _search_from_both_ends(soft, steps, middle, generators, constraint);
  var back = _trace_from(state);
  var on = _trace_from(_mirrored_bits(state, constraint - 1));
  var bytes = zeros(len(decisions), u8);
  for i in 0..middle {
    bytes[middle - 1 - i] = _trace_back(back, decisions, middle - 1 - i, 8, constraint);
    bytes[middle + i] = _trace_on(on, decisions, middle + i, 8, constraint);
  }
  for byte in 2 * middle..len(bytes) {
    bytes[byte] = _trace_on(on, decisions, byte, min(steps - 8 * byte, 8), constraint);
  }
  return bytes;
}

# Takes eight steps for each of `bytes`, and records their decisions from the byte `first` on.
def _search_on(ref metrics, ref decisions, first, soft, bytes, generators, constraint) {
  for byte in 0..bytes {
    let costs, least = _label_costs(soft, 8 * byte, 8, len(generators)), min(metrics);
    for k in 0..8 {
      _note(decisions, first + byte, k, _extend(metrics, costs, k, generators, constraint));
    }
    metrics -= least;
  }
}

# The data bits, as bytes, of the path that is in `state` after `steps` steps.
def _path_to(state, steps, decisions, constraint) {
  var bytes = zeros(len(decisions), u8);
  var trace = _trace_from(state);
  let whole = steps // 8;
  if steps % 8 > 0 { bytes[whole] = _trace_back(trace, decisions, whole, steps % 8, constraint); }
  for i in 0..whole {
    bytes[whole - 1 - i] = _trace_back(trace, decisions, whole - 1 - i, 8, constraint);
  }
  return bytes;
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
      emits _path_to(argmin(metrics), window, decisions, constraint)[:block];
      decisions[:depth] = decisions[block:];
      held = 8 * depth;
    }
    let steps = min(left, window - held);
    let soft = _resize(takes n * steps, n * window);
    _search_on(metrics, decisions, held // 8, soft, (steps + 7) // 8, generators, constraint);
    held += steps;
    left -= steps;
  }
  emits _path_to(0, held, decisions, constraint)[:(held + 7) // 8];
}
