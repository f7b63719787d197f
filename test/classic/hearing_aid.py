# Amplifies what an adaptive filter recovers, then smooths it and removes its offset.
def main() {
  var pi = 3.14159265359;
  var fs = 8000;
  var step = 1 / fs;
  var input = getRangeOfVector(0, 100, 0.000125);
  var clean = sin(gain(input, 2 * pi * 500));
  var noisy = clean + gain(sin(gain(input, 2 * pi * 3000)), 0.5);
  var loud = gain(lmsFilterResponse(noisy, clean, 0.01, 32), 123);
  print(getElemAtIndx(loud, [3]));
  print(getElemAtIndx(loud, [99]));
  var smooth = lowPassFilter(loud, 0.4);
  var final = filter([1], [1, -0.95], highPassFilter(smooth));
  print(downsampling(final, 10));
}
