# The QR decomposition of a square matrix, by Householder reflections.
def qr(a) {
  let n = len(a);
  var r = a;
  var q: f32[n, n];
  for i in 0..n { q[i, i] = 1; }
  for k in 0..n - 1 {
    # I - 2 v v' / v'v reflects column k, from the diagonal down, onto the diagonal.
    var v: f32[n];
    var squares: f32 = 0;
    for i in k..n {
      v[i] = r[i, k];
      squares += v[i] * v[i];
    }
    var length = sqrt(squares);
    if v[k] < 0 { length = -length; }
    let scale = 1 / (squares + length * v[k]);
    v[k] += length;

    r[k, k] = -length;
    for i in k + 1..n { r[i, k] = 0; }
    for j in k + 1..n {
      var along: f32 = 0;
      for i in k..n { along += v[i] * r[i, j]; }
      for i in k..n { r[i, j] -= scale * along * v[i]; }
    }
    for j in 0..n {
      var along: f32 = 0;
      for i in k..n { along += q[j, i] * v[i]; }
      for i in k..n { q[j, i] -= scale * along * v[i]; }
    }
  }
  return q, r;
}

def qr_3x3(a: f32[3, 3]) { return qr(a); }
def qr_4x4(a: f32[4, 4]) { return qr(a); }
