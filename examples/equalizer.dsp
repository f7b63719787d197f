# A three-band equaliser, with gains in decibels and band edges in hertz.
# The three filters become one (filter-merge), whose taps are symmetric (symmetric-fir).
#
#   dsp-opt run examples/equalizer.dsp x=speech.wav treble=-12 -o equalized.wav

def band(x, h, decibels) {
  return gain(FIRFilterResponse(x, h), 10^(decibels / 20));
}

def main(x: f32[], bass: f64 = 3, middle: f64 = 0, treble: f64 = -9,
         low_edge: f64 = 800, high_edge: f64 = 4000, taps: i64 = 101, fs: f64 = 48000) {
  let low = lowPassFIRFilter(2 * pi * low_edge / fs, taps);
  let mid = lowPassFIRFilter(2 * pi * high_edge / fs, taps) - low;
  let high = highPassFIRFilter(2 * pi * high_edge / fs, taps);
  let window = hamming(taps);
  return band(x, low * window, bass) + band(x, mid * window, middle)
       + band(x, high * window, treble);
}
