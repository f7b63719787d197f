# The frequency response of a digital filter.

def _is_point_count(worN) {
  if worN == none { return true; }
  if _kind(worN) == "tuple" { return false; }
  return worN.ndim == 0 and _is_whole(worN);
}

def _point_count(worN) {
  if worN == none { return 512; }
  return _count(worN, "the number of frequencies");
}

# How many steps of an even grid of n frequencies make up the unit circle.
def _steps_per_turn(n, whole, include_nyquist) {
  return maximum(where(whole, n, 2 * where(include_nyquist, n - 1, n)), 1);
}

# The frequencies that `worN` asks for, in the units of `fs` and in radians per sample.
def _frequency_grid(worN, whole, fs, include_nyquist = false) {
  let rate = _weak(_scalar(fs, "'fs'"));
  require(rate > 0, "'fs' must be above 0, but is {}", rate);
  if _is_point_count(worN) {
    let n = _point_count(worN);
    let steps = _steps_per_turn(n, whole, include_nyquist);
    return _generate(n, |i| i * rate / steps), _generate(n, |i| i * (2 * pi / steps));
  }
  require(not _is_complex(worN), "the frequencies must be real");
  let w = _doubles(worN);
  return w, 2 * pi * w / rate;
}

# The sum of c[k] / z^k on the unit circle.
def _on_unit_circle(c, radians) { return polyval(reverse(c), _polar(1, -radians)); }

# The first n of those sums on an even grid, by a transform of c wrapped round the circle.
def _on_even_grid(c, n, steps) {
  let wrapped = _generate(steps, |i| _sum_of((len(c) - i + steps - 1) // steps,
                                             |turn| c[i + turn * steps]));
  return _resize(fft(wrapped), n);
}

# The frequencies w, in the units of `fs`, and the complex response of b / a at them. An integer
# `worN` is a count of frequencies from 0 up to the Nyquist frequency, or up to `fs` if `whole`;
# anything else is the frequencies themselves. Unlike scipy, b and a have one axis, there is no
# `plot`, and `include_nyquist` moves the response of an FIR filter along with w.
def freqz(b, a = 1, worN = 512, whole = false, plot = none, fs = 2 * pi, include_nyquist = false) {
  require(plot == none, "'plot' is not supported");
  let num, den = _filter_polynomials(b, a);
  let w, radians = _frequency_grid(worN, whole, fs, include_nyquist);
  if _is_point_count(worN) and _known(len(den) == 1) and not _known(len(num) <= 64) {
    let steps = _steps_per_turn(len(w), whole, include_nyquist);
    return w, _on_even_grid(num, len(w), steps) / den[0];
  }
  return w, _on_unit_circle(num, radians) / _on_unit_circle(den, radians);
}

def _cascade_response(sos, inverse_z) {
  var h = cf64(1);
  for i in 0..len(sos) {
    h *= (sos[i, 0] + inverse_z * (sos[i, 1] + inverse_z * sos[i, 2]))
         / (sos[i, 3] + inverse_z * (sos[i, 4] + inverse_z * sos[i, 5]));
  }
  return h;
}

# As `freqz`, for second-order sections.
def sosfreqz(sos, worN = 512, whole = false, fs = 2 * pi) {
  let sections = _double_sections(sos);
  require(len(sections) > 0, "there must be at least one section");
  let w, radians = _frequency_grid(worN, whole, fs);
  return w, _map(|t| _cascade_response(sections, _polar(1, -t)), radians);
}

def _root_product(r, z) {
  var product = cf64(1);
  for i in 0..len(r) { product *= z - r[i]; }
  return product;
}

# As `freqz`, for zeros, poles and gain.
def freqz_zpk(z, p, k, worN = 512, whole = false, fs = 2 * pi) {
  let zs, ps, gain = _root_list(z), _root_list(p), _scalar(k, "'k'");
  let w, radians = _frequency_grid(worN, whole, fs);
  return w, _map(|v| gain * _root_product(zs, v) / _root_product(ps, v), _polar(1, radians));
}

# The group delay of the FIR filter c: the real part of the sum of k c[k] / z^k over that of
# c[k] / z^k.
def _fir_delay(c, radians) {
  return real(_on_unit_circle(c * arange(len(c)), radians) / _on_unit_circle(c, radians));
}

# The frequencies, as in `freqz`, and the delay in samples of `system`, a tuple (b, a), at them. It
# is 0 where the response is zero or infinite. Unlike scipy, it does not warn of that, and is right
# for a complex `a` too.
def group_delay(system, w = 512, whole = false, fs = 2 * pi) {
  require(_kind(system) == "tuple" and len(system) == 2, "'system' must be a tuple (b, a)");
  let num, den = _filter_polynomials(system.0, system.1);
  let frequencies, radians = _frequency_grid(w, whole, fs);
  let samples = _fir_delay(num, radians) - _fir_delay(den, radians);
  return frequencies, where(isfinite(samples), samples, 0);
}
