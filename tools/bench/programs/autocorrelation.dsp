# The autocorrelation itself is the result, so no later theorem can do away with it.
def main(x: f32[]) {
  return convolve(x, reverse(x));
}
