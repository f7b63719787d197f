# Classic names: filters and rates.

# The same, with k truncated.
def _classic_delay(x, k) { return delay(x, _truncated_count(k, "the delay")); }

# The same, with M truncated.
def _classic_hamming(M, sym = true) {
  return hamming(_truncated_count(M, "the length of a window"), sym);
}

# The ideal low-pass response from its middle on.
def _classic_sinc(wc, L) {
  let cutoff = _scalar(wc, "the cutoff");
  return _generate(_truncated_count(L, "the length"), |m| _ideal_lowpass(cutoff, m));
}

# x with L - 1 zeros after each sample.
def upsampling(x, L) { return upsample(x, _truncated_count(L, "the factor")); }

# Every M-th sample of x, from the first, without filtering.
def downsampling(x, M) { return downsample(x, _truncated_count(M, "the factor")); }

# The full convolution of x and h.
def FIRFilterResponse(x, h) { return convolve(x, h); }

def _odd_length(L) {
  let count = _truncated_count(L, "the length");
  require(count % 2 == 1, "the length must be odd, not an even number like {}", count);
  return count;
}

# The ideal low-pass response, without a window. wc is in radians per sample, and may exceed pi.
# L must be odd.
def lowPassFIRFilter(wc, L) {
  let cutoff = _scalar(wc, "the cutoff");
  return _map(|m| _ideal_lowpass(cutoff, m), _offsets(_odd_length(L)));
}

# The ideal high-pass response, without a window. L must be odd.
def highPassFIRFilter(wc, L) {
  let cutoff = _scalar(wc, "the cutoff");
  return _map(|m| where(m == 0, 1.0, 0.0) - _ideal_lowpass(cutoff, m), _offsets(_odd_length(L)));
}

# The smoother y[i] = (1 - alpha) y[i - 1] + alpha x[i], which starts at x[0].
def lowPassFilter(x, alpha) {
  let samples = _float_signal(x);
  let weight = _floating(_scalar(alpha, "'alpha'"));
  return lfilter([weight], [1, weight - 1], samples, zi = (1 - weight) * _resize(samples, 1)).0;
}

# x[i] - x[i - 1], which starts at x[0].
def highPassFilter(x) {
  let samples = _float_signal(x);
  return samples - delay(samples, 1);
}

# The recursive filter with numerator b and denominator a, as by `lfilter`.
def filter(b, a, x) { return lfilter(_taps(b), _taps(a), _float_signal(x)); }

# f of each three neighbouring samples.
def _over_triples(x, f) {
  let samples = _float_signal(x);
  return _generate(maximum(len(samples) - 2, 0),
                   |i| _call(f, samples[i], samples[i + 1], samples[i + 2]));
}

# The mean of each three neighbouring samples: len(x) - 2 values.
def slidingWindowAvg(x) { return _over_triples(x, |a, b, c| (a + b + c) / 3); }

# The median of each three neighbouring samples.
def medianFilter(x) {
  return _over_triples(x, |a, b, c| maximum(minimum(a, b), minimum(maximum(a, b), c)));
}

# The output of a least-mean-squares filter of M taps that adapts x towards d.
def lmsFilterResponse(x, d, mu, M) {
  _require_signal(x);
  return lms(x, _partner(d, len(x)), mu, _truncated_count(M, "'M'"));
}

# The weights of that filter after P passes over the signal, cut or padded to the length of x.
def lmsFilter(x, d, mu, M, P) {
  _require_signal(x);
  let signal, desired, start, step =
      _adaptive(x, _partner(d, len(x)), mu, _truncated_count(M, "'M'"));
  var weights = start;
  for pass in 0.._truncated_count(P, "'P'") {
    weights = _lms(signal, desired, weights, step).1;
  }
  return _resize(weights, len(x));
}

# The correlation of a matrix with a kernel, wherever the kernel fits, plus a scalar bias.
def conv2d(x, kernel, bias) {
  require(x.ndim == 2 and kernel.ndim == 2, "the input and the kernel must be matrices");
  require(kernel.shape.0 <= x.shape.0 and kernel.shape.1 <= x.shape.1,
          "the kernel is larger than the input");
  return correlate2d(x, kernel, "valid") + _scalar(bias, "the bias");
}
