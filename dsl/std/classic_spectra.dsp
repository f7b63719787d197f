# Classic names: transforms and tones.

# The orthonormal cosine transform of type 2.
def _classic_dct(x) { return dct(_float_signal(x), norm = "ortho"); }

# The same, with n truncated.
def _classic_fftfreq(n, d = 1.0) {
  return fftfreq(_truncated_count(n, "'n'"), _scalar(d, "'d'"));
}

# The real part of the discrete Fourier transform.
def fft1dreal(x) { return real(fft(x)); }

# The imaginary part of the discrete Fourier transform.
def fft1dimg(x) { return imag(fft(x)); }

# The same as `fft1dreal`. The length need not be a power of two.
def fftReal(x) { return fft1dreal(x); }

# The same as `fft1dimg`. The length need not be a power of two.
def fftImag(x) { return fft1dimg(x); }

def _from_parts(re, im) {
  let samples = _float_signal(re);
  return complex(samples, _partner(im, len(samples)));
}

# The real part of the inverse transform of re + j im.
def ifft1d(re, im) { return real(ifft(_from_parts(re, im))); }

# The magnitude of re + j im.
def fftCombine(re, im) { return abs(_from_parts(re, im)); }

# The sum of two unit sines, of f1 and f2 Hz, for `duration` seconds.
def generateVoiceSignature(f1, f2, duration, fs) {
  let rate = _scalar(fs, "'fs'");
  require(rate > 0, "'fs' must be above 0, but is {}", rate);
  let count = _truncated_count(_scalar(duration, "the duration") * rate, "the number of samples");
  let w1, w2 = 2 * pi * _scalar(f1, "'f1'") / rate, 2 * pi * _scalar(f2, "'f2'") / rate;
  return _generate(count, |i| sin(w1 * i) + sin(w2 * i));
}

# The two tones of a telephone key from 0 to 9, each of amplitude 10, for `duration` seconds.
def generateDtmf(digit, duration, fs) {
  let number = _truncated(digit, "the digit");
  require(0 <= number <= 9, "the digit must be from 0 to 9, but is {}", number);
  # The keypad has rows of three, with 0 in the middle of the fourth.
  let key = where(number == 0, 10, number - 1);
  let rows, columns = [697.0, 770.0, 852.0, 941.0], [1209.0, 1336.0, 1477.0];
  return 10 * generateVoiceSignature(rows[key // 3], columns[key % 3], duration, fs);
}

# The frequencies of the two largest positive magnitudes among the bins whose frequency is not
# negative, in ascending order. They need not be local maxima. The earlier bin wins a tie, and a
# missing one gives 0.
def findDominantPeaks(frequencies, magnitudes) {
  let bins = _taps(frequencies);
  let f, m = _floating(bins, _partner(magnitudes, len(bins)));
  var heights = zeros(2, m.dtype);
  var peaks = zeros(2, f.dtype);
  for i in 0..len(f) {
    if f[i] >= 0 and m[i] > heights[1] {
      heights[1], peaks[1] = m[i], f[i];
      if m[i] > heights[0] { heights, peaks = reverse(heights), reverse(peaks); }
    }
  }
  return [min(peaks), max(peaks)];
}

# As an array of one element, the last of the first ten rows of `table` whose two frequencies are
# each within 3 of those in `peaks`, or -1.
def recoverDtmfDigit(peaks, table) {
  require(peaks.ndim == 1 and len(peaks) >= 2, "there must be two peaks");
  require(table.ndim == 2 and table.shape.1 == 2, "the table must have two columns");
  let pair, pairs = _floating(peaks[:2], table);
  var digit = -1;
  for row in 0..minimum(len(pairs), 10) {
    if all(abs(pairs[row] - pair) <= 3) { digit = row; }
  }
  return [_cast(digit, pair.dtype)];
}
