# Sends ten bits, which is a block and a quarter, and checks their parity at the other end.
def main() {
  var message = "HELLO FROM SPACE";
  var input = getRangeOfVector(0, 10, 1);
  var bits = thresholdUp(cos(gain(input, 0.8)), -0.5, 0);
  var sent = space_modulate(bits);
  var received = space_demodulate(sent + sin(sent));
  print(received);
  print(space_err_correction(received));
  print(space_err_correction([1, 1, 1, 0, 0, 0, 0, 0, 1, 0]));
  # A channel that inverts must not be optimised away.
  print(space_demodulate(gain(sent, -1)));
}
