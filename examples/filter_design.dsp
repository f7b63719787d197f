# Design a low-pass filter by the window method. The number of taps must be odd.
# Both factors are symmetric, so only half of the taps are computed (symmetric-design).
#
#   dsp-opt run examples/filter_design.dsp taps=31 cutoff=4000

def main(taps: i64 = 101, cutoff: f64 = 3000, fs: f64 = 48000) {
  let ideal = lowPassFIRFilter(2 * pi * cutoff / fs, taps);
  return ideal * hamming(taps);
}
