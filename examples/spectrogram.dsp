# A spectrogram of speech in decibels, from 25 ms segments every 10 ms. The results are the
# frequencies in hertz, the times in seconds, and a level for each frequency and time.
#
#   dsp-opt run examples/spectrogram.dsp x=speech.wav -o hertz.npy -o seconds.npy -o levels.npy

def main(x: f32[], floor_db: f64 = -120, fs: f64 = 16000) {
  let size, hop = i64(0.025 * fs), i64(0.010 * fs);
  let hertz, seconds, power = spectrogram(x, fs, "hann", nperseg = size, noverlap = size - hop);
  # Digital silence would be minus infinity.
  return hertz, seconds, maximum(10 * log10(power), floor_db);
}
