# Appends Ethernet's check to each frame of 1500 bytes, a bit at a time.
stream append_crc(count): bit -> bit {
  repeat {
    var register = u32(0xffffffff);
    for i in 0..count {
      let x = take;
      let feedback = (register xor u32(x)) & 1;
      register = register >> 1 xor feedback * 0xedb88320;
      emit x;
    }
    for i in 0..32 { emit bit(~register >> u32(i) & 1); }
  }
}

stream main(): u8 -> u8 {
  unpack() >>> append_crc(8 * 1500) >>> pack();
}
