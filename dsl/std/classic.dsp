# The names of the original DSP-MLIR language. Where that was wrong or undefined, these are not.

# A count, truncated as the original does.
def _classic_count(n, name) {
  let scalar = _scalar(n, name);
  if _is_whole(scalar) { return _count(scalar, name); }
  return _count(i64(trunc(scalar)), name);
}

# n values from `first`, `step` apart.
def getRangeOfVector(first, n, step) {
  let start, stride = _floating(_scalar(first, "'first'"), _scalar(step, "'step'"));
  return _generate(_classic_count(n, "'n'"), |i| start + i * stride);
}

# x times a linear gain.
def gain(x, g) { return x * _scalar(g, "the gain"); }

# x with time reversed.
def reverseInput(x) { return reverse(x); }

# The full convolution of x and h.
def FIRFilterResponse(x, h) { return convolve(x, h); }

def _odd_length(L) {
  let count = _classic_count(L, "the length");
  require(count % 2 == 1, "the length must be odd, not an even number like {}", count);
  return count;
}

# The ideal low-pass response, without a window. wc is in radians per sample, and may exceed pi.
def lowPassFIRFilter(wc, L) {
  let cutoff = _scalar(wc, "the cutoff");
  return _map(|m| _ideal_lowpass(cutoff, m), _offsets(_odd_length(L)));
}

# The ideal high-pass response, without a window.
def highPassFIRFilter(wc, L) {
  let cutoff = _scalar(wc, "the cutoff");
  return _map(|m| where(m == 0, 1.0, 0.0) - _ideal_lowpass(cutoff, m), _offsets(_odd_length(L)));
}

# The mean of each three neighbouring samples.
def slidingWindowAvg(x) {
  _require_signal(x);
  let samples = _floating(x);
  return _generate(maximum(len(x) - 2, 0), |i| (samples[i] + samples[i + 1] + samples[i + 2]) / 3);
}

# The real part of the discrete Fourier transform.
def fft1dreal(x) { return real(fft(x)); }

# The imaginary part of the discrete Fourier transform.
def fft1dimg(x) { return imag(fft(x)); }

# The output of a least-mean-squares filter of M taps.
def lmsFilterResponse(x, d, mu, M) { return lms(x, d, mu, _classic_count(M, "'M'")); }

# The weights of that filter after P passes over the signal, cut or padded to the length of x.
def lmsFilter(x, d, mu, M, P) {
  let signal, desired, start, step = _adaptive(x, d, mu, _classic_count(M, "'M'"));
  var weights = start;
  for pass in 0.._classic_count(P, "'P'") {
    weights = _lms(signal, desired, weights, step).1;
  }
  return _resize(weights, len(x));
}

# x, with 0 wherever its magnitude is at most t.
def threshold(x, t) {
  let limit = _scalar(t, "the threshold");
  require(limit > 0, "the threshold must be above 0, but is {}", limit);
  return _map(|v| where(abs(v) <= limit, 0, v), x);
}

# x truncated to the steps that divide the range from lo to hi into Q. It is not clamped.
def quantization(x, Q, hi, lo) {
  let low = _scalar(lo, "'lo'");
  let step = (_scalar(hi, "'hi'") - low) / _scalar(Q, "'Q'");
  return _map(|v| low + step * trunc((v - low) / step), x);
}

# 2 * len(x) values: that of each run of equal samples, then from len(x) on the length of each.
def runLenEncoding(x) {
  _require_signal(x);
  let samples = _floating(x);
  let n = len(x);
  var y = _blank(2 * n, samples);
  var run = 0;
  var start = 0;
  # Without a branch, which noise would make unpredictable: a run is written until it ends.
  for i in 1..n {
    y[run] = samples[i - 1];
    y[n + run] = i - start;
    let ends = samples[i] != samples[i - 1];
    run += ends;
    start = where(ends, i, start);
  }
  if n > 0 {
    y[run] = samples[n - 1];
    y[n + run] = n - start;
    y[run + 1:n] = 0;
    y[n + run + 1:] = 0;
  }
  return y;
}
