# An 802.11a transmitter, from frames to IQ samples at 20 MS/s.
#
#   dsp-opt run examples/wifi/tx.dsp in=frames.u8 -o samples.cf32
#
# A frame is a record as rx.dsp writes it. Its FCS flag is ignored, and its PSDU is sent as given.
# Neighbouring symbols share a sample, of which each gives half, so a frame ends with one more.
# `gap` zeros follow it.

import "standard.dsp";

# The short training symbol has every fourth carrier.
def short_bins() {
  var bins: cf64[64];
  bins[4:28:4] = [-1, -1, 1, 1, 1, 1];
  bins[40::4] = [1, -1, 1, -1, -1, 1];
  return bins * sqrt(13 / 6) * (1 + 1j);
}

# Both training fields, and then the half sample that they leave to the next symbol.
def training() {
  let short, long = ifft(short_bins()), ifft(long_bins);
  var samples = concatenate((short, short, short[:32], long[32:], long, long, long[:1] / 2));
  samples[0] = short[0] / 2;
  samples[160] = (short[32] + long[32]) / 2;
  return cf32(samples);
}

# Passes on some bytes, each ANDed with a mask.
stream masked(count, mask): u8 -> u8 {
  for i in 0..count { emit take & mask; }
}

stream signal_field(rate, length): u8 -> u8 {
  let field = sum(where(megabits == rate, rate_codes, 0)) | length << 5;
  let parity = sum(field >> arange(17) & 1) & 1;
  emits u8((field | parity << 17) >> [0, 8, 16]);
}

# The SERVICE field, the PSDU, the tail and padding to whole symbols. All but the tail is scrambled.
stream data_field(rate, length, seed): u8 -> u8 {
  let symbol_bits = 4 * rate;
  let symbols = (16 + 8 * length + 6 + symbol_bits - 1) // symbol_bits;
  let padding = (symbols * symbol_bits + 7) // 8 - (2 + length + 1);
  { emits [0, 0]; masked(length, 0xff); repeat { emit 0; } }
    >>> unpack() >>> scrambler(seed) >>> pack()
    >>> { masked(2 + length, 0xff); masked(1, 0xc0); masked(padding, 0xff); };
}

stream encoder(): u8 -> bit { unpack() >>> convolutional_encoder(); }

stream interleaver(bits): bit -> bit {
  let source = argsort(interleaving(bits));
  repeat { emits (takes 48 * bits)[source]; }
}

# From coded bits to points, at the rate in a row of the table.
stream modulator(row): bit -> cf32 {
  puncturer(puncturing(row)) >>> interleaver(carrier_bits[row]) >>> qam_mapper(carrier_bits[row]);
}

stream modulator_for(rate): bit -> cf32 {
  if rate == 6 { modulator(0); }
  else if rate == 9 { modulator(1); }
  else if rate == 12 { modulator(2); }
  else if rate == 18 { modulator(3); }
  else if rate == 24 { modulator(4); }
  else if rate == 36 { modulator(5); }
  else if rate == 48 { modulator(6); }
  else { modulator(7); }
}

# Makes a symbol of each 48 points. `edge` is the half sample that the symbol before has left.
stream ofdm(ref edge: cf32): cf32 -> cf32 {
  var bins: cf32[64];
  var symbol = 0;
  repeat {
    bins[data_carriers % 64] = takes 48;
    bins[pilot_carriers % 64] = pilot_values * pilot_polarity[symbol];
    let period = ifft(bins);
    var samples = concatenate((period[48:], period));
    samples[0] = samples[0] / 2 + edge;
    edge = period[0] / 2;
    symbol = (symbol + 1) % 127;
    emits samples;
  }
}

stream frame(rate, length, seed): u8 -> cf32 {
  let preamble = training();
  emits preamble[:-1];
  var edge = preamble[-1];
  {
    signal_field(rate, length) >>> encoder() >>> modulator(0);
    data_field(rate, length, seed) >>> encoder() >>> modulator_for(rate);
  } >>> ofdm(edge);
  emit edge;
}

# The shortest records, of 5 bytes at 6 Mbit/s, give the most: 561 samples and the gap.
stream main(seed: i64 = 93, gap: i64 = 320): u8 -> cf32 bound (565 + gap) // 5, 561 + gap {
  require(1 <= seed <= 127, "the seed must be from 1 to 127, not {}", seed);
  require(gap >= 0, "the gap must not be negative");
  var is_within_record = false;
  repeat {
    let rate = i64(take);
    is_within_record = true;
    let header = i64(takes 3);
    let length = header[0] | header[1] << 8;
    require(any(megabits == rate), "802.11a has no rate of {} Mbit/s", rate);
    require(1 <= length <= longest_psdu, "a PSDU has 1 to 4095 bytes, not {}", length);
    frame(rate, length, seed);
    for i in 0..gap { emit 0; }
    is_within_record = false;
  } finally {
    require(not is_within_record, "the input ends within a record");
  }
}
