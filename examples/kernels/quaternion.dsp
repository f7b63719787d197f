# Composes two rigid motions, each a rotation by a unit quaternion (x, y, z, w) and a translation.
def cross(a, b) {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

def main(aq: f32[4], at: f32[3], bq: f32[4], bt: f32[3]) {
  let q = [aq[3] * bq[0] + aq[0] * bq[3] + aq[1] * bq[2] - aq[2] * bq[1],
           aq[3] * bq[1] + aq[1] * bq[3] + aq[2] * bq[0] - aq[0] * bq[2],
           aq[3] * bq[2] + aq[2] * bq[3] + aq[0] * bq[1] - aq[1] * bq[0],
           aq[3] * bq[3] - aq[0] * bq[0] - aq[1] * bq[1] - aq[2] * bq[2]];
  let once = 2 * cross(aq, bt);
  let twice = cross(aq, once);
  var t: f32[3];
  for i in 0..3 {
    t[i] = at[i] + bt[i] + aq[3] * once[i] + twice[i];
  }
  return q, t;
}
