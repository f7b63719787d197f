# Short-time Fourier transforms, as in scipy.signal.

# Inside this file time is the last axis of a signal, and frames are [..., frame, sample or bin].

def _frame_count(n, size, hop) { return where(0 < size <= n, (n - size) // hop + 1, 0); }

# The whole stretches of `size` samples that start `hop` apart.
def _frames(x, size, hop) {
  return _generate(x.shape[:-1] + (_frame_count(x.shape[-1], size, hop), size),
                   |at| x[at[:-2] + (at[-2] * hop + at[-1],)]);
}

# The sum of frames that are placed `hop` apart.
def _overlap_add(frames, hop) {
  let outer, count, size = frames.shape[:-2], frames.shape[-2], frames.shape[-1];
  let length = where(count > 0, (count - 1) * hop + size, 0);
  let lanes = reshape(frames, (_given_size(outer).0, count, size));
  let y = _trusted(|all| _added_up(all, hop, length), lanes);
  return _cast(reshape(y, outer + (length,)), frames.dtype);
}

def _added_up(lanes, hop, length) {
  let count, size = lanes.shape[1:];
  var y = zeros((len(lanes), length), lanes.dtype);
  for lane in 0..len(lanes) {
    for frame in 0..count {
      for i in 0..size { y[lane, frame * hop + i] += lanes[lane, frame, i]; }
    }
  }
  return y;
}

def _time_last(x, axis) {
  _require_array(x);
  return moveaxis(_floating(x), axis, -1);
}

def _sample_rate(fs) {
  let rate = _cast(_scalar(fs, "'fs'"), pi.dtype);
  require(rate > 0, "'fs' must be above 0, but is {}", rate);
  return rate;
}

# Whether a window is given by its values, and not by what `get_window` takes.
def _is_listed(window) {
  return _kind(window) != "string" and _kind(window) != "tuple" and window.ndim > 0;
}

def _frame_size(nperseg, otherwise) {
  if nperseg == none { return otherwise; }
  let size = _truncated_count(nperseg, "'nperseg'");
  require(size > 0, "'nperseg' must be at least 1");
  return size;
}

def _window_of(window, size) {
  if not _is_listed(window) { return get_window(window, size); }
  require(window.ndim == 1 and not _is_complex(window), "the window must be real, with one axis");
  require(len(window) == size, "the window has {} points, but a segment has {}", len(window), size);
  return _cast(window, pi.dtype);
}

# The window for the frames of a signal of n samples.
def _frame_window(window, nperseg, n) {
  if not _is_listed(window) { return _window_of(window, minimum(_frame_size(nperseg, 256), n)); }
  require(len(window) > 0, "the window is empty");
  require(len(window) <= n, "the window of {} points is longer than the signal of {}", len(window),
          n);
  return _window_of(window, _frame_size(nperseg, len(window)));
}

# A size of 0, here and below, comes from an empty signal and gives empty results.
def _hop(size, noverlap, otherwise) {
  if noverlap == none { return maximum(size - otherwise, 1); }
  let overlap = _truncated_count(noverlap, "'noverlap'");
  require(overlap < size or size == 0,
          "'noverlap' must be less than the {} samples of a segment, but is {}", size, overlap);
  return maximum(size - overlap, 1);
}

def _frame_points(size, nfft) {
  if nfft == none { return size; }
  let points = _truncated_count(nfft, "'nfft'");
  require(points >= size, "'nfft' must be at least the {} samples of a segment, but is {}", size,
          points);
  return where(size == 0, 0, points);
}

# The mean is that of the differences from the first sample, which a large offset cannot swamp.
def _centred(frames) {
  let size = frames.shape[-1];
  let level = _generate(_with(frames.shape, -1, 1), |at| _level_of(frames, at, size));
  return frames - level;
}

def _level_of(frames, at, size) {
  let first = frames[at];
  return first + _sum_of(size, |i| frames[_with(at, -1, i)] - first) * (1 / size);
}

def _detrended(frames, trend) {
  if trend == "constant" { return _centred(frames); }
  if _kind(trend) == "string" { return detrend(frames, type = trend); }
  if trend == none { return frames; }
  if _kind(trend) == "other" { return _call(trend, frames); }
  require(not trend, "'detrend' must be \"constant\", \"linear\", a function or false");
  return frames;
}

def _is_one_sided(x, return_onesided) { return not _is_complex(x) and bool(return_onesided); }

def _frame_spectra(x, window, hop, points, trend, one_sided) {
  let frames = _detrended(_frames(x, len(window), hop), trend) * window;
  if one_sided { return rfft(frames, points); }
  return fft(frames, points);
}

def _bin_frequencies(points, rate, one_sided) {
  if one_sided { return rfftfreq(points, 1 / rate); }
  return fftfreq(points, 1 / rate);
}

# What turns the squared magnitude of a bin into power per hertz, or into the power of a tone.
def _power_scale(window, rate, scaling) {
  if scaling == "density" { return 1 / (rate * sum(window * window)); }
  require(scaling == "spectrum", "'scaling' must be \"density\" or \"spectrum\"");
  return 1 / sum(window)^2;
}

def _stft_scale(window, rate, scaling) {
  if scaling == "psd" { return sqrt(_power_scale(window, rate, "density")); }
  require(scaling == "spectrum", "'scaling' must be \"spectrum\" or \"psd\"");
  return 1 / abs(sum(window));
}

# x with `edge` samples at both ends as `boundary` says, and then zeros up to `length`.
def _with_boundary(x, edge, length, boundary) {
  if boundary == none or boundary == "zeros" {
    return _generate(_with(x.shape, -1, length), |at| _shifted_or_zero(x, at, edge));
  }
  require(boundary == "even" or boundary == "odd" or boundary == "constant",
          "'boundary' must be \"zeros\", \"even\", \"odd\", \"constant\" or none");
  return _resize(_extend_ends(x, edge, boundary), length);
}

def _shifted_or_zero(x, at, shift) {
  if at[-1] < shift { return _cast(0, x.dtype); }
  return _padded(x, _with(at, -1, at[-1] - shift));
}

# The short-time Fourier transform: frequencies, times, and bins with frequency in the place of
# `axis` and time last. The signal is extended by half a segment as `boundary` says, and `padded`
# with zeros to a whole number of segments. A named window shrinks to a signal shorter than
# `nperseg`, and a complex signal gives both sides. Unlike scipy, it warns of neither, and the bins
# of an empty signal have both axes.
def stft(x, fs = 1.0, window = "hann", nperseg = 256, noverlap = none, nfft = none, detrend = false,
         return_onesided = true, boundary = "zeros", padded = true, axis = -1,
         scaling = "spectrum") {
  let signal, rate = _time_last(x, axis), _sample_rate(fs);
  let taper = _frame_window(window, nperseg, signal.shape[-1]);
  let size = len(taper);
  let hop, points = _hop(size, noverlap, size // 2), _frame_points(size, nfft);
  let one_sided = _is_one_sided(x, return_onesided);

  let edge = where(boundary == none, 0, size // 2);
  let n = signal.shape[-1] + 2 * edge;
  let whole = _with_boundary(signal, edge, n + where(padded, (size - n) % hop, 0), boundary);
  let bins = _frame_spectra(whole, taper, hop, points, detrend, one_sided);
  let start = where(boundary == none, size / 2, 0.0);
  return _bin_frequencies(points, rate, one_sided), (start + hop * arange(bins.shape[-2])) / rate,
         moveaxis(bins * _stft_scale(taper, rate, scaling), -1, _axis(x, axis));
}

def _inverse_frames(bins, points, one_sided) {
  if one_sided { return irfft(bins, points); }
  return ifft(bins, points);
}

# The inverse of `stft` with the same options: times, and the signal whose transform is nearest in
# least squares. As in scipy, there is a time for each row of the result. Unlike scipy, it does not
# warn of samples that no window covers.
def istft(Zxx, fs = 1.0, window = "hann", nperseg = none, noverlap = none, nfft = none,
          input_onesided = true, boundary = true, time_axis = -1, freq_axis = -2,
          scaling = "spectrum") {
  _require_array(Zxx);
  require(Zxx.ndim >= 2, "the transform needs an axis of frequency and one of time");
  let time, frequency = _axis(Zxx, time_axis), _axis(Zxx, freq_axis);
  require(time != frequency, "'time_axis' and 'freq_axis' must differ");
  let place = time - i64(frequency < time);
  let bins = moveaxis(moveaxis(Zxx, frequency, -1), place, -2);

  let natural = where(input_onesided, maximum(2 * bins.shape[-1] - 2, 0), bins.shape[-1]);
  let size = _frame_size(nperseg, natural);
  require(nfft != none or size <= natural + i64(input_onesided),
          "{} bins are too few for segments of {} samples", bins.shape[-1], size);
  let hop = _hop(size, noverlap, size // 2);
  let points = _inverse_points(size, nfft, natural);
  let taper, rate = _window_of(window, size), _sample_rate(fs);

  let frames = _resize(_inverse_frames(bins, points, input_onesided), size);
  let total = _overlap_add(frames * (taper / _stft_scale(taper, rate, scaling)), hop);
  let cover = _overlap_add(_generate(frames.shape[-2:], |at| taper[at.1]^2), hop);
  let edge = where(_is_set(boundary), size // 2, 0);
  let y = _stretch(total / where(cover > 1e-10, cover, 1), edge, len(cover) - 2 * edge);
  let signal = moveaxis(y, -1, place);
  return arange(len(signal)) / rate, signal;
}

def _is_set(option) { return option != none and (_kind(option) == "string" or bool(option)); }

# An odd segment is one longer than its bins suggest.
def _inverse_points(size, nfft, natural) {
  if nfft == none { return maximum(size, natural); }
  return _frame_points(size, nfft);
}

# `count` samples of the last axis, from `first` on.
def _stretch(x, first, count) {
  return _generate(_with(x.shape, -1, maximum(count, 0)), |at| x[_with(at, -1, at[-1] + first)]);
}
