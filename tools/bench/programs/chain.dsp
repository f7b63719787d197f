# Cheap stages in a row, which would spend their time on moving whole signals between them.
def main(x: f32[]) {
  let band = fir(x, firwin(15, [0.1, 0.4], pass_zero = false));
  let envelope = lfilter([0.1], [1, -0.9], abs(band));
  return fir(envelope * envelope, firwin(15, 0.1));
}
