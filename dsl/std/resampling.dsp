# Changing the sample rate, as in scipy.signal. An audio file of the result gets the new rate.

# The gain for each bin of `fft`.
def _spectral_window(window, n) {
  if _kind(window) == "other" { return _call(window, fftfreq(n)); }
  if _is_listed(window) { return _window_of(window, n); }
  return ifftshift(get_window(window, n));
}

def _weighted_bins(bins, n, window, is_real) {
  if window == none { return bins; }
  let gain = _spectral_window(window, n);
  require(len(gain) == n, "the window has {} points, but the signal has {}", len(gain), n);
  if not is_real { return bins * gain; }
  return bins * _generate(bins.shape[-1], |k| (gain[k] + gain[where(k == 0, 0, n - k)]) / 2);
}

def _resample_real(bins, n, num) {
  # If the shorter spectrum has a Nyquist bin, that stands for two bins of the longer.
  let shared = minimum(n, num);
  let nyquist = where(num < n, 2.0, where(num > n, 0.5, 1.0));
  let count = _half_spectrum(shared);
  let kept = _resize(bins, count) * _generate(count, |k| where(2 * k == shared, nyquist, 1.0) / n);
  return irfft(kept, num, norm = "forward");
}

def _resample_complex(bins, n, num) {
  return ifft(_generate(_with(bins.shape, -1, num), |at| _moved_bin(bins, at, n, num) * (1 / n)),
              norm = "forward");
}

def _moved_bin(bins, at, n, num) {
  let k, shared = _signed_bin(at[-1], num), minimum(n, num);
  if 2 * abs(k) > shared { return _cast(0, bins.dtype); }
  let bin = bins[_with(at, -1, where(k < 0, k + n, k))];
  if 2 * abs(k) < shared or num == n { return bin; }
  if num > n { return bin / 2; }
  return bin + bins[_with(at, -1, -k)];
}

def _spectrum_of(x, domain) {
  if domain == "freq" { return x; }
  require(domain == "time", "'domain' must be \"time\" or \"freq\"");
  if _is_complex(x) { return fft(x); }
  return rfft(x);
}

def _fourier_resample(x, num, window, domain) {
  let n = x.shape[-1];
  let bins = _weighted_bins(_spectrum_of(x, domain), n, window, not _is_complex(x));
  if _is_complex(x) { return _resample_complex(bins, n, num); }
  return _resample_real(bins, n, num);
}

# One period of a signal as `num` samples, by cutting or padding its spectrum. With the samples'
# times `t`, it also gives the new times. `window` weights the spectrum: a name, the gain of each
# bin, or a function of `fftfreq`. With domain = "freq", x is the spectrum. Unlike scipy, it keeps
# both halves of the Nyquist bin when a complex signal shrinks to two samples.
def resample(x, num, t = none, axis = 0, window = none, domain = "time") {
  let signal, count = _time_last(x, axis), _count(num, "'num'");
  let n = signal.shape[-1];
  require(n > 0, "the signal is empty");
  require(count > 0, "'num' must be at least 1");
  let rows = _fourier_resample(signal, count, window, domain);
  let y = _at_rate(moveaxis(rows, -1, axis), x, count, n);
  if t == none { return y; }
  _require_signal(t);
  require(len(t) > 1, "'t' must hold at least two times");
  return y, t[0] + _generate(count, |i| i * (n / count)) * (t[1] - t[0]);
}

def _rate_factor(k, name) {
  let factor = _whole_count(k, name);
  require(1 <= factor <= 2^31, "a factor must be between 1 and 2^31, but is {}", factor);
  return factor;
}

# At an unchanged rate the signal passes as it is: the filter is one tap of 1.
def _resampling_taps(window, up, down) {
  let changes = up != down;
  if _is_listed(window) {
    _require_signal(window);
    require(len(window) > 0, "the filter has no taps");
    let taps = _weak(window);
    return _generate(where(changes, len(taps), 1), |k| where(changes, taps[k] * (1.0 * up), 1));
  }
  let faster = maximum(up, down);
  return firwin(where(changes, 20 * faster + 1, 1), 1 / maximum(faster, 2), window = window)
       * (1.0 * up);
}

def _is_level(padtype) {
  return padtype == "mean" or padtype == "median" or padtype == "minimum" or padtype == "maximum";
}

def _level(x, padtype) {
  if padtype == "mean" { return mean(x); }
  if padtype == "median" { return median(x); }
  if padtype == "minimum" { return min(x); }
  return max(x);
}

# `length` samples of x, filtered about the middle of h.
def _polyphase(x, h, up, down, length, padtype, cval) {
  let middle = (len(h) - 1) // 2;
  if not _is_level(padtype) {
    return _upfirdn_extended(x, h, up, down, middle, length, padtype, _given_or(cval, 0));
  }
  let level = _level(x, padtype);
  return _upfirdn(x - level, h, up, down, middle, length) + level;
}

# The signal at up / down times its rate, through a polyphase low-pass without delay: of n samples
# come n * up / down, rounded up. `window` is that of the filter's design, or its taps. Beyond its
# ends the signal is `cval`, by default 0; or, by `padtype`, its "mean", "median", "minimum" or
# "maximum", or what a mode of `upfirdn` makes it.
def resample_poly(x, up, down, axis = 0, window = ("kaiser", 5.0), padtype = "constant",
                  cval = none) {
  let n = x.shape[_axis(x, axis)];
  require(cval == none or padtype == "constant", "'cval' goes only with padtype = \"constant\"");
  let rise, fall = _rate_factor(up, "'up'"), _rate_factor(down, "'down'");
  require(f32(1.0 * rise * n) <= 2^60, "the result is too large");
  let length = (n * rise + fall - 1) // fall;
  let common = gcd(rise, fall);
  let p, q = rise // common, fall // common;
  let signal, taps = _floating(_floating(x), _resampling_taps(window, p, q));
  let y = _along(signal, axis, length, signal,
                 |lane| _polyphase(lane, taps, p, q, length, padtype, cval));
  return _at_rate(y, x, rise, fall);
}

def _decimated(x, q, n, ftype, zero_phase, length) {
  let order = _count(_given_or(n, where(ftype == "fir", 20 * q, 8)), "the order 'n'");
  if ftype == "fir" {
    require(q > 1, "a FIR filter needs a factor of at least 2");
    let taps = _floating(x, firwin(order + 1, 1 / q)).1;
    let offset = where(zero_phase, order // 2, 0);
    return _along(x, -1, length, x, |lane| _upfirdn(lane, taps, 1, q, offset, length));
  }
  require(ftype == "iir", "'ftype' must be \"iir\" or \"fir\"");
  let sos = cheby1(order, 0.05, 0.8 / q, output = "sos");
  if zero_phase { return _along(x, -1, length, x, |lane| sosfiltfilt(sos, lane)[::q]); }
  return _along(x, -1, length, x, |lane| sosfilt(sos, lane)[::q]);
}

# Every q-th sample after a low-pass of order n: a Chebyshev filter, by default of order 8 ("iir"),
# or a Hamming design, by default of order 20 q ("fir"). Unless `zero_phase` is false, the result is
# not delayed. Unlike scipy, `ftype` cannot be a filter.
def decimate(x, q, n = none, ftype = "iir", axis = -1, zero_phase = true) {
  let signal, factor = _time_last(x, axis), _rate_factor(q, "'q'");
  let length = (signal.shape[-1] + factor - 1) // factor;
  let y = _decimated(signal, factor, n, ftype, zero_phase, length);
  return _at_rate(moveaxis(y, -1, axis), x, 1, factor);
}
