# Decodes the header of each slot, and passes on the equalised carriers of its data.
#
#   dsp-opt run lte_demodulation.dsp samples=slots.cf32 -o headers.u8 -o data.cf32

import "lte.dsp";

graph main() {
  in samples: cf32;
  out headers: u8;
  out data: cf32;
  let front = ofdm();
  let parts = separate();
  let header = demodulate(2);
  samples >>> front >>> equalize(1) >>> parts;
  parts.header >>> header >>> headers;
  parts.data >>> data;
}
