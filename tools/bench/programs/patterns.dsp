import "../../../examples/patterns/black_scholes.dsp";
import "../../../examples/patterns/mandelbrot.dsp";
import "../../../examples/patterns/matrices.dsp";
import "../../../examples/patterns/particles.dsp";

# Against loops in C. Each takes three arrays.

def plain_dot(x: f32[4096], y: f32[4096], unused: f32[1]) { return [inner(x, y)]; }

def plain_gemv(a: f32[256, 256], x: f32[256], y: f32[256]) { return gemv(a, x, y, 1.5, 0.5); }

def plain_black_scholes(spot: f32[4096], strike: f32[4096], years: f32[4096]) {
  return black_scholes(spot, strike, years);
}

def plain_nbody(positions: f32[512, 3], velocities: f32[512, 3], masses: f32[512]) {
  return gravity_step(positions, velocities, masses, 0.01, 0.01);
}

# On two cores.

def ramp(rows, columns) { return reshape(f32(linspace(0, 1, rows * columns)), (rows, columns)); }

def large_product() { return times_rows(ramp(1536, 1536), ramp(1536, 1536)); }

def large_nbody() {
  return gravity_step(ramp(20000, 3), ramp(20000, 3), f32(linspace(1, 2, 20000)), 0.01, 0.01);
}

def large_mandelbrot() { return mandelbrot(linspace(-2, 0.6, 600), linspace(-1, 1.2, 500), 1000); }
