# Sends text as 4-QAM symbols through a channel that distorts them, and slices them back to bits.
def slice(received) {
  return sub(gain(thresholdUp(received, 0, 0), 2), 1);
}

def main() {
  var bits = "QAM!";
  var re = qam_modulate_real(bits);
  var im = qam_modulate_imagine(bits);
  var noise = gain(sin(getRangeOfVector(1, 100, 2.4)), 0.4);
  var decoded = qam_demodulate(slice(re + noise), slice(im + reverseInput(noise)));
  print(decoded);
  print(sum(abs(sub(decoded, bits))));
  # Unsliced, no part is exactly -1.
  print(sum(qam_demodulate(re + noise, im + noise)));
}
