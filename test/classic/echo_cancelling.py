# Learns the echo path of a room, and takes the echo out of the microphone's signal.
def main() {
  var pi = 3.14159265359;
  var fs = 8000;
  var input = getRangeOfVector(0, 2000, 0.000125);
  var far_end = sin(gain(square(input), 2 * pi * 7000));
  var microphone = gain(delay(far_end, 2), 0.6) + gain(delay(far_end, 5.9), -0.3);
  var mu = 0.05;
  var taps = 8;
  var echo = lmsFilterResponse(far_end, microphone, mu, taps);
  var residual = sub(microphone, echo);
  print(sum(square(residual)) / sum(square(microphone)));
  print(getElemAtIndx(normalize(echo), [1500]));
  var weights = lmsFilter(far_end, microphone, mu, taps, 3);
  print(getElemAtIndx(weights, 2));
  print(getElemAtIndx(weights, 5));
}
