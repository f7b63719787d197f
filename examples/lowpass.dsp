# Remove hiss above the cutoff. A first program: firwin is scipy's, and fs comes from the file.
#
#   dsp-opt run examples/lowpass.dsp x=speech.wav cutoff=2000 -o filtered.wav

def main(x: f32[], cutoff: f64 = 3000, fs: f64 = 48000) {
  let h = firwin(101, cutoff, fs = fs);
  return fir(x, h);
}
