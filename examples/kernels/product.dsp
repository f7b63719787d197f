# Products of small matrices.
def product(a, b) {
  let rows, inner = a.shape;
  let columns = b.shape.1;
  var c: f32[rows, columns];
  for i in 0..rows {
    for j in 0..columns {
      for k in 0..inner {
        c[i, j] += a[i, k] * b[k, j];
      }
    }
  }
  return c;
}

def product_2x2_2x2(a: f32[2, 2], b: f32[2, 2]) { return product(a, b); }
def product_2x3_3x3(a: f32[2, 3], b: f32[3, 3]) { return product(a, b); }
def product_3x3_3x3(a: f32[3, 3], b: f32[3, 3]) { return product(a, b); }
def product_4x4_4x4(a: f32[4, 4], b: f32[4, 4]) { return product(a, b); }
def product_8x8_8x8(a: f32[8, 8], b: f32[8, 8]) { return product(a, b); }
def product_10x10_10x10(a: f32[10, 10], b: f32[10, 10]) { return product(a, b); }
def product_16x16_16x16(a: f32[16, 16], b: f32[16, 16]) { return product(a, b); }
