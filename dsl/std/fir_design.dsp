# Designing FIR filters.

# The ideal low-pass response at offset m from the middle, for a cutoff in radians per sample.
def _ideal_lowpass(wc, m) { return where(m == 0, wc / pi, sin(wc * m) / (pi * m)); }

# The Kaiser window's parameter for a stop-band attenuation in dB.
def kaiser_beta(a) {
  return where(a > 50, 0.1102 * (a - 8.7),
               where(a > 21, 0.5842 * (a - 21)^0.4 + 0.07886 * (a - 21), 0.0));
}

# The attenuation in dB of a Kaiser design whose transition is `width` of the Nyquist frequency.
def kaiser_atten(numtaps, width) { return 2.285 * (numtaps - 1) * pi * width + 7.95; }

# The number of taps and the Kaiser window's beta for a ripple of `ripple` dB below 1, and a
# transition that is `width` of the Nyquist frequency.
def kaiserord(ripple, width) {
  let attenuation = abs(_design_number(ripple, "'ripple'"));
  let transition = _design_number(width, "'width'");
  require(attenuation >= 8, "Kaiser's formula needs an attenuation of at least 8 dB, not {}",
          attenuation);
  require(transition > 0, "'width' must be above 0, but is {}", transition);
  let count = ceil((attenuation - 7.95) / 2.285 / (pi * transition) + 1);
  return _count(i64(count), "the number of taps"), kaiser_beta(attenuation);
}

# A tuple or an array of a design's numbers, as a weak array.
def _design_list(values) {
  let list = asarray(values);
  _require_signal(list);
  require(not _is_complex(list), "expected real numbers, not complex ones");
  return _cast(list, pi.dtype);
}

def _passes_zero(pass_zero, edge_count) {
  if _kind(pass_zero) != "string" { return bool(pass_zero); }
  if pass_zero == "lowpass" or pass_zero == "highpass" {
    require(edge_count == 1, "a low-pass or a high-pass has one cutoff, not {}", edge_count);
  } else {
    require(pass_zero == "bandpass" or pass_zero == "bandstop",
            "'pass_zero' must be a flag, \"lowpass\", \"highpass\", \"bandpass\" or \"bandstop\"");
    require(edge_count > 1, "a band-pass or a band-stop has at least two cutoffs");
  }
  return pass_zero == "lowpass" or pass_zero == "bandstop";
}

def _require_cutoff(lowest, highest, nyquist) {
  require(lowest > 0, "the cutoff must be above 0, but is {}", lowest);
  require(highest < 1 or not _known(nyquist == 1),
          "the cutoff {} must be below the Nyquist frequency 1; for hertz, pass fs = ...", highest);
  require(highest < nyquist, "the cutoff {} must be below the Nyquist frequency {}", highest,
          nyquist);
}

# The cutoffs as a list of fractions of the Nyquist frequency.
def _band_edges(cutoff, nyquist) {
  if _kind(cutoff) != "tuple" and cutoff.ndim == 0 {
    _require_cutoff(cutoff, cutoff, nyquist);
    return [f64(cutoff / nyquist)];
  }
  let edges = _design_list(cutoff);
  require(len(edges) > 0, "there must be at least one cutoff");
  _require_cutoff(min(edges), max(edges), nyquist);
  require(edges[1:] > edges[:-1], "the cutoffs must increase");
  return f64(edges) / nyquist;
}

def _nyquist(nyq, fs) {
  require(nyq == none or fs == none, "give 'fs' or 'nyq', not both");
  if fs != none { return _scalar(fs, "'fs'") / 2; }
  if nyq != none { return _scalar(nyq, "'nyq'"); }
  return 1;
}

def _tap_count(numtaps) {
  let count = _count(numtaps, "'numtaps'");
  require(count > 0, "'numtaps' must be at least 1");
  return count;
}

def _design_window(window, count, width, nyquist) {
  if width == none { return get_window(window, count, fftbins = false); }
  return kaiser(count, kaiser_beta(kaiser_atten(count, width / nyquist)));
}

