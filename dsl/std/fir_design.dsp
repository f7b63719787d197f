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
  require(highest < nyquist, "the cutoff {} must be below the Nyquist frequency {}", highest,
          nyquist);
}

# The cutoffs as a list of fractions of the Nyquist frequency.
def _band_edges(cutoff, nyquist) {
  if cutoff.ndim == 0 {
    _require_cutoff(cutoff, cutoff, nyquist);
    return [f64(cutoff / nyquist)];
  }
  _require_signal(cutoff);
  require(len(cutoff) > 0, "there must be at least one cutoff");
  _require_cutoff(min(cutoff), max(cutoff), nyquist);
  require(cutoff[1:] > cutoff[:-1], "the cutoffs must increase");
  return f64(cutoff) / nyquist;
}

def _nyquist(nyq, fs) {
  require(nyq == none or fs == none, "give 'fs' or 'nyq', not both");
  if fs != none { return _scalar(fs, "'fs'") / 2; }
  if nyq != none { return _scalar(nyq, "'nyq'"); }
  return 1;
}

def _design_window(window, count, width, nyquist) {
  if width == none { return get_window(window, count, fftbins = false); }
  return kaiser(count, kaiser_beta(kaiser_atten(count, width / nyquist)));
}

# A linear-phase filter by the window method. `cutoff` is one frequency or the edges of the bands,
# in the units of `fs`. The taps are weak, whatever the arguments are.
def firwin(numtaps, cutoff, width = none, window = "hamming", pass_zero = true, scale = true,
           nyq = none, fs = none) {
  let count = _count(numtaps, "'numtaps'");
  require(count > 0, "'numtaps' must be at least 1");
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
