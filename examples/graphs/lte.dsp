# The actors of a receiver in the style of LTE at 10 MHz, with the extended cyclic prefix.
#
# A slot is six OFDM symbols: known pilots, a header in QPSK, and four of data. Each symbol after
# the pilots is one block of a convolutional code of rate 2/3, and its last byte is the code's tail.

let points = 1024;
let prefix = 256;
let carriers = 600;

# Row by row into this many columns, and out column by column.
let columns = 24;
let puncturing = [1, 1, 1, 0];

# What a clean bit next to a boundary counts for the decoder.
let soft_unit = 12;

# x^31 + x^28 + 1, from the start in each symbol.
def scrambling(count) { return lfsr(0x1234567, count, taps = 0x48000000, width = 31); }

let pilots = qam_map(scrambling(2 * carriers), 2);

actor transform() does fft {
  in x: cf32 rate prefix + points;
  out y: cf32 rate points;
  fire { y = fft(x[prefix:], norm = "ortho"); }
}

# Drops the guard bands and the carrier at 0 Hz.
actor deframe() {
  in x: cf32 rate points;
  out y: cf32 rate carriers;
  fire { y = concatenate((x[points - carriers // 2:], x[1:1 + carriers // 2])); }
}

graph ofdm(): cf32 -> cf32 {
  in >>> transform() >>> deframe() >>> out;
}

# Learns each antenna's channel from the pilots, and combines the other symbols at maximal ratio.
actor equalize(antennas) {
  in x[antennas]: cf32 rate carriers;
  out y: cf32 rate [0, carriers, carriers, carriers, carriers, carriers];
  time 2 * carriers * antennas;
  var weights: cf32[antennas, carriers];
  fire {
    if phase == 0 {
      weights = conj(x) * pilots / sum(real(x * conj(x)), axis = 0);
    } else {
      y = sum(x * weights, axis = 0);
    }
  }
}

actor separate() does split {
  in x: cf32 rate carriers;
  out header: cf32 rate [carriers, 0, 0, 0, 0];
  out data: cf32 rate [0, carriers, carriers, carriers, carriers];
  time carriers;
  fire {
    if phase == 0 { header = x; } else { data = x; }
  }
}

actor demap(bits) {
  in x: cf32 rate carriers;
  out y: i8 rate carriers * bits;
  fire { y = ravel(i8(clip(qam_demap(x, bits, soft_unit), -31, 31))); }
}

actor deinterleave(bits) {
  in x: i8 rate carriers * bits;
  out y: i8 rate carriers * bits;
  fire { y = ravel(transpose(reshape(x, (columns, carriers // columns * bits)))); }
}

actor descramble(bits) {
  in x: i8 rate carriers * bits;
  out y: i8 rate carriers * bits;
  fire { y = where(scrambling(carriers * bits) == 1, -x, x); }
}

actor restore(bits) does depuncture {
  in x: i8 rate carriers * bits;
  out y: i8 rate 800 * bits;
  fire { y = depuncture(x, puncturing); }
}

actor decode(bits) {
  in x: i8 rate 800 * bits;
  out y: u8 rate 50 * bits;
  fire { y = viterbi(x); }
}

# From the carriers of a symbol, with `bits` on each, to its bytes.
graph demodulate(bits): cf32 -> u8 {
  in >>> demap(bits) >>> deinterleave(bits) >>> descramble(bits) >>> restore(bits)
     >>> decode(bits) >>> out;
}

# A header's first byte is the number of bits on each carrier of the slot's data.
actor parse() {
  in x: u8 rate 100;
  sets bits in [2, 4, 6];
  fire { bits = i64(x[0]); }
}
