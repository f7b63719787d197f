# The three LTE cases with the actors pinned that have a choice.
# Their schedules are the files lte_CASE.json.

import "../../../examples/graphs/lte.dsp";

graph fft_case(): cf32 -> cf32 {
  let front = ofdm();
  pin(front, "ofdm0");
  in >>> front >>> out;
}

# The last symbol decides, so the equaliser's core must keep up with the input, and cannot split too.
graph demodulation_case() {
  in samples: cf32;
  out headers: u8;
  out data: cf32;
  let front = ofdm();
  let equalizer = equalize(1);
  let parts = separate();
  let header = demodulate(2);
  pin(front, "ofdm0");
  pin(equalizer, "dsp0");
  pin(parts, "sme1");
  samples >>> front >>> equalizer >>> parts;
  parts.header >>> header >>> headers;
  parts.data >>> data;
}

# The header decides, and splitting it off on the equaliser's core saves it a transfer.
graph parametric_case(): cf32 -> u8 {
  let front = ofdm();
  let equalizer = equalize(1);
  let parts = separate();
  let header = demodulate(2);
  let control = parse();
  let payload = demodulate(control.bits);
  pin(front, "ofdm0");
  pin(equalizer, "dsp0");
  pin(parts, "dsp0");
  pin(control, "dsp4");
  in >>> front >>> equalizer >>> parts;
  parts.header >>> header >>> control;
  parts.data >>> payload >>> out;
}
