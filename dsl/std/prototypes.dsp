# Analog low-pass prototypes, as zeros, poles and gain, with their edge at 1 radian per second.

def _filter_order(N) { return _whole_count(N, "the order"); }

def _no_roots() { return _generate(0, |i| 0j); }

# 10^(dB / 10) - 1, the square of the ripple factor.
def _ripple_squared(decibels, name) {
  let level = _weak(_scalar(decibels, name));
  require(level > 0, "a ripple or an attenuation must be above 0 dB, but is {}", level);
  return expm1(level * (log(10) / 10));
}

# The angle of pole i of n from the negative real axis.
def _pole_angle(i, n) { return pi * (2 * i + 1 - n) / (2 * n); }

# -sinh(mu + j theta): a point on the left half of an ellipse.
def _on_ellipse(mu, theta) { return -complex(sinh(mu) * cos(theta), cosh(mu) * sin(theta)); }

# The k that gives a gain of 1 at frequency 0.
def _unit_gain(z, p) { return real(prod(-p) / prod(-z)); }

# An even order starts at the bottom of the pass band's ripple.
def _ripple_start(n, ripple_squared) { return where(n % 2 == 0, 1 / sqrt(1 + ripple_squared), 1); }

# The Butterworth prototype of order N. Unlike scipy, every prototype gives its zeros and poles as
# complex arrays, even if they are real.
def buttap(N) {
  let n = _filter_order(N);
  return _no_roots(), _generate(n, |i| -_polar(1, _pole_angle(i, n))), 1.0;
}

# The Chebyshev prototype of type I, with rp dB of ripple in the pass band.
def cheb1ap(N, rp) {
  let n = _filter_order(N);
  let ripple = _ripple_squared(rp, "'rp'");
  let mu = arcsinh(1 / sqrt(ripple)) / n;
  let p = _generate(n, |i| _on_ellipse(mu, _pole_angle(i, n)));
  return _no_roots(), p, real(prod(-p)) * _ripple_start(n, ripple);
}

# The Chebyshev prototype of type II, whose stop band is rs dB down from the edge on.
def cheb2ap(N, rs) {
  let n = _filter_order(N);
  let mu = arcsinh(sqrt(_ripple_squared(rs, "'rs'"))) / n;
  # The middle zero of an odd order is at infinity.
  let z = _generate(n - n % 2,
                    |i| complex(0, 1 / sin(_pole_angle(i + where(i < n // 2, 0, n % 2), n))));
  let p = _generate(n, |i| 1 / _on_ellipse(mu, _pole_angle(i, n)));
  return z, p, _unit_gain(z, p);
}

# Landen's transformation takes an elliptic modulus k towards 0, where sn is the sine. Gives the
# logarithm of the nome of k, and the mu for which sn(j mu 2K / pi, k) = j y.
def _landen_descent(k, y) {
  var modulus = k;
  var height = y;
  var power = 1.0;
  while modulus > 1e-20 {
    let next = square(modulus / (1 + sqrt(1 - modulus^2)));
    height *= 2 / ((1 + next) * (1 + sqrt(1 + square(modulus * height))));
    modulus = next;
    power *= 2;
  }
  return 2 * log(modulus / 4) / power, arcsinh(height);
}

# The modulus of a nome, as the squared ratio of two theta series.
def _elliptic_modulus(log_nome) {
  let theta2 = 2 * _sum_of(32, |m| exp(log_nome * (m + 0.5)^2));
  let theta3 = 2 * _sum_of(32, |m| exp(log_nome * m^2)) - 1;
  return square(theta2 / theta3);
}

# Takes j sin(u) to j sn(u 2K / pi), through moduli that rise to the one of K.
def _landen_ascent(start, moduli) {
  var s = start;
  for i in 0..len(moduli) { s = (1 + moduli[i]) * s / (1 - moduli[i] * s * s); }
  return s;
}

# The elliptic prototype, with rp dB of ripple in the pass band and a stop band rs dB down.
def ellipap(N, rp, rs) {
  let n = _filter_order(N);
  let ripple, rejection = _ripple_squared(rp, "'rp'"), _ripple_squared(rs, "'rs'");
  require(ripple < rejection < inf, "'rs' must be finite and above 'rp', but they are {} and {}",
          rs, rp);
  let log_nome, mu = _landen_descent(sqrt(ripple / rejection), 1 / sqrt(ripple));

  # The degree equation: the nome of the selectivity is the n-th root of that of the ripples' ratio.
  # Each step of Landen's squares it.
  let moduli = _generate(11, |i| _elliptic_modulus(log_nome / n * (1024 >> i)));
  let steps, selectivity = moduli[:-1], moduli[-1];

  # The roots are Chebyshev's with sn for the sine: one half-plane first, then the conjugates.
  let pairs = n // 2;
  let angles = _generate(n, |i| where(i < n - pairs, 1, -1)
                                * _pole_angle(where(i < n - pairs, i + pairs, i), n));
  let p = _map(|t| _landen_ascent(_on_ellipse(mu / n, t), steps), angles);
  let z = _generate(2 * pairs, |i| -1 / selectivity / _landen_ascent(
      complex(0, sin(angles[i + n % 2])), steps));
  return _weak(z), _weak(p), _weak(_unit_gain(z, p) * _ripple_start(n, ripple));
}

# The roots of the reverse Bessel polynomial, whose coefficients would determine them poorly. By
# its differential equation, the sum of 1 / (s[i] - s[j]) over j != i is 1 + n / s[i]. Newton steps
# on one root at a time, over-relaxed, solve that from points on a parabola.
def _bessel_roots(n) {
  let heights = _generate(n, |i| (n - 1 - 2 * i) / n);
  var s = (n + 0.5) * complex(0.53 * heights^2 - 0.66, 0.93 * heights);
  for sweep in 0..60 + 3 * n {
    for i in 0..n {
      var excess = -1 - n / s[i];
      var slope = -n / square(s[i]);
      for j in 0..n {
        if j == i { continue; }
        let pull = 1 / (s[i] - s[j]);
        excess += pull;
        slope += square(pull);
      }
      s[i] += 1.5 * excess / slope;
    }
  }
  return _weak((s + conj(reverse(s))) / 2);
}

# Where an all-pole filter with a delay of 1 is 3 dB down, by Newton's method on its loss.
def _half_power_frequency(p) {
  var w = sqrt(len(p));
  for step in 0..8 {
    let s = complex(0, w);
    let loss = _sum_of(len(p), |i| log(abs(1 - s / p[i])));
    w += (loss - log(2) / 2) / _sum_of(len(p), |i| imag(1 / (s - p[i])));
  }
  return _weak(w);
}

def _bessel_scale(p, norm) {
  if norm == "delay" { return 1.0; }
  if norm == "mag" { return _half_power_frequency(p); }
  require(norm == "phase", "'norm' must be \"phase\", \"delay\" or \"mag\"");
  return exp(sum(log(abs(p))) / len(p));
}

# The Bessel prototype. It has the asymptotes of Butterworth's (`norm` is "phase"), a group delay of
# 1 ("delay"), or is 3 dB down at the edge ("mag").
def besselap(N, norm = "phase") {
  let unit_delay = _bessel_roots(_filter_order(N));
  let p = unit_delay / _bessel_scale(unit_delay, norm);
  return _no_roots(), p, real(prod(-p));
}
