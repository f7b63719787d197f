# Add an interfering tone to a signal, then design a low-pass filter that takes it out again.
# The taps are symmetric (symmetric-design), so pairs of samples share one (symmetric-fir).
#
#   dsp-opt run examples/lowpass_filtering.dsp x=speech.wav -o filtered.wav

def main(x: f32[], tone: f64 = 9000, level: f64 = 0.25, cutoff: f64 = 4000, taps: i64 = 101,
         fs: f64 = 48000) {
  let time = getRangeOfVector(0, len(x), 1 / fs);
  let noisy = x + gain(sin(2 * pi * tone * time), level);
  let h = lowPassFIRFilter(2 * pi * cutoff / fs, taps) * hamming(taps);
  return FIRFilterResponse(noisy, h);
}
