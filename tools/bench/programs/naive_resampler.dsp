# A change of rate by 3 / 4 as the textbook draws it: most products are of zeros, or are discarded.
def main(x: f32[]) {
  return downsample(fir(upsample(x, 3), 3 * firwin(81, 0.25)), 4);
}
