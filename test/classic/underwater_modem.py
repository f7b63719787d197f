# Detects a carrier after a filter of one tap with a window of five: the left length wins.
def main() {
  var pi = 3.14159265359;
  var fs = 1000;
  var input = getRangeOfVector(0, 40, 0.001);
  var carrier = gain(sin(gain(input, 2 * pi * 55)), 3);
  var received = carrier + gain(delay(carrier, 5), 0.5);
  var wc = 2 * pi * 1000 / 500;
  var taps = lowPassFIRFilter(wc, 1) * hamming(5);
  var filtered = FIRFilterResponse(received, taps);
  var threshold = 0.5;
  print(taps);
  print(len(filtered));
  print(thresholdUp(filtered, threshold, 0));
  print(threshold(filtered, threshold));
}
