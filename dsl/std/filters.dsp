# Filtering, and changing the rate of a signal. Time is the first axis.

# x with time reversed.
def reverse(x) {
  _require_array(x);
  return _reverse(x);
}

# x delayed by k samples: zeros come in, and the length stays.
def delay(x, k) {
  _require_array(x);
  return _delay(x, _count(k, "the delay"));
}

def _factor(k) {
  let factor = _whole_count(k, "the factor");
  require(factor > 0, "the factor must be at least 1");
  return factor;
}

# x with k - 1 zeros after each sample: k * len(x) in all.
def upsample(x, k) {
  _require_array(x);
  let factor = _factor(k);
  require(f32(1.0 * factor * x.size) <= 2^48, "the result is too large");
  return _upsample(x, factor);
}

# Every k-th sample of x, from the first, without filtering.
def downsample(x, k) {
  _require_array(x);
  return _downsample(x, _factor(k));
}

# A scalar serves as a filter of one tap.
def _taps(h) {
  if h.ndim == 0 { return [h]; }
  _require_signal(h);
  return h;
}

def _convolvable(a, b) {
  let x, h = _promote(a, b);
  if _kind(x) == "bool" { return i64(x), i64(h); }
  return x, h;
}

# The causal filter y[n] = sum of h[k] x[n - k], as long as x. Each column of a matrix is a channel.
def fir(x, h) {
  _require_array(x);
  let signal, taps = _convolvable(x, _taps(h));
  require(len(taps) > 0, "the filter has no taps");
  if x.ndim != 2 {
    _require_signal(x);
    return _conv(signal, taps, 0, len(x));
  }
  var y = zeros_like(signal);
  for channel in 0..x.shape.1 {
    y[:, channel] = _conv(signal[:, channel], taps, 0, len(x));
  }
  return y;
}

# The convolution of two signals: all of it ("full"), its middle, as long as in1 ("same"), or where
# one covers the other ("valid"). Two matrices may be convolved too. `method` is accepted, and the
# compiler chooses. Unlike scipy, an empty signal gives an empty result, and `bool` becomes `i64`.
def convolve(in1, in2, mode = "full", method = "auto") {
  if in1.ndim == 2 { return _convolve_2d(in1, in2, mode); }
  let x, h = _convolvable(_taps(in1), _taps(in2));
  let n, m = len(x), len(h);
  let overlap = n > 0 and m > 0;
  if mode == "full" { return _conv(x, h, 0, where(overlap, n + m - 1, 0)); }
  if mode == "same" { return _conv(x, h, maximum(m - 1, 0) // 2, n); }
  require(mode == "valid", "'mode' must be \"full\", \"same\" or \"valid\"");
  let shorter = minimum(n, m);
  return _conv(x, h, maximum(shorter - 1, 0), where(overlap, maximum(n, m) - shorter + 1, 0));
}

# The signals, the zero weights and the step of an adaptive filter, checked and in one type.
def _adaptive(x, d, mu, taps) {
  _require_signal(x);
  _require_signal(d);
  require(len(x) == len(d), "the signal and the desired signal differ in length: {} and {}",
          len(x), len(d));
  let count = _count(taps, "the number of taps");
  require(count > 0, "the filter has no taps");
  let signal, desired, step = _floating(x, d, _scalar(mu, "'mu'"));
  return signal, desired, zeros(count, signal.dtype), step;
}

# The output of a least-mean-squares filter that adapts x towards d, from zero weights.
def lms(x, d, mu, taps) {
  let signal, desired, weights, step = _adaptive(x, d, mu, taps);
  return _lms(signal, desired, weights, step).0;
}
