# Moving an analog low-pass to another band, and from analog to digital.

# Zeros or poles as a complex array in double precision.
def _root_list(r) { return cf64(_doubles(r)); }

# The zeros and the poles of a system that has no poles at infinity.
def _proper_roots(z, p) {
  let zs, ps = _root_list(z), _root_list(p);
  require(len(zs) <= len(ps), "there are more zeros than poles: {} and {}", len(zs), len(ps));
  return zs, ps;
}

# r, filled up to `count` roots with `root`.
def _filled_roots(r, count, root) {
  return _generate(count, |i| _padded(r, (i,)) + where(i < len(r), 0, root));
}

# The two solutions s of s + wo^2 / s = 2 r for each r: all the first ones, then the second ones.
def _split_roots(r, wo) {
  let n = len(r);
  let offset = sqrt(square(r) - square(wo));
  return _generate(2 * n, |i| r[i % n] + where(i < n, offset[i % n], -offset[i % n]));
}

# The low-pass whose edge is at wo radians per second, from one whose edge is at 1.
def lp2lp_zpk(z, p, k, wo = 1.0) {
  let zs, ps = _proper_roots(z, p);
  return wo * zs, wo * ps, k * f64(wo)^(len(ps) - len(zs));
}

# The high-pass whose edge is at wo, from that low-pass.
def lp2hp_zpk(z, p, k, wo = 1.0) {
  let zs, ps = _proper_roots(z, p);
  return _resize(wo / zs, len(ps)), wo / ps, k / _unit_gain(zs, ps);
}

# The band-pass of width bw whose edges have the geometric mean wo, from that low-pass.
def lp2bp_zpk(z, p, k, wo = 1.0, bw = 1.0) {
  let zs, ps = _proper_roots(z, p);
  # Adding 0 clears the sign of a zero, which would decide the order of a root's two images.
  return _resize(_split_roots(zs * (bw / 2) + 0j, wo), len(zs) + len(ps)),
         _split_roots(ps * (bw / 2) + 0j, wo), k * f64(bw)^(len(ps) - len(zs));
}

# The band-stop of width bw whose edges have the geometric mean wo, from that low-pass.
def lp2bs_zpk(z, p, k, wo = 1.0, bw = 1.0) {
  let zs, ps = _proper_roots(z, p);
  let finite = _split_roots(bw / 2 / zs, wo);
  # The zeros at infinity go to the middle of the band.
  let upper = _filled_roots(finite, len(zs) + len(ps), complex(0, wo));
  return _filled_roots(upper, 2 * len(ps), complex(0, -wo)), _split_roots(bw / 2 / ps, wo),
         k / _unit_gain(zs, ps);
}

# The digital filter that s = 2 fs (z - 1) / (z + 1) makes of an analog one, without prewarping.
def bilinear_zpk(z, p, k, fs) {
  let zs, ps = _proper_roots(z, p);
  let c = 2.0 * _scalar(fs, "'fs'");
  return _filled_roots((c + zs) / (c - zs), len(ps), -1), (c + ps) / (c - ps),
         k * real(prod(c - zs) / prod(c - ps));
}

# c(s) (1 + 1 / z)^order at s = scale (1 - 1 / z) / (1 + 1 / z), by Horner's rule.
def _bilinear_polynomial(c, order, scale) {
  let padded = reverse(_resize(reverse(c), order + 1));
  var result = zeros(order + 1, f64);
  var binomials = result;
  binomials[0] = 1;
  for i in 0..order + 1 {
    result = scale * (result - delay(result, 1)) + padded[i] * binomials;
    binomials += delay(binomials, 1);
  }
  return result;
}

# `bilinear_zpk` for the polynomials of an analog filter. Unlike scipy, it takes no complex
# arrays, and drops no small coefficients from the start of the result.
def bilinear(b, a, fs = 1.0) {
  require(not _is_complex(b) and not _is_complex(a), "the coefficients must be real");
  let num, den = _filter_polynomials(b, a);
  let order = maximum(len(num), len(den)) - 1;
  let scale = 2.0 * _scalar(fs, "'fs'");
  let top = _bilinear_polynomial(num, order, scale);
  let bottom = _bilinear_polynomial(den, order, scale);
  require(bottom[0] != 0, "the denominator must not be zero at s = 2 fs");
  return top / bottom[0], bottom / bottom[0];
}
