# Ten lines with the costliest of the usual designs in them.
def main(x: f32[], edge: f64 = 4000, ripple: f64 = 0.5, stop: f64 = 80, volume: f64 = 0.8,
         fs: f64 = 48000) {
  let sections = ellip(8, ripple, stop, edge, output = "sos", fs = fs);
  let centred = x - mean(x);
  let filtered = sosfilt(sections, centred);
  let peak = max(abs(filtered));
  let normalised = filtered / maximum(peak, 1e-6);
  return volume * normalised;
}
