# What loops on bits become.
# DEFINE: %{tabulate} = %mlir-opt \
# DEFINE:   --pass-pipeline='builtin.module(stream-unfold,dsp-expand,stream-tabulate,cse)'
# RUN: dsp-opt %s --entry crc | %{tabulate} | FileCheck %s --check-prefix=CRC
# RUN: dsp-opt %s --entry scramble | %{tabulate} | FileCheck %s --check-prefix=BITS
# RUN: dsp-opt %s --entry bytes | %{tabulate} | FileCheck %s --check-prefix=BYTES
# RUN: dsp-opt %s --entry bytes --disable=coalesce | %{tabulate} \
# RUN:   | FileCheck %s --check-prefix=BYTES
# RUN: dsp-opt %s --entry counter | %{tabulate} | FileCheck %s --check-prefix=COUNTER

# Eight bytes at a time, and then T[(crc xor byte) & 255] xor (crc >> 8).
# CRC: dsp.pack 8 of
# CRC-COUNT-8: tensor.extract {{.*}} : tensor<256xi32>
# CRC: scf.for
# CRC: arith.shrui
# CRC: arith.xori
# CRC: arith.andi
# CRC: tensor.extract {{.*}} : tensor<256xi32>
# CRC-NOT: tensor.extract
# CRC: return
def crc(x: u8[]) {
  var r = u32(0xffffffff);
  for i in 0..len(x) {
    r = r xor u32(x[i]);
    for k in 0..8 { if r & 1 == 1 { r = (r >> 1) xor 0xedb88320; } else { r = r >> 1; } }
  }
  return ~r;
}

# The state is carried as a word, and the input, which only passes through, is no part of the key.
# BITS: scf.for {{.*}} -> (i64, tensor<?xi1>)
# BITS: dsp.pack 64 of
# BITS: dsp.pack 8 of {{.*}} : tensor<?xi1>
# BITS: tensor.extract {{.*}} : tensor<128xi8>
# BITS: dsp.unpack 8 of {{.*}} : tensor<?xi1>
def scramble(x: bit[], seed: bit[7]) {
  var s = seed;
  var y = x;
  for i in 0..len(x) {
    let t = s[3] xor s[0];
    s[0:6] = s[1:7];
    s[6] = t;
    y[i] = x[i] xor t;
  }
  return y;
}

stream scrambler(): bit -> bit {
  var s: bit[7] = [1, 0, 1, 1, 1, 0, 1];
  repeat { let t = s[3] xor s[0]; s[0:6] = s[1:7]; s[6] = t; emit take xor t; }
}

# BYTES: scf.while {{.*}} : (i64) -> i64
# BYTES-NOT: tensor<7xi1>
# BYTES: tensor.extract {{.*}} : tensor<128xi{{8|64}}>
# BYTES-NOT: tensor<7xi1>
stream bytes(): u8 -> u8 { unpack() >>> scrambler() >>> pack(); }

# Of the counter's 64 bits, three join the eight of the input.
# COUNTER: tensor.extract {{.*}} : tensor<2048xi8>
def counter(x: bit[]) {
  var c = 0;
  for i in 0..len(x) {
    if x[i] == 1 { if c == 6 { c = 0; } else { c += 1; } }
  }
  return c;
}
