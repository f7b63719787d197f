# Scores a voice against three known ones. The setters change `scores` in place, and give 0.
def main() {
  var fs = 1000;
  var first = generateVoiceSignature(100, 200, 0.25, fs);
  var second = generateVoiceSignature(150, 250, 0.25, fs);
  var third = generateVoiceSignature(120, 180, 0.25, fs);
  var unknown = generateVoiceSignature(151, 249, 0.25, fs);
  var scores = [0, 0, 0];
  var stored1 = setSingleElemAtIndx(scores, 0, max(correlate(first, unknown)));
  var stored2 = setSingleElemAtIndx(scores, [1], max(correlate(second, unknown)));
  print(scores);
  var stored3 = setElemAtIndx(scores, 2, max(correlate(third, unknown)));
  var best = argmax(scores, 0);
  print(best);
  print(stored1);
  print(stored2);
  print(getSingleElemAtIndx(scores, best));
  print(stored3);
  print(scores);
}
