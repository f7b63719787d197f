# Designing recursive filters.

def _band_type(btype) {
  if btype == "lowpass" or btype == "low" or btype == "lp" or btype == "l" { return "lowpass"; }
  if btype == "highpass" or btype == "high" or btype == "hp" or btype == "h" { return "highpass"; }
  if btype == "bandpass" or btype == "band" or btype == "bp" or btype == "pass" {
    return "bandpass";
  }
  require(btype == "bandstop" or btype == "stop" or btype == "bs" or btype == "bands",
          "'btype' must be \"lowpass\", \"highpass\", \"bandpass\" or \"bandstop\"");
  return "bandstop";
}

# The first and the last of a number, a list or a tuple of frequencies, and how many there are.
def _outer_edges(Wn) {
  let edges = _doubles(Wn);
  require(not _is_complex(edges), "a cutoff must be real");
  require(len(edges) > 0, "there must be at least one cutoff");
  return edges[0], edges[-1], len(edges);
}

# The analog frequency that the bilinear transformation at a rate of 2 takes to a cutoff.
def _prewarped(cutoff, analog, fs) {
  if analog {
    require(fs == none, "an analog filter has no 'fs'");
    require(0 < cutoff < inf, "the cutoff must be above 0 and finite, but is {}", cutoff);
    return cutoff;
  }
  let nyquist = _nyquist(none, fs);
  _require_cutoff(cutoff, cutoff, nyquist);
  return 4 * tan(pi * (cutoff / nyquist) / 2);
}

# The analog filter that has the shape of a prototype in the given band.
def _moved_to_band(prototype, Wn, band, analog, fs) {
  let z, p, k = prototype;
  let first, last, count = _outer_edges(Wn);
  let low = _prewarped(first, analog, fs);
  if band == "lowpass" or band == "highpass" {
    require(count == 1, "a low-pass or a high-pass has one cutoff, not {}", count);
    if band == "lowpass" { return lp2lp_zpk(z, p, k, low); }
    return lp2hp_zpk(z, p, k, low);
  }
  require(count == 2, "a band-pass or a band-stop has two cutoffs, not {}", count);
  require(first < last, "the cutoffs must increase");
  let high = _prewarped(last, analog, fs);
  if band == "bandpass" { return lp2bp_zpk(z, p, k, sqrt(low * high), high - low); }
  return lp2bs_zpk(z, p, k, sqrt(low * high), high - low);
}

def _in_output_form(system, output, analog) {
  let z, p, k = system;
  if output == "zpk" { return _weak(z), _weak(p), _weak(k); }
  if output == "sos" { return _weak(_sections_of(z, p, k, none, analog)); }
  require(output == "ba", "'output' must be \"ba\", \"zpk\" or \"sos\"");
  return _weak(k * real(poly(z))), _weak(real(poly(p)));
}

def _from_prototype(prototype, Wn, btype, analog, output, fs) {
  let moved = _moved_to_band(prototype, Wn, _band_type(btype), analog, fs);
  if analog { return _in_output_form(moved, output, true); }
  return _in_output_form(bilinear_zpk(moved.0, moved.1, moved.2, 2), output, false);
}

# A Butterworth filter of order N, flat in the pass band and 3 dB down at Wn. Wn is in the units of
# `fs`, or else a fraction of the Nyquist frequency, or radians per second if `analog`. `btype` is
# "low" or "high", or "band" or "stop", which take two frequencies and double the order. `output`
# is "ba", "zpk" or "sos"; only sections stay accurate for a high order or a narrow band. The result
# is weak. Unlike scipy, zeros and poles are always complex arrays, and options are in lower case.
def butter(N, Wn, btype = "low", analog = false, output = "ba", fs = none) {
  return _from_prototype(buttap(N), Wn, btype, analog, output, fs);
}