# A linear-phase filter by the window method. `cutoff` is one frequency or the edges of the bands,
# in the units of `fs`. `window` is one of `get_window`. The taps are weak, whatever the arguments
# are.
def firwin(numtaps, cutoff, width = none, window = "hamming", pass_zero = true, scale = true,
           nyq = none, fs = none) {
  let count = _tap_count(numtaps);
  let nyquist = _nyquist(nyq, fs);
  let edges = _band_edges(cutoff, nyquist);
  let n = len(edges);
  let passes_zero = _passes_zero(pass_zero, n);
  let passes_nyquist = passes_zero != (n % 2 == 1);
  require(count % 2 == 1 or not passes_nyquist,
          "a filter that passes the Nyquist frequency, such as a high-pass, needs an odd number of "
          "taps: an even number like {} forces a zero there", count);

  # Each edge adds or takes away a low-pass, and passing the Nyquist frequency adds an impulse.
  let m = _offsets(count);
  let first_sign = where(passes_zero, 1.0, -1.0);
  let impulse = where(passes_nyquist, 1.0, 0.0);
  let ideal = _map(|t| where(t == 0, impulse, 0.0) + first_sign
                       * _sum_of(n, |k| (1 - 2 * (k & 1)) * _ideal_lowpass(pi * edges[k], t)), m);
  let h = _cast(ideal * _design_window(window, count, width, nyquist), pi.dtype);
  if not scale { return h; }

  # The gain is made 1 at 0, at the Nyquist frequency, or in the middle of the first band.
  if _known(passes_zero) { return h / sum(h); }
  let middle = (edges[0] + edges[minimum(n - 1, 1)]) / 2;
  let frequency = _cast(where(passes_zero, 0.0, where(n == 1, 1.0, middle)), pi.dtype);
  return h / sum(h * cos(pi * frequency * m));
}

# The frequencies of a response, with the two of each step moved just apart.
def _response_corners(freq, nyquist) {
  let f = _design_list(freq);
  let n = len(f);
  require(n >= 2 and f[0] == 0 and f[n - 1] == nyquist,
          "'freq' must start at 0 and end at the Nyquist frequency {}", nyquist);
  require(f[1:] >= f[:-1], "the frequencies must not decrease");
  require(f[2:] > f[:-2], "a frequency may be given at most twice");
  require(f[1] > 0 and f[n - 2] < nyquist, "0 and the Nyquist frequency may be given only once");
  let gap = 2^-52 * nyquist;
  return _generate(n, |k| f[k] + where(f[k] == f[maximum(k - 1, 0)] and k > 0, gap, 0)
                          - where(f[k] == f[minimum(k + 1, n - 1)] and k < n - 1, gap, 0));
}

def _mesh_size(nfreqs, count) {
  if nfreqs == none { return 1 + (1 << i64(ceil(log2(count)))); }
  let size = _count(nfreqs, "'nfreqs'");
  require(size > count, "'nfreqs' must be above the {} taps, but is {}", count, size);
  return size;
}

# A linear-phase filter whose gain follows straight lines through the points (freq, gain), from 0 to
# the Nyquist frequency. A frequency that is given twice is a step. The lines are sampled at
# `nfreqs` frequencies, and `window` may be `none`.
def firwin2(numtaps, freq, gain, nfreqs = none, window = "hamming", nyq = none,
            antisymmetric = false, fs = none) {
  let count = _tap_count(numtaps);
  let nyquist = _design_number(_nyquist(nyq, fs), "'fs'");
  let corners, gains = _response_corners(freq, nyquist), _design_list(gain);
  require(len(corners) == len(gains), "'freq' and 'gain' differ in length: {} and {}",
          len(corners), len(gains));
  require(gains[0] == 0 or not antisymmetric, "an antisymmetric filter must have no gain at 0");
  require(gains[-1] == 0 or bool(antisymmetric) != (count % 2 == 1),
          "with this symmetry, {} taps must have no gain at the Nyquist frequency", count);

  let size = _mesh_size(nfreqs, count);
  let mesh = linspace(0, nyquist, size);
  let phase = where(antisymmetric, pi / 2, 0) - (count - 1) / 2 * pi * mesh / nyquist;
  let response = irfft(_polar(interp(mesh, corners, gains), phase));

  # The transform is symmetric only within rounding.
  let ideal = _resize(response, count);
  let h = _cast((ideal + where(antisymmetric, -1, 1) * reverse(ideal)) / 2, pi.dtype);
  if window == none { return h; }
  return h * get_window(window, count, fftbins = false);
}

# The inverse transform of the flat part and of the two slopes, t symbols from the middle. The usual
# quotient is the same function, but cancels near t = 1 / (4 beta).
def _root_raised_cosine(t, beta) {
  return _ideal_lowpass(pi * (1 - beta), t)
         + beta * cos(pi * (t + 0.25)) * _ideal_lowpass(pi, beta * t + 0.25)
         + beta * cos(pi * (t - 0.25)) * _ideal_lowpass(pi, beta * t - 0.25);
}

# The root-raised-cosine pulse of unit energy, with a roll-off `beta` from 0 to 1 and `sps` samples
# per symbol, which need not be whole. Two in a row leave no interference between symbols.
def rrc(numtaps, beta, sps) {
  let rolloff, period = _design_number(beta, "'beta'"), _design_number(sps, "'sps'");
  require(0 <= rolloff <= 1, "the roll-off must be from 0 to 1, but is {}", rolloff);
  require(period > 0, "'sps' must be above 0, but is {}", period);
  let h = _map(|m| _root_raised_cosine(abs(m) / period, rolloff), _offsets(_tap_count(numtaps)));
  return h / sqrt(sum(h * h));
}
