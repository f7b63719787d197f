# A recursive low-pass in second-order sections. The cutoff is a fraction of the Nyquist frequency.
def main(x: f32[], order: i64 = 8, cutoff: f64 = 0.2) {
  return sosfilt(butter(order, cutoff, output = "sos"), x);
}
