# Estimating power spectra, as in scipy.signal.

# Scales products of bins. On one side, a bin also stands for its mirror image if it has one.
def _as_power(products, scale, points, one_sided) {
  if not one_sided { return products * scale; }
  return products * _generate(products.shape[-1],
                              |k| where(k == 0 or 2 * k == points, scale, 2 * scale));
}

# The mean over all frames, from the sums that `sum_over` gives for the samples (first, count) of a few
# frames at a time, whose spectra then stay in cache.
def _frame_mean(n, size, hop, shape, like, sum_over) {
  let count = _frame_count(n, size, hop);
  let group = maximum(16384 // maximum(size, 1), 16);
  var total = zeros(shape, _guarded(like).dtype);
  for k in 0..(count + group - 1) // group {
    total += _call(sum_over, k * group * hop, (minimum(group, count - k * group) - 1) * hop + size);
  }
  return _cast(total / count, like.dtype);
}

# Two real frames a and b share one transform Z, of a + j b. Then |A[k]|^2 + |B[k]|^2 is the mean of
# |Z[k]|^2 and |Z[-k]|^2. A last frame without a partner goes with itself, and counts half.
def _paired_power(x, window, hop, points, trend) {
  let frames = _detrended(_frames(x, len(window), hop), trend);
  let count = frames.shape[-2];
  let pairs = _generate(_with(frames.shape, -2, (count + 1) // 2), |at| complex(
      frames[_with(at, -2, 2 * at[-2])], frames[_with(at, -2, minimum(2 * at[-2] + 1, count - 1))]));
  let power = _squared_magnitude(fft(pairs * window, points));
  let last = moveaxis(power, -2, 0)[(count - 1) // 2];
  return sum(power, -2) - last * (count % 2 / 2);
}

def _mean_power(x, window, hop, points, trend, one_sided) {
  let n, like = x.shape[-1], real(_cast(0, x.dtype));
  let shape = _with(x.shape, -1, points);
  if _is_complex(x) {
    return _frame_mean(n, len(window), hop, shape, like, |first, count| sum(_squared_magnitude(
        _frame_spectra(_stretch(x, first, count), window, hop, points, trend, false)), -2));
  }
  let both = _frame_mean(n, len(window), hop, shape, like,
                         |first, count| _paired_power(_stretch(x, first, count), window, hop, points, trend));
  return _generate(_with(shape, -1, _bin_count(points, one_sided)),
                   |at| (both[at] + both[_with(at, -1, where(at[-1] == 0, 0, points - at[-1]))]) / 2);
}

def _average_power(x, window, hop, points, trend, one_sided, average) {
  if average == "mean" { return _mean_power(x, window, hop, points, trend, one_sided); }
  let bins = _frame_spectra(x, window, hop, points, trend, one_sided);
  return _frame_median(_squared_magnitude(bins), average);
}

def _cross_products(a, b, window, hop, points, trend, one_sided) {
  return conj(_frame_spectra(a, window, hop, points, trend, one_sided))
       * _frame_spectra(b, window, hop, points, trend, one_sided);
}

def _average_products(a, b, window, hop, points, trend, one_sided, average) {
  if average != "mean" {
    return _frame_median(_cross_products(a, b, window, hop, points, trend, one_sided), average);
  }
  let shape = _with((_resize(a, 0) * _resize(b, 0)).shape, -1, _bin_count(points, one_sided));
  return _frame_mean(a.shape[-1], len(window), hop, shape, _as_complex(_cast(0, a.dtype)),
                     |first, count| sum(_cross_products(
                         _stretch(a, first, count), _stretch(b, first, count), window, hop, points,
                         trend, one_sided), -2));
}

def _bin_count(points, one_sided) {
  if one_sided { return _half_spectrum(points); }
  return points;
}

def _frame_median(products, average) {
  let count = products.shape[-2];
  require(average == "median", "'average' must be \"mean\" or \"median\"");
  # The expected median of that many exponential variables of mean 1: 1 - 1/2 + 1/3 - ...
  let bias = _sum_of(maximum(count - 1, 0) | 1, |k| (1 - 2 * (k & 1)) / (k + 1));
  if not _is_complex(products) { return median(products, -2) / bias; }
  return complex(median(products.real, -2), median(products.imag, -2)) / bias;
}

# Frequencies, the times of the segments' middles, and a spectrum for each segment, with frequency
# in the place of `axis` and time last. `mode` is "psd", "complex", "magnitude", "angle", or "phase"
# for the angle unwrapped along frequency. By default, segments of 256 samples overlap by an eighth.
# Unlike scipy, the result for an empty signal has both axes.
def spectrogram(x, fs = 1.0, window = ("tukey", 0.25), nperseg = none, noverlap = none, nfft = none,
                detrend = "constant", return_onesided = true, scaling = "density", axis = -1,
                mode = "psd") {
  let signal, rate = _time_last(x, axis), _sample_rate(fs);
  let taper = _frame_window(window, nperseg, signal.shape[-1]);
  let size = len(taper);
  let hop, points = _hop(size, noverlap, size // 8), _frame_points(size, nfft);
  let one_sided = _is_one_sided(x, return_onesided);

  let bins = _frame_spectra(signal, taper, hop, points, detrend, one_sided);
  let shown = _in_mode(mode, bins, _power_scale(taper, rate, scaling), points, one_sided);
  let times = (size / 2 + hop * arange(bins.shape[-2])) / rate;
  return _bin_frequencies(points, rate, one_sided), times, moveaxis(shown, -1, _axis(x, axis));
}

def _in_mode(mode, bins, scale, points, one_sided) {
  if mode == "psd" { return _as_power(_squared_magnitude(bins), scale, points, one_sided); }
  if mode == "complex" { return bins * sqrt(scale); }
  if mode == "magnitude" { return abs(bins) * sqrt(scale); }
  if mode == "angle" { return angle(bins); }
  require(mode == "phase",
          "'mode' must be \"psd\", \"complex\", \"magnitude\", \"angle\" or \"phase\"");
  return unwrap(angle(bins));
}

# Frequencies, and the power spectrum by Welch's method: the "mean" or the "median" over windowed
# segments, by default of 256 samples that overlap by half. `scaling` is "density", per hertz, or
# "spectrum". `detrend` is "constant", "linear", false, or a function of an array whose last axis is
# a segment. A named window shrinks to a signal shorter than `nperseg`, and a complex signal gives
# both sides. Unlike scipy, it warns of neither, and `noverlap` must not be negative.
def welch(x, fs = 1.0, window = "hann", nperseg = none, noverlap = none, nfft = none,
          detrend = "constant", return_onesided = true, scaling = "density", axis = -1,
          average = "mean") {
  let signal, rate = _time_last(x, axis), _sample_rate(fs);
  let taper = _frame_window(window, nperseg, signal.shape[-1]);
  let size = len(taper);
  let hop, points = _hop(size, noverlap, size // 2), _frame_points(size, nfft);
  let one_sided = _is_one_sided(x, return_onesided);

  let averaged = _average_power(signal, taper, hop, points, detrend, one_sided, average);
  let power = _as_power(averaged, _power_scale(taper, rate, scaling), points, one_sided);
  return _bin_frequencies(points, rate, one_sided), moveaxis(power, -1, axis);
}

# Frequencies, and the power spectrum of the whole signal, or of its first `nfft` samples if it has
# more. The options are those of `welch`.
def periodogram(x, fs = 1.0, window = "boxcar", nfft = none, detrend = "constant",
                return_onesided = true, scaling = "density", axis = -1) {
  if window == none {
    return periodogram(x, fs, "boxcar", nfft, detrend, return_onesided, scaling, axis);
  }
  let signal = _time_last(x, axis);
  let n = signal.shape[-1];
  let size = minimum(n, _truncated_count(_given_or(nfft, n), "'nfft'"));
  let frequencies, times, power = spectrogram(_resize(signal, size), fs, window, maximum(size, 1), 0,
                                              nfft, detrend, return_onesided, scaling);
  return frequencies, moveaxis(sum(power, -1), -1, axis);
}

# Two signals in one type, with time last and the shorter padded with zeros.
def _paired(x, y, axis) {
  _require_array(x);
  _require_array(y);
  let a, b = _floating(moveaxis(x, axis, -1), moveaxis(y, axis, -1));
  let n = where(a.shape[-1] > 0 and b.shape[-1] > 0, maximum(a.shape[-1], b.shape[-1]), 0);
  return _resize(a, n), _resize(b, n);
}

# Frequencies, and the cross spectrum conj(X) Y, averaged as by `welch`. The shorter signal is
# padded with zeros.
def csd(x, y, fs = 1.0, window = "hann", nperseg = none, noverlap = none, nfft = none,
        detrend = "constant", return_onesided = true, scaling = "density", axis = -1,
        average = "mean") {
  let a, b = _paired(x, y, axis);
  let taper, rate = _frame_window(window, nperseg, a.shape[-1]), _sample_rate(fs);
  let size = len(taper);
  let hop, points = _hop(size, noverlap, size // 2), _frame_points(size, nfft);
  let one_sided = _is_one_sided(a, return_onesided);

  let averaged = _average_products(a, b, taper, hop, points, detrend, one_sided, average);
  let power = _as_power(averaged, _power_scale(taper, rate, scaling), points, one_sided);
  return _bin_frequencies(points, rate, one_sided), moveaxis(power, -1, axis);
}

# Frequencies, and the magnitude-squared coherence |Pxy|^2 / (Pxx Pyy), with the options of `welch`.
def coherence(x, y, fs = 1.0, window = "hann", nperseg = none, noverlap = none, nfft = none,
              detrend = "constant", axis = -1) {
  let frequencies, cross = csd(x, y, fs, window, nperseg, noverlap, nfft, detrend, axis = axis);
  let first = welch(x, fs, window, nperseg, noverlap, nfft, detrend, axis = axis).1;
  let second = welch(y, fs, window, nperseg, noverlap, nfft, detrend, axis = axis).1;
  return frequencies, (abs(cross) / first) * (abs(cross) / second);
}
