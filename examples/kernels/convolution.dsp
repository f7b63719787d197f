# The full two-dimensional convolution of an image with a filter.
def convolution(x, h) {
  let rows, columns = x.shape;
  let height, width = h.shape;
  var y: f32[rows + height - 1, columns + width - 1];
  for i in 0..rows + height - 1 {
    for j in 0..columns + width - 1 {
      for u in 0..height {
        for v in 0..width {
          if i - u >= 0 and i - u < rows and j - v >= 0 and j - v < columns {
            y[i, j] += x[i - u, j - v] * h[u, v];
          }
        }
      }
    }
  }
  return y;
}

def convolution_3x3_2x2(x: f32[3, 3], h: f32[2, 2]) { return convolution(x, h); }
def convolution_10x10_2x2(x: f32[10, 10], h: f32[2, 2]) { return convolution(x, h); }
def convolution_16x16_2x2(x: f32[16, 16], h: f32[2, 2]) { return convolution(x, h); }
def convolution_3x3_3x3(x: f32[3, 3], h: f32[3, 3]) { return convolution(x, h); }
def convolution_3x5_3x3(x: f32[3, 5], h: f32[3, 3]) { return convolution(x, h); }
def convolution_4x4_3x3(x: f32[4, 4], h: f32[3, 3]) { return convolution(x, h); }
def convolution_8x8_3x3(x: f32[8, 8], h: f32[3, 3]) { return convolution(x, h); }
def convolution_10x10_3x3(x: f32[10, 10], h: f32[3, 3]) { return convolution(x, h); }
def convolution_16x16_3x3(x: f32[16, 16], h: f32[3, 3]) { return convolution(x, h); }
def convolution_10x10_4x4(x: f32[10, 10], h: f32[4, 4]) { return convolution(x, h); }
def convolution_16x16_4x4(x: f32[16, 16], h: f32[4, 4]) { return convolution(x, h); }
