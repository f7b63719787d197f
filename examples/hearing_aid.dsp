# Adapt a filter that turns the microphone's signal x into the desired one, and amplify its output.
# The gain moves into the filter's loop (lms-gain). The two signals must be equally long.
#
#   dsp-opt run examples/hearing_aid.dsp x=noisy.wav desired=clean.wav -o aided.wav

def main(x: f32[], desired: f32[], mu: f64 = 0.01, taps: i64 = 32, volume: f64 = 2) {
  let cleaned = lmsFilterResponse(x, desired, mu, taps);
  return gain(cleaned, volume);
}
