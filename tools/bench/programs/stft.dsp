# Hann-windowed segments that overlap by half, and the transform of each.
def main(x: f32[]) {
  return stft(x, nperseg = 1024).2;
}
