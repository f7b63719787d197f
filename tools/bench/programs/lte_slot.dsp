# A slot for the LTE receivers, with its data in 64-QAM.

import "../../../examples/graphs/lte.dsp";

def encode(bytes, bits) {
  let data = i32(unpackbits(concatenate((bytes, u8([0]))), bitorder = "little"));
  let taps = i32([[1, 0, 1, 1, 0, 1, 1], [1, 1, 1, 1, 0, 0, 1]]);
  let coded = stack((fir(data, taps[0]), fir(data, taps[1])), 1);
  let sent = bit(puncture(ravel(coded), puncturing) & 1) xor scrambling(carriers * bits);
  return qam_map(ravel(transpose(reshape(sent, (carriers // columns * bits, columns)))), bits);
}

def symbol(values) {
  var spectrum: cf32[points];
  spectrum[points - carriers // 2:] = values[:carriers // 2];
  spectrum[1:1 + carriers // 2] = values[carriers // 2:];
  let wave = ifft(spectrum, norm = "ortho");
  return concatenate((wave[points - prefix:], wave));
}

def main() {
  let header = symbol(encode(full(99, 6, u8), 2));
  let data = symbol(encode(u8(arange(299) * 7), 6));
  return concatenate((symbol(pilots), header, tile(data, 4)));
}
