# A decoder whose header chooses the pipeline that follows (Listing 2 of the paper on kzc). It turns
# the equalised points of frames like those of 802.11a into their bytes.
#
#   dsp-opt run examples/streams/decoder.dsp in=points.cf32 -o bytes.u8
#
# A frame starts with 18 bits in BPSK: 1 if the rest is in QPSK, and its length in bytes. The rest
# is two bytes of zeros and the payload, scrambled. Each part ends in six zeros, is padded to whole
# symbols of 48 points, coded at rate 1/2, and interleaved.

let CARRIERS = 48;
let LONGEST = 4095;
let TAIL = 6;

struct Header { depth: i64, length: i64 }

# A soft bit is positive for a 1.
stream demap(depth): cf32 -> f32 {
  repeat {
    let point = take;
    emit point.real;
    if depth == 2 { emit point.imag; }
  }
}

stream deinterleave(depth): f32 -> f32 {
  let n = CARRIERS * depth;
  let place = n // 16 * (arange(n) % 16) + arange(n) // 16;
  repeat { emits (takes n)[place]; }
}

# What each content of the encoder's seven cells sends, as -1 or 1. The newest bit is the lowest.
def coded(taps) {
  var parity: i64[128];
  for cell in 0..7 { parity = parity xor (arange(128) & taps) >> cell & 1; }
  return f32(2 * parity - 1);
}

# Viterbi's algorithm, for `count` bits that end in the tail. It takes whole symbols.
stream decode(count, depth): f32 -> bit {
  var score: f32[64];
  score[1:] = -1e30;
  var oldest: bit[count, 64];
  for t in 0..count {
    let soft = takes 2;
    let paths = score[arange(128) // 2] + soft[0] * coded(0x6d) + soft[1] * coded(0x4f);
    oldest[t] = bit(paths[64:] > paths[:64]);
    score = maximum(paths[:64], paths[64:]);
  }
  for padding in 0..-2 * count % (CARRIERS * depth) { take; }

  var bits: bit[count];
  var state = 0;
  for back in 0..count {
    let t = count - 1 - back;
    bits[t] = bit(state & 1);
    state = state >> 1 | i64(oldest[t, state]) << 5;
  }
  emits bits[:count - TAIL];
}

# The first bits were zeros, so they show the scrambler's state.
stream descramble(): bit -> bit {
  let service = takes 16;
  var state = service[9:];
  repeat {
    let t = state[3] xor state[0];
    state = concatenate((state[1:], [t]));
    emit take xor t;
  }
}

stream read_header(): cf32 -> u8 returns Header {
  var bits: bit[18];
  demap(1) >>> deinterleave(1) >>> decode(18 + TAIL, 1) >>> repeat { bits = takes 18; };
  return Header(1 + i64(bits[0]), sum(i64(bits[1:13]) << arange(12)));
}

stream payload(depth, length): cf32 -> u8 {
  demap(depth) >>> deinterleave(depth) >>> decode(8 * (length + 2) + TAIL, depth) >>> descramble()
    >>> pack();
}

stream main(): cf32 -> u8 bound 1, LONGEST {
  repeat {
    let header = read_header();
    let length = clip(header.length, 0, LONGEST);
    if header.depth == 1 { payload(1, length); } else { payload(2, length); }
  }
}
