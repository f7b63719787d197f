# One filter. The benchmark fixes the taps when it builds this.
def main(x: f32[], h: f32[]) {
  return fir(x, h);
}
