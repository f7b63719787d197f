# Decoding: from a frame's soft bits to its bytes, and whether they are right.

import "demodulate.dsp";
import "standard.dsp";

struct Frame {
  header: Header,
  is_good: bool,
  psdu: u8[longest_psdu], # as many as the header says
}

# Every seed gives the same sequence from some place on. As bytes its period is 127 too, and the
# low seven bits of a byte tell its place. The mask repeats it for the longest frame from any place.
let mask_period = packbits(tile(scrambling_sequence, 8), bitorder = "little");
let mask = tile(mask_period, 34);
let mask_place = argsort(mask_period & 127);

# The bytes after the SERVICE field. Its first seven bits were zeros, so they show the sequence.
def descramble(bytes, length) {
  let shown = i64(bytes[0] & 127);
  if shown == 0 { return bytes[2:2 + length]; } # the seed 0 is forbidden, but some radios use it
  let place = mask_place[shown - 1] + 2;
  return bytes[2:2 + length] xor mask[place:place + length];
}

# The CRC of any bytes that end in their own.
let crc_residue = 0x2144df1c;

# A frame that was interrupted has no last piece, and the next one overwrites it.
stream decode(): Piece -> Frame {
  var soft: i8[2 * data_bits(longest_psdu) + most_soft_bits];
  var psdu: u8[longest_psdu];
  repeat {
    let piece = take;
    soft[piece.offset:piece.offset + most_soft_bits] = piece.soft;
    if piece.is_last {
      let length = piece.header.length;
      psdu[:length] = descramble(viterbi(soft[:2 * data_bits(length)]), length);
      emit Frame(piece.header, length >= 4 and crc32(psdu[:length]) == crc_residue, psdu);
    }
  }
}
