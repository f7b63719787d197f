# The states from which a recursive filter starts without a transient.

# The gain at frequency 0, from the sums of the numerator and of the denominator.
def _steady_gain(b_sum, a_sum) {
  require(a_sum != 0, "a filter with a pole at 1 has no steady state");
  return b_sum / a_sum;
}

# The state of `lfilter` after a long input of ones. Times x[0], it is the `zi` that starts on x
# without a step. Unlike scipy, it does not skip zeros at the start of `a`.
def lfilter_zi(b, a) {
  let num, den = _filter_polynomials(b, a);
  require(den[0] != 0, "a[0] must not be zero");
  let gain = _steady_gain(sum(num), sum(den));
  let order = maximum(len(num), len(den)) - 1;

  # Each delay holds the sum of b[k] x - a[k] y over the taps behind it.
  let terms = (_resize(num, order + 1) - gain * _resize(den, order + 1)) / den[0];
  var zi = terms[1:];
  for i in 1..order { zi[order - 1 - i] += zi[order - i]; }
  return _in_precision_of(_floating(array(b), array(a)).0, zi);
}

# The state of `sosfilt` after a long input of ones: a row of two values for each section.
def sosfilt_zi(sos) {
  let sections = _double_sections(sos);
  var zi = zeros((len(sos), 2), sections.dtype);
  var level = _cast(1, sections.dtype);
  for i in 0..len(sos) {
    let b, a = sections[i, :3], sections[i, 3:];
    require(a[0] != 0, "a[0] must not be zero");
    let gain = _steady_gain(b[0] + b[1] + b[2], a[0] + a[1] + a[2]);
    zi[i, 1] = level * (b[2] - gain * a[2]) / a[0];
    zi[i, 0] = level * (b[1] - gain * a[1]) / a[0] + zi[i, 1];
    level *= gain;
  }
  return _in_precision_of(sos, zi);
}
