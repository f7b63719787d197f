# The energy of a signal, written as a sum over its spectrum.
# That equals the sum of the squared samples, so no transform is computed (parseval).
#
#   dsp-opt run examples/energy.dsp x=speech.wav

def main(x: f32[]) {
  let power = square(fft1dreal(x)) + square(fft1dimg(x));
  return sum(power) / len(x);
}
