# Every bin of the transform of a real signal.
def main(x: f32[]) {
  return abs(fft(x));
}