# A Chebyshev filter of type I, whose pass band has rp dB of ripple and ends at Wn. The rest is as
# in `butter`.
def cheby1(N, rp, Wn, btype = "low", analog = false, output = "ba", fs = none) {
  return _from_prototype(cheb1ap(N, rp), Wn, btype, analog, output, fs);
}

# A Chebyshev filter of type II, whose stop band is rs dB down and starts at Wn. The rest is as in
# `butter`.
def cheby2(N, rs, Wn, btype = "low", analog = false, output = "ba", fs = none) {
  return _from_prototype(cheb2ap(N, rs), Wn, btype, analog, output, fs);
}

# An elliptic filter, whose pass band has rp dB of ripple and ends at Wn, and whose stop band is
# rs dB down. The rest is as in `butter`.
def ellip(N, rp, rs, Wn, btype = "low", analog = false, output = "ba", fs = none) {
  return _from_prototype(ellipap(N, rp, rs), Wn, btype, analog, output, fs);
}

# A Bessel filter, whose analog form has the flattest group delay. `norm` is as in `besselap`, and
# the rest as in `butter`.
def bessel(N, Wn, btype = "low", analog = false, output = "ba", norm = "phase", fs = none) {
  return _from_prototype(besselap(N, norm), Wn, btype, analog, output, fs);
}

def _named_prototype(ftype, N, rp, rs) {
  if ftype == "butter" or ftype == "butterworth" { return buttap(N); }
  if ftype == "bessel" or ftype == "bessel_phase" { return besselap(N, "phase"); }
  if ftype == "bessel_delay" { return besselap(N, "delay"); }
  if ftype == "bessel_mag" { return besselap(N, "mag"); }
  if ftype == "cheby1" or ftype == "chebyshev1" or ftype == "chebyshevi" {
    require(rp != none, "a Chebyshev filter of type I needs 'rp'");
    return cheb1ap(N, rp);
  }
  if ftype == "cheby2" or ftype == "chebyshev2" or ftype == "chebyshevii" {
    require(rs != none, "a Chebyshev filter of type II needs 'rs'");
    return cheb2ap(N, rs);
  }
  require(ftype == "ellip" or ftype == "elliptic" or ftype == "cauer",
          "'ftype' must be \"butter\", \"cheby1\", \"cheby2\", \"ellip\" or \"bessel\"");
  require(rp != none and rs != none, "an elliptic filter needs 'rp' and 'rs'");
  return ellipap(N, rp, rs);
}

# The design that `ftype` names: "butter", "cheby1", "cheby2", "ellip" or "bessel".
def iirfilter(N, Wn, rp = none, rs = none, btype = "band", analog = false, ftype = "butter",
              output = "ba", fs = none) {
  return _from_prototype(_named_prototype(ftype, N, rp, rs), Wn, btype, analog, output, fs);
}

# The denominator that a notch and a peak share.
def _resonance(w0, Q, fs) {
  let centre, quality = _weak(_scalar(w0, "'w0'")), _weak(_scalar(Q, "'Q'"));
  let nyquist = _weak(_nyquist(none, fs));
  require(0 <= centre <= nyquist, "'w0' must be from 0 to the Nyquist frequency {}, but is {}",
          nyquist, centre);
  require(quality > 0, "'Q' must be above 0, but is {}", quality);
  let radians = pi * (centre / nyquist);
  let gain = 1 / (1 + tan(radians / quality / 2));
  return [1, -2 * gain * cos(radians), 2 * gain - 1], gain;
}

# b and a of a second-order filter that removes the frequency w0, and is 3 dB down over a width of
# w0 / Q.
def iirnotch(w0, Q, fs = 2.0) {
  let a, gain = _resonance(w0, Q, fs);
  return [gain, a[1], gain], a;
}

# b and a of a second-order filter that passes only w0, with a 3 dB width of w0 / Q.
def iirpeak(w0, Q, fs = 2.0) {
  let a, gain = _resonance(w0, Q, fs);
  return [1 - gain, 0, gain - 1], a;
}
