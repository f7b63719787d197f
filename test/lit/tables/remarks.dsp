# What is said of tables.
# RUN: dsp-opt %s --emit=mlir-affine --explain --disable=vectorize 2>&1 >/dev/null \
# RUN:   | FileCheck %s --implicit-check-not='[lookup-table' --implicit-check-not=warning:

def forbidden(x) {
  var r = u8(0);
  # CHECK: :[[#@LINE+1]]:{{[0-9]+}}: remark: [lookup-table missed] this loop has no table: @no_table forbids it
  @no_table for i in 0..len(x) {
    for k in 0..8 { r = (r << 1) xor (7 * ((r >> 7) xor (x[i] >> k & 1))); }
  }
  return r;
}

def hash(x) {
  var h = u32(1);
  for i in 0..len(x) {
    # CHECK: :[[#@LINE+1]]:5: remark: [lookup-table missed] this loop has no table: it is not linear, and needs more than 16 key bits
    for k in 0..4 { h = (h xor u32(x[i])) * 16777619; h = (h xor (h >> 7)) * 16777619; h = (h xor (h >> 9)) * 16777619; h = (h xor (h >> 3)) * 16777619; }
  }
  return h;
}

def impossible(x) {
  var h = u64(1);
  # CHECK: :[[#@LINE+1]]:{{[0-9]+}}: warning: @table has no effect here: it is not linear, and needs more than 18 key bits
  @table for i in 0..len(x) { h = (h * h + u64(x[i])) * 1099511628211; }
  return h;
}

def floats(x) {
  var y = f32(x);
  for i in 1..len(y) { y[i] += 0.5 * y[i - 1]; }
  return y;
}

def forced(x) {
  var y = x;
  # CHECK: :[[#@LINE+1]]:{{[0-9]+}}: remark: [lookup-table] the operations in this loop became a table with 8 key bits and 256 bytes
  @table for i in 0..len(x) { y[i] = x[i] * x[i] + 3; }
  return y;
}

def on_vectors(x) {
  var y = x;
  for i in 0..len(x) { y[i] = (x[i] * x[i] + 5) xor (x[i] >> 3); }
  return y;
}

def main(x: u8[]) {
  return forbidden(x), hash(x), impossible(x), floats(x), forced(x), on_vectors(x);
}
