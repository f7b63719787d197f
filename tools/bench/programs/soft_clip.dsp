# An elementwise chain, which needs no temporary signal.
def main(x: f32[]) {
  let driven = 4 * x + 0.1;
  return 0.8 * driven / (1 + abs(driven));
}
