# Normalised adaptive filtering.

# The output of a normalised least-mean-squares filter that adapts x towards d, from zero weights.
# It is `lms` with the step mu / (eps + |u|^2), where u holds the latest `taps` samples.
def nlms(x, d, mu, taps, eps = 1e-6) {
  let signal, desired, start, step = _adaptive(x, d, mu, taps);
  let n = len(start);
  let least = _cast(_scalar(eps, "'eps'"), real(signal).dtype);
  require(least >= 0, "'eps' must be at least 0, but is {}", least);
  let past = pad(signal, (n - 1, 0));
  let power = _squared_magnitude(past);

  # The weights run from the oldest sample to the latest.
  var weights = start;
  var y = _blank(len(x), signal);
  for i in 0..len(x) {
    let output = _sum_of(n, |k| weights[k] * past[i + k]);
    let change = (desired[i] - output) * (step / (least + _sum_of(n, |k| power[i + k])));
    weights += _generate(n, |k| change * conj(past[i + k]));
    y[i] = output;
  }
  return y;
}
