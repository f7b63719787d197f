# Stages of streams.

def _bit_place(i, bitorder) {
  require(bitorder == "little" or bitorder == "big", "'bitorder' must be \"little\" or \"big\"");
  if bitorder == "big" {
    return 7 - i;
  }
  return i;
}

# The eight bits of each byte, from the lowest on, or from the highest if `bitorder` is "big".
stream unpack(bitorder = "little"): u8 -> bit {
  repeat {
    let byte = take;
    for i in 0..8 {
      emit bit((byte >> _bit_place(i, bitorder)) & 1);
    }
  }
}

# A byte of each eight bits, as `unpack` would give them. Fewer at the end are dropped.
stream pack(bitorder = "little"): bit -> u8 {
  repeat {
    var byte = u8(0);
    for i in 0..8 {
      byte = byte | (u8(take) << _bit_place(i, bitorder));
    }
    emit byte;
  }
}
