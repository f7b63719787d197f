# A small part of a filter's output.
def main(x: f32[]) {
  return fir(x, firwin(101, 0.2))[1000:2000];
}
