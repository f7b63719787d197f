# A small transform coder: drop the faint bins, quantise the rest, and encode the runs.
# The real and the imaginary part come from one transform (dft-fusion) of real input (dft-symmetry).
#
#   dsp-opt run examples/audio_compression.dsp x=speech.wav -o real.npy -o imaginary.npy

# The first half of the result holds the runs' values and the second their lengths, padded with 0.
def encode(bins, faint, levels, limit) {
  let audible = threshold(bins, faint);
  return runLenEncoding(quantization(audible, levels, limit, -limit));
}

def main(x: f32[], faint: f64 = 2, levels: i64 = 1024, limit: f64 = 512) {
  let re = fft1dreal(x);
  let im = fft1dimg(x);
  return encode(re, faint, levels, limit), encode(im, faint, levels, limit);
}
