# A power spectrum with scipy's defaults: Hann-windowed segments, less their means, overlap by half.
def main(x: f32[], segment: i64) {
  return welch(x, nperseg = segment).1;
}
