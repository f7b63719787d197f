# Up by six and down by three, which is up by two.
def main(x: f32[]) {
  return downsample(upsample(x, 6), 3);
}
