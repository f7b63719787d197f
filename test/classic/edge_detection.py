# Finds the edges of a small image with the two Sobel kernels, and splits its pixels into fields.
def main() {
  var image<4, 5> = [10, 10, 10, 90, 90, 10, 10, 90, 90, 90,
                     10, 90, 90, 90, 37, 90, 90, 90, 37, 37];
  var smooth<3, 1> = [1, 2, 1];
  var sobel = matmul(smooth, [[-1, 0, 1]]);
  var across = conv2d(image, sobel, [[0.5]]);
  var down = conv2d(image, transpose(sobel), 0);
  print(sqrt(across * across + down * down));
  var row = [10, 90, 37, 255];
  print(bitwiseand(shiftRight(row, [4, 4, 4, 4]), [7, 7, 7, 7]));
  print(padding(modulo(row, [16, 16, 16, 16]), -1, 2));
}
