# One step of a Kalman filter with four states and two measurements. The state `x` has the
# covariance `p`, moves by `f` with the noise `q`, and is seen as `z` through `h` with the noise `r`.
def main(x: f32[4], p: f32[4, 4], f: f32[4, 4], q: f32[4, 4], h: f32[2, 4], r: f32[2, 2],
         z: f32[2]) {
  let predicted = f @ x;
  let spread = f @ p @ transpose(f) + q;
  let cross = spread @ transpose(h);
  let s = h @ cross + r;
  let inverse = [[s[1, 1], -s[0, 1]], [-s[1, 0], s[0, 0]]]
                / (s[0, 0] * s[1, 1] - s[0, 1] * s[1, 0]);
  let gain = cross @ inverse;
  return predicted + gain @ (z - h @ predicted), spread - gain @ (h @ spread);
}
