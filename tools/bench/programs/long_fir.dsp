# A filter that is long enough for convolution by transforms.
def main(x: f32[]) {
  return fir(x, firwin(1023, 0.2));
}
