# Receives on several antennas, with an FFT for each, and decodes every symbol after the pilots.
#
#   dsp-opt run mimo.dsp antennas=2 samples0=a.cf32 samples1=b.cf32 -o data.u8

import "lte.dsp";

graph main(antennas: i64 = 4, bits: i64 = 2) {
  in samples[antennas]: cf32;
  out data: u8;
  let combiner = equalize(antennas);
  for i in 0..antennas {
    samples[i] >>> ofdm() >>> combiner.x[i];
  }
  combiner >>> demodulate(bits) >>> data;
}
