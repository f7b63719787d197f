# Removes mains hum from an electrocardiogram and finds the heartbeats. The results are the clean
# signal, the sample of each beat, and the rate in beats per minute.
#
#   dsp-opt run examples/ecg.dsp x=ecg.npy fs=360 -o clean.npy -o beats.npy -o rate.txt

def main(x: f64[], mains: f64 = 60, fs: f64 = 360) {
  # Filtering both ways leaves the waves' shapes and times as they are.
  let b, a = iirnotch(mains, 30, fs = fs);
  let clean = filtfilt(b, a, x);

  # A beat is a burst of about 0.1 s between 5 and 20 Hz, where drift and the T wave are weak.
  let band = sosfiltfilt(butter(2, [5, 20], "bandpass", fs = fs, output = "sos"), clean);
  let width = i64(0.1 * fs);
  let strength = convolve(abs(band), ones(width) / width, "same");

  # A heart needs a quarter of a second before it can beat again.
  let beats = find_peaks(strength, height = mean(strength), distance = i64(0.25 * fs));
  require(len(beats) > 1, "found fewer than two heartbeats");
  return clean, beats, 60 * fs / median(diff(beats));
}
