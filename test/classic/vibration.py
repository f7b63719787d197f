# Measures a shaft's vibration: its energy in time and in frequency, its pitch and its crossings.
def main() {
  var pi = 3.14159265359;
  var input = getRangeOfVector(0.0003, 250, 0.001);
  var shaft = gain(sin(gain(input, 2 * pi * 48)), 0.9);
  var knocks = gain(upsampling(getRangeOfVector(1, 10, 0), 25), 5);
  var measured = shaft + knocks;
  var length = len(measured);
  var spectrum = square(fft1dreal(measured)) + square(fft1dimg(measured));
  var sum = sum(spectrum);
  print(sum / length);
  print(sum / 7);
  print(sum(square(measured)));

  var cleaned = slidingWindowAvg(medianFilter(measured));
  print(zeroCrossCount(cleaned));
  var magnitudes = fftCombine(fftReal(cleaned), fftImag(cleaned));
  var positive = thresholdUp(fftfreq(246, 0.001), 0, 0);
  print(argmax(magnitudes * positive, 0));
  print(max(sub(gain(magnitudes, -1), 1)));
}
