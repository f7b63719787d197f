# Classic names: thresholds, peaks and compression.

# x, with 0 wherever its magnitude is at most t, which must be above 0.
def threshold(x, t) {
  let limit = _scalar(t, "the threshold");
  require(limit > 0, "the threshold must be above 0, but is {}", limit);
  return _map(|v| where(abs(v) <= limit, 0, v), x);
}

# 0 wherever x is below t. Elsewhere x itself if `keep` is 1, and 1 if it is 0.
def thresholdUp(x, t, keep) {
  let limit = _scalar(t, "the threshold");
  let keeps = _truncated(keep, "'keep'");
  require(keeps == 0 or keeps == 1, "'keep' must be 0 or 1, but is {}", keeps);
  return _map(|v| where(v >= limit, where(keeps == 1, v, 1), 0), x);
}

# As an array of one element, how often x changes between negative and not negative.
def zeroCrossCount(x) {
  let samples = _float_signal(x);
  let crossings = _sum_of(maximum(len(samples) - 1, 0),
                          |i| i64((samples[i] < 0) != (samples[i + 1] < 0)));
  return [_cast(crossings, samples.dtype)];
}

# The indices of the samples that reach `height` and are above both neighbours, each at least
# `distance` after the one before: the earliest wins, not the tallest. Then -1 as filling, and in
# the last place the number of peaks.
def _classic_find_peaks(x, height, distance) {
  let samples = _float_signal(x);
  let least = _scalar(height, "the height");
  let gap = _truncated_count(distance, "the distance");
  require(gap > 0, "the distance must be at least 1");
  let n = len(samples);
  var peaks = full((n - 1) // gap + 2, -1, samples.dtype);
  var count = 0;
  var i = 1;
  while i < n - 1 {
    if samples[i] >= least and samples[i - 1] < samples[i] > samples[i + 1] {
      peaks[count] = i;
      count += 1;
      i += gap;
    } else {
      i += 1;
    }
  }
  peaks[-1] = count;
  return peaks;
}

# x truncated to the steps that divide the range from lo to hi into Q. It is not clamped.
def quantization(x, Q, hi, lo) {
  let low = _scalar(lo, "'lo'");
  let step = (_scalar(hi, "'hi'") - low) / _scalar(Q, "'Q'");
  return _map(|v| low + step * trunc((v - low) / step), x);
}

# 2 * len(x) values: that of each run of equal samples, then from len(x) on the length of each.
# Both halves are padded with zeros.
def runLenEncoding(x) {
  _require_signal(x);
  return _trusted(|samples| _runs(samples), _floating(x));
}

def _runs(samples) {
  let n = len(samples);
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
