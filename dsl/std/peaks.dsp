# Finding and measuring peaks, as in scipy.signal.

# Peaks are judged in double precision, so that a limit is not rounded to the signal's precision.
def _peak_samples(x) {
  _require_signal(x);
  require(not _is_complex(x), "the signal must be real, not complex");
  return _guarded(x);
}

def _peak_places(peaks, n) {
  let places = asarray(peaks);
  _require_signal(places);
  require(_kind(places) == "integer", "the peaks must be integer indices");
  require(places >= 0 and i64(places) < n, "a peak lies outside the {} samples of the signal", n);
  return i64(places);
}

# The middle and the size of each top that has a lower sample on both sides. Those below `floor` may
# be left out.
def _local_maxima(x, floor) {
  let n = len(x);
  let least = _cast(floor, _guarded(x).dtype);
  let starts = flatnonzero(_generate(maximum(n - 2, 0), |i| (x[i + 1] > x[i])
                                     & (x[i + 1] >= x[i + 2]) & (_guarded(x[i + 1]) >= least)));
  var middles = _blank(n // 2 + 1, i64(0));
  var sizes = _blank(len(middles), i64(0));
  var count = 0;
  for k in 0..len(starts) {
    let start = starts[k] + 1;
    var end = start + 1;
    while end < n - 1 and x[end] == x[start] { end += 1; }
    middles[count] = (start + end - 1) >> 1;
    sizes[count] = end - start;
    count += x[end] < x[start];
  }
  return middles[:count], sizes[:count];
}

# The lower of some limits, if that is one number.
def _least_limit(limits) {
  if _kind(limits) == "tuple" and len(limits) == 2 { return _least_limit(limits.0); }
  if (_kind(limits) == "real" or _kind(limits) == "integer") and limits.ndim == 0 {
    return f64(limits);
  }
  return -inf;
}

# A limit at each peak: `none`, a number, or an array as long as the signal.
def _limit_at(limit, otherwise, peaks, n) {
  if limit == none { return otherwise; }
  if limit.ndim == 0 { return limit; }
  _require_signal(limit);
  require(len(limit) == n, "an array of limits must have the signal's length {}, not {}", n,
          len(limit));
  return limit[peaks];
}

# Whether each peak's `least` and `greatest` lie within a lower limit or a pair of limits.
def _peaks_within(least, greatest, limits, peaks, n) {
  if _kind(limits) == "tuple" {
    require(len(limits) == 2, "limits are a minimum or a pair (minimum, maximum)");
    return least >= _limit_at(limits.0, -inf, peaks, n)
           and greatest <= _limit_at(limits.1, inf, peaks, n);
  }
  if limits.ndim == 1 {
    if len(limits) == 2 { return least >= limits[0] and greatest <= limits[1]; }
  }
  return least >= _limit_at(limits, -inf, peaks, n);
}

# Which peaks stay when each, from the highest, removes those nearer than `distance`. Peaks on either
# side of a wide gap do not compete, so only the crowds between such gaps need sorting.
def _peaks_apart(peaks, heights, distance) {
  require(distance >= 1, "'distance' must be at least 1, but is {}", distance);
  var stays = full(len(peaks), true);
  var first = 0;
  for end in 1..len(peaks) + 1 {
    if end < len(peaks) and peaks[end] - peaks[end - 1] < distance { continue; }
    if peaks[end - 1] - peaks[first] < distance {
      let highest = end - 1 - argmax(reverse(heights[first:end]));
      for k in first..end { stays[k] = k == highest; }
    } else {
      stays[first:end] = _thinned(peaks[first:end], heights[first:end], distance);
    }
    first = end;
  }
  return stays;
}

# Those that stay are `distance` apart, so at most two of them visit any other.
def _thinned(peaks, heights, distance) {
  let n = len(peaks);
  let order = argsort(heights);
  var stays = full(n, true);
  for rank in 0..n {
    let k = order[n - 1 - rank];
    if not stays[k] { continue; }
    var j = k - 1;
    while j >= 0 and peaks[k] - peaks[j] < distance {
      stays[j] = false;
      j -= 1;
    }
    j = k + 1;
    while j < n and peaks[j] - peaks[k] < distance {
      stays[j] = false;
      j += 1;
    }
  }
  return stays;
}

# The lowest sample before each peak, back to a higher one or for `reach` samples. The search skips
# what an earlier one has covered: the `covered[i]` samples before i have their lowest at
# `i - lowest[i]`. So peaks in rising order of place take linear time, however high they are.
def _left_bases(x, peaks, reach) {
  var covered = zeros(len(x), i64);
  var lowest = zeros(len(x), i64);
  var bases = peaks;
  for k in 0..len(peaks) {
    let peak = peaks[k];
    let first = maximum(peak - reach, 0);
    var base = peak;
    var i = peak - 1;
    while i >= first and x[i] <= x[peak] {
      let skips = i - covered[i] >= first;
      let candidate = where(skips, i - lowest[i], i);
      base = where(x[candidate] < x[base], candidate, base);
      i -= 1 + where(skips, covered[i], 0);
    }
    covered[peak] = peak - 1 - i;
    lowest[peak] = peak - base;
    bases[k] = base;
  }
  return bases;
}

def _peak_reach(wlen, n) {
  if wlen == none { return n; }
  let length = _scalar(wlen, "'wlen'");
  require(length > 1, "'wlen' must be above 1, but is {}", length);
  return i64(ceil(f64(length))) // 2;
}

def _prominences(x, peaks, wlen) {
  let last, reach = len(x) - 1, _peak_reach(wlen, len(x));
  let left = _left_bases(x, peaks, reach);
  let right = last - reverse(_left_bases(reverse(x), last - reverse(peaks), reach));
  return _map(|p, l, r| x[p] - maximum(x[l], x[r]), peaks, left, right), left, right;
}

# Where x first falls to `level` on the way from a peak to its base, between samples.
def _peak_crossing(x, peak, base, level, step) {
  var i = peak;
  while i != base and x[i] > level { i += step; }
  if x[i] < level and i != peak { return i - step * (level - x[i]) / (x[i - step] - x[i]); }
  return f64(i);
}

def _widths(x, peaks, rel_height, prominences, left, right) {
  let depth = _scalar(rel_height, "'rel_height'");
  require(depth >= 0, "'rel_height' must be at least 0, but is {}", depth);
  let levels = x[peaks] - prominences * depth;
  var starts = zeros(len(peaks));
  var ends = zeros(len(peaks));
  for k in 0..len(peaks) {
    starts[k] = _peak_crossing(x, peaks[k], left[k], levels[k], -1);
    ends[k] = _peak_crossing(x, peaks[k], right[k], levels[k], 1);
  }
  return ends - starts, levels, starts, ends;
}

# How far each peak rises above the higher of its two bases, then the indices of the left and of the
# right bases. A base is the lowest sample before a higher one, within a window of `wlen` samples.
def peak_prominences(x, peaks, wlen = none) {
  let prominences, left, right = _prominences(_peak_samples(x), _peak_places(peaks, len(x)), wlen);
  return _cast(prominences, _floating(x).dtype), left, right;
}

def _given_prominences(data, x, peaks, wlen) {
  if data == none { return _prominences(x, peaks, wlen); }
  require(_kind(data) == "tuple" and len(data) == 3,
          "'prominence_data' must be the three results of peak_prominences");
  let left, right = _peak_places(data.1, len(x)), _peak_places(data.2, len(x));
  require(left <= peaks and peaks <= right, "each peak must lie between its bases");
  return f64(data.0), left, right;
}

# The width in samples of each peak, `rel_height` of its prominence below its top; then that height,
# and the places where the signal crosses it on the left and on the right.
def peak_widths(x, peaks, rel_height = 0.5, prominence_data = none, wlen = none) {
  let samples = _peak_samples(x);
  let places = _peak_places(peaks, len(x));
  let prominences, left, right = _given_prominences(prominence_data, samples, places, wlen);
  let widths, levels, starts, ends = _widths(samples, places, rel_height, prominences, left, right);
  return widths, _cast(levels, _floating(x).dtype), starts, ends;
}

# The indices of the samples that are higher than both neighbours; a flat top counts at its middle.
# `height`, `threshold` (the rise over both neighbours), `prominence`, `width` and `plateau_size`
# are each a minimum or a pair (minimum, maximum) of numbers, arrays as long as x, or `none`. Of two
# peaks nearer than `distance`, the lower goes. Unlike scipy, it returns no properties, and of two
# such peaks of one height it always keeps the later, where scipy leaves that to an unstable sort.
def find_peaks(x, height = none, threshold = none, distance = none, prominence = none, width = none,
               wlen = none, rel_height = 0.5, plateau_size = none) {
  let samples = _peak_samples(x);
  let n = len(x);
  let middles, sizes = _local_maxima(x, _least_limit(height));
  var peaks = middles;
  if plateau_size != none { peaks = peaks[_peaks_within(sizes, sizes, plateau_size, peaks, n)]; }
  if height != none {
    let heights = _map(|p| _guarded(x[p]), peaks);
    peaks = peaks[_peaks_within(heights, heights, height, peaks, n)];
  }
  if threshold != none {
    let least = _map(|p| _guarded(x[p]) - _guarded(maximum(x[p - 1], x[p + 1])), peaks);
    let greatest = _map(|p| _guarded(x[p]) - _guarded(minimum(x[p - 1], x[p + 1])), peaks);
    peaks = peaks[_peaks_within(least, greatest, threshold, peaks, n)];
  }
  if distance != none {
    peaks = peaks[_peaks_apart(peaks, x[peaks], _scalar(distance, "'distance'"))];
  }
  if prominence == none and width == none { return peaks; }

  let prominences, left, right = _prominences(samples, peaks, wlen);
  var stays = full(len(peaks), true);
  if prominence != none { stays = _peaks_within(prominences, prominences, prominence, peaks, n); }
  if width != none {
    let widths = _widths(samples, peaks, rel_height, prominences, left, right).0;
    stays = stays and _peaks_within(widths, widths, width, peaks, n);
  }
  return peaks[stays];
}
