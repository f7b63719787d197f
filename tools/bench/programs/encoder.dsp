# The convolutional code of 802.11, a bit at a time. The newest of the six bits before is the first.
stream encode(): bit -> bit {
  var s: bit[6];
  repeat {
    let x = take;
    emit x xor s[1] xor s[2] xor s[4] xor s[5];
    emit x xor s[0] xor s[1] xor s[2] xor s[5];
    s[1:] = s[:-1];
    s[0] = x;
  }
}

stream main(): u8 -> u8 {
  unpack() >>> encode() >>> pack();
}
