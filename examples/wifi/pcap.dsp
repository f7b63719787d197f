# Frames as a capture file: the pcap format, with a radiotap header before each frame.

import "decode.dsp";

def little_endian(value, bytes) { return u8(value >> 8 * arange(bytes)); }

let samples_per_microsecond = 20;
let radiotap_length = 10;

# Flags of radiotap.
let has_fcs = 0x10;
let bad_fcs = 0x40;

# Times count from the first sample.
stream capture_file(): Frame -> u8 {
  emits little_endian(0xa1b2c3d4, 4); # times are in microseconds
  emits little_endian(2, 2);          # version 2.4
  emits little_endian(4, 2);
  emits little_endian(0, 8);
  emits little_endian(65535, 4);      # no packet is longer
  emits little_endian(127, 4);        # 802.11 with radiotap
  repeat {
    let frame = take;
    let microseconds = maximum(frame.header.time, 0) // samples_per_microsecond;
    let size = little_endian(radiotap_length + frame.header.length, 4);
    emits little_endian(microseconds // 1000000, 4);
    emits little_endian(microseconds % 1000000, 4);
    emits size; # as stored
    emits size; # as received

    emits little_endian(0, 2); # radiotap's version
    emits little_endian(radiotap_length, 2);
    emits little_endian(0b110, 4); # flags and a rate follow
    emit u8(where(frame.is_good, has_fcs, has_fcs | bad_fcs));
    emit u8(2 * frame.header.rate);
    emits frame.psdu[:frame.header.length];
  }
}
