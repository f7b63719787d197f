# Steers four antennas, from a table of 180 weights, and keeps the strong part of a band.
def main() {
  var pi = 3.14159265359;
  var fs = 8000;
  var antennas = 4;
  var input = getRangeOfVector(0, 400, 0.000125);
  var weights = getRangeOfVector(-90, 180, 1);
  var beam = beam_form(antennas, 312.5, input, weights);
  var power = abs(beam) ^ 2;
  var N = 21;
  var low = lowPassFIRFilter(2 * pi * 1000 / fs, N) * hamming(N);
  var high = highPassFIRFilter(2 * pi * 7500 / fs, N) * hamming(N);
  var band = FIRFilterResponse(power, sub(low, high));
  print(getElemAtIndx(beam, 10));
  print(thresholdUp(downsampling(band, 20), 40000, 1));
}
