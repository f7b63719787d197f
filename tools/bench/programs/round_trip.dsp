# A transform and its inverse.
def main(x: f32[]) {
  return irfft(rfft(x), len(x));
}
