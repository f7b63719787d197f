# Dials two keys, and recognises each from the two strongest bins of its spectrum.
def recognise(tone, fs) {
  var keypad = [[941, 1336], [697, 1209], [697, 1336], [697, 1477], [770, 1209],
                [770, 1336], [770, 1477], [852, 1209], [852, 1336], [852, 1477]];
  var re = fft1dreal(tone);
  var im = fft1dimg(tone);
  var magnitudes = sqrt(square(re) + square(im));
  var peaks = findDominantPeaks(fftfreq(len(tone), 1 / fs), magnitudes);
  print(peaks);
  return recoverDtmfDigit(peaks, keypad);
}

def main() {
  var fs = 8192;
  var duration = 1;
  print(recognise(generateDtmf(7, duration, fs), fs));
  print(recognise(generateDtmf(0, duration, fs), fs));
  # A chord is no key.
  print(recognise(generateVoiceSignature(440, 660, duration, fs), fs));
}
