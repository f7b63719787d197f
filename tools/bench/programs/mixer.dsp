# A signal times a steady tone.
def main(x: f32[], tone: f64 = 1234.5, fs: f64 = 48000) {
  return x * cos(2 * pi * tone / fs * arange(len(x)));
}
