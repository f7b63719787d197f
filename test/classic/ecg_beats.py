# Finds the heart rate of a train of pulses under mains hum. The upper cutoff is above π.
def main() {
  var pi = 3.14159265359;
  var fs = 250;
  var input = getRangeOfVector(0, 2500, 0.004);
  var beats = sin(gain(input, pi * 1.2)) ^ 40;
  var hum = gain(sin(gain(input, 2 * pi * 60)), 0.2);
  var N = 51;
  var narrow = lowPassFIRFilter(2 * pi * 20 / fs, N) * hamming(N);
  var wide = lowPassFIRFilter(2 * pi * 230 / fs, N) * hamming(N);
  print(getElemAtIndx(sub(wide, narrow), 25));

  var clean = FIRFilterResponse(beats + hum, narrow);
  var max = max(clean);
  var peaks = find_peaks(clean, 0.5 * max, 100);
  var count = getSingleElemAtIndx(peaks, sub(len(peaks), [1]));
  var intervals = diff(peaks, count);
  var rate = 60 * fs / mean(intervals, sub(count, 1));
  print(peaks);
  print(rate);
}
