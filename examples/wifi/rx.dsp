# An 802.11a receiver, from IQ samples at 20 MS/s, of any scale, to frames.
#
#   dsp-opt run examples/wifi/rx.dsp in=capture.cs16 -o frames.u8
#   dsp-opt run examples/wifi/rx.dsp --entry pcap in=capture.cs16 -o frames.pcap
#
# A frame comes out as a record: its rate in Mbit/s, its length in two bytes with the low one first,
# 1 if its FCS is good or else 0, and the PSDU with the FCS. One that the next preamble cuts short
# is dropped, and so is one that lacks more than a few symbols when the input ends.

import "decode.dsp";
import "demodulate.dsp";
import "pcap.dsp";
import "synchronise.dsp";

stream front_end(): cf32 -> Piece {
  flushed() >>> synchronise() >>> demodulate();
}

stream records(): Frame -> u8 {
  repeat {
    let frame = take;
    emit u8(frame.header.rate);
    emits little_endian(frame.header.length, 2);
    emit u8(frame.is_good);
    emits frame.psdu[:frame.header.length];
  }
}

# No sample carries half a byte, and the next one may complete the longest frame.
stream main(): cf32 -> u8 bound 1 / 2, 4400 {
  front_end() >>> decode() >>> records();
}

# The same on two cores.
stream threaded(): cf32 -> u8 bound 1 / 2, 4400 {
  front_end() |>>>| decode() >>> records();
}

# A capture file for Wireshark.
stream pcap(): cf32 -> u8 bound 1 / 2, 4400 {
  front_end() >>> decode() >>> capture_file();
}
