# Two stages of equal work, with a thread boundary between them.
def shape(x: f32[]) {
  return tanh(sosfilt(butter(32, 0.4, output = "sos"), x));
}

stream main(): f32 -> f32 {
  shape() |>>>| shape();
}
