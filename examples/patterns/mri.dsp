# Two steps in the reconstruction of an MRI image from samples of k-space that lie on no grid.

def phi_magnitude(re: f32[256], im: f32[256]) { return map(|p| p.0^2 + p.1^2, zip(re, im)); }

def add_wave(sum, phase, weight) {
  return sum.0 + weight * cos(2 * pi * phase), sum.1 + weight * sin(2 * pi * phase);
}

# The real and the imaginary parts of Q at each position. A row of `samples` holds kx, ky, kz and
# the magnitude of phi.
def compute_q(x: f32[100], y: f32[100], z: f32[100], samples: f32[32, 4]) {
  return map(|at| reduce(|sum, k| add_wave(sum, k[0] * at.0 + k[1] * at.1 + k[2] * at.2, k[3]),
                         (0, 0), samples),
             zip(x, y, z));
}
