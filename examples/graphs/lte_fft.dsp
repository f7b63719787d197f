# The carriers of each OFDM symbol. The two actors fuse, and so match one accelerator.
#
#   dsp-opt run lte_fft.dsp in=slots.cf32 -o carriers.cf32 --platform magali.json

import "lte.dsp";

graph main(): cf32 -> cf32 {
  let front = ofdm();
  in >>> front >>> out;
}
