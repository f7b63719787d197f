# An adaptive filter alone.
def main(x: f32[], desired: f32[], mu: f64, taps: i64) {
  return lms(x, desired, mu, taps);
}
