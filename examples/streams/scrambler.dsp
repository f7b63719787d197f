# The 802.11 scrambler, written a bit at a time (Listing 1 of the paper on Ziria's compiler kzc).
# The three stages fuse (stream-fusion), and a byte's eight steps become a table (lookup-table).
#
#   dsp-opt run examples/streams/scrambler.dsp in=message.u8 -o scrambled.u8 --explain

# Adds the sequence of x^7 + x^4 + 1, so a second pass undoes the first.
stream scrambler(seed: bit[7]): bit -> bit {
  var state = seed;
  repeat {
    let x = take;
    let t = state[3] xor state[0];
    state[0:6] = state[1:7];
    state[6] = t;
    emit x xor t;
  }
}

stream main(): u8 -> u8 {
  unpack() >>> scrambler([1, 0, 1, 1, 1, 0, 1]) >>> pack();
}
