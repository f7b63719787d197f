# Decodes the data of each slot, in the modulation that its header names: QPSK, 16-QAM or 64-QAM.
#
#   dsp-opt run lte_parametric.dsp in=slots.cf32 -o data.u8 --platform magali.json

import "lte.dsp";

graph main(): cf32 -> u8 {
  let front = ofdm();
  let parts = separate();
  let header = demodulate(2);
  let control = parse();
  let payload = demodulate(control.bits);
  in >>> front >>> equalize(1) >>> parts;
  parts.header >>> header >>> control;
  parts.data >>> payload >>> out;
}
