# Make speech sound as over a telephone.
import "band.dsp";

def main(x: f32[], gain_db: f64 = 0, fs: f64 = 8000) {
  return sosfilt(telephone_band(fs), x) * 10^(gain_db / 20);
}
