# From 44.1 to 48 kHz.
def main(x: f32[]) {
  return resample_poly(x, 160, 147);
}
