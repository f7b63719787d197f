# A complex matrix times a vector, as in a beamformer with four antennas.
def main(a: cf32[4, 4], x: cf32[4]) {
  var y: cf32[4];
  for i in 0..4 {
    for k in 0..4 {
      y[i] += a[i, k] * x[k];
    }
  }
  return y;
}
