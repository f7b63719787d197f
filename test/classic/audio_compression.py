# Drops the weak bins of a spectrum, quantises the rest, and codes the runs.
def main() {
  var input = getRangeOfVector(0, 10, 1);
  var levels = 16;
  var min = 0;
  var max = 8;
  var threshold = 6;
  var re = threshold(fft1dreal(input), threshold);
  var im = threshold(fft1dimg(input), threshold);
  print(runLenEncoding(quantization(re + 0.25, levels, max, min)));
  print(runLenEncoding(quantization(im, levels, max, min)));
  print(ifft1d(re, im));
  print(dct(input));
}
