# Demodulation: reads each frame's header, and turns its symbols into soft bits at the rate that the
# header names.

import "equalise.dsp";
import "standard.dsp";

# The weakest soft bit of a clean point on a carrier of average power.
let soft_unit = 8;

# In a symbol, with those that puncturing took out.
let most_soft_bits = 8 * megabits[-1];

struct Header {
  time: i64,   # in samples
  rate: i64,   # in Mbit/s, or 0 if the header is false
  length: i64, # in bytes
}

# The SERVICE field, a PSDU of `length` bytes and the tail.
def data_bits(length) { return 16 + 8 * length + 6; }

# One symbol's part of a frame's soft bits, in the order in which they left the encoder.
struct Piece {
  header: Header,
  offset: i64,
  is_last: bool,
  soft: i8[most_soft_bits], # as many as the rate has
}

# The soft bits of a symbol at the rate in `row` of the table. One gather picks the data carriers,
# deinterleaves and depunctures.
def soft_bits(points, weights, row) {
  let bits = carrier_bits[row];
  let planes = qam_demap(points, bits, weights, axis = 0);
  var soft: i8[64 * bits + 1]; # the last stays 0, for the bits that were not sent
  soft[:-1] = ravel(i8(planes));
  let sent = interleaving(bits);
  let places = 64 * (sent % bits) + data_carriers[sent // bits] % 64;
  return soft[depuncture(places, puncturing(row), fill = 64 * bits)];
}

stream signal_field(time, weights): Points -> Piece returns Header {
  let symbol = take;
  let bytes = i64(viterbi(soft_bits(symbol.values, weights, 0)));
  let field = bytes[0] | bytes[1] << 8 | bytes[2] << 16;
  let rate = sum(where(rate_codes == field & 15, megabits, 0));
  let length = field >> 5 & 4095;
  let is_even = sum(field >> arange(18) & 1) % 2 == 0;
  return Header(time, where(is_even and length > 0 and not symbol.interrupted, rate, 0), length);
}

stream data_field(header: Header, weights, row): Points -> Piece {
  var piece = Piece(header, 0, false, zeros(most_soft_bits, i8));
  while not piece.is_last {
    let symbol = take;
    if symbol.interrupted { break; }
    let soft = soft_bits(symbol.values, weights, row);
    piece.soft[:len(soft)] = soft;
    piece.is_last = piece.offset + len(soft) >= 2 * data_bits(header.length);
    emit piece;
    piece.offset += len(soft);
  }
}

# Each rate has a pipeline of its own, with constant tables. A false header selects none.
stream frame(time, channel: Channel): Points -> Piece {
  let weights = channel.quality * (soft_unit * 52 / sum(channel.quality));
  let header = signal_field(time, weights);
  if header.rate == 6 { data_field(header, weights, 0); }
  else if header.rate == 9 { data_field(header, weights, 1); }
  else if header.rate == 12 { data_field(header, weights, 2); }
  else if header.rate == 18 { data_field(header, weights, 3); }
  else if header.rate == 24 { data_field(header, weights, 4); }
  else if header.rate == 36 { data_field(header, weights, 5); }
  else if header.rate == 48 { data_field(header, weights, 6); }
  else if header.rate == 54 { data_field(header, weights, 7); }
}

# Symbols that belong to no frame are passed over, up to the next pair of training symbols.
stream demodulate(): Symbol -> Piece {
  repeat {
    let first = take;
    if first.kind != training { continue; }
    let channel = estimate_channel(first, take);
    equalise(channel) >>> frame(first.time, channel);
  }
}
