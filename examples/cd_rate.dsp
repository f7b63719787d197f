# From 48 kHz to the 44.1 kHz of a CD. Each channel is converted, and the file gets the new rate.
#
#   dsp-opt run examples/cd_rate.dsp x=studio.wav -o cd.wav

def main(x: f32[], fs: f64 = 48000) {
  require(fs == 48000, "the recording must be at 48000 Hz, not {}", fs);
  # The ratio is reduced to 147 / 160. This window keeps images about 90 dB down.
  return resample_poly(x, 44100, 48000, window = ("kaiser", 9));
}
