# The least order with which a recursive filter meets a specification.

# The edges of a band as analog frequencies. A single edge is both of them.
def _specified_edges(w, analog, fs) {
  let first, last, count = _outer_edges(w);
  require(count == 1 or count == 2 and first < last, "a band has one edge, or two that increase");
  return _prewarped(first, analog, fs), _prewarped(last, analog, fs), count;
}

def _unwarped(w, analog, fs) {
  if analog { return w; }
  return arctan(w / 4) * (2 / pi) * _nyquist(none, fs);
}

# The pass band's edges; whether it is a high-pass or a band-stop; and where the stop band starts in
# the prototype whose pass band ends at 1.
def _specification(wp, ws, analog, fs) {
  let p0, p1, count = _specified_edges(wp, analog, fs);
  let s0, s1, stop_count = _specified_edges(ws, analog, fs);
  require(count == stop_count, "'wp' and 'ws' differ in length: {} and {}", count, stop_count);
  if count == 1 {
    require(p0 != s0, "'wp' and 'ws' must differ");
    return p0, p1, s0 < p0, maximum(s0 / p0, p0 / s0);
  }
  if s0 < p0 and p1 < s1 {
    return p0, p1, false, minimum(p0 * p1 / s0 - s0, s1 - p0 * p1 / s1) / (p1 - p0);
  }
  require(p0 < s0 and s1 < p1, "one of 'wp' and 'ws' must lie inside the other");
  # A band-stop does best with one edge moved in until both bands have the same centre.
  let low, high = maximum(p0, s0 * s1 / p1), minimum(p1, s0 * s1 / p0);
  return low, high, true, (high - low) / (s1 - s0);
}

# The order, and the prototype's frequency that the family's Wn stands for. `ripple` is the pass
# band's ripple factor, and `ratio` that of the stop band over it.
def _least_order(family, selectivity, ripple, ratio) {
  if family == "butter" {
    let order = ceil(log(ratio) / log(selectivity));
    return order, ripple^(-1 / order);
  }
  if family == "ellip" {
    return ceil(_landen_descent(1 / ratio, 0.0).0 / _landen_descent(1 / selectivity, 0.0).0), 1.0;
  }
  let order = ceil(arccosh(ratio) / arccosh(selectivity));
  if family == "cheby1" { return order, 1.0; }
  return order, cosh(arccosh(ratio) / order);
}

def _order_and_cutoff(family, wp, ws, gpass, gstop, analog, fs) {
  let ripple, rejection = _ripple_squared(gpass, "'gpass'"), _ripple_squared(gstop, "'gstop'");
  require(ripple < rejection < inf,
          "'gstop' must be finite and above 'gpass', but they are {} and {}", gstop, gpass);
  let low, high, is_inverted, selectivity = _specification(wp, ws, analog, fs);
  let order, edge = _least_order(family, selectivity, sqrt(ripple), sqrt(rejection / ripple));
  let stretch = where(is_inverted, 1 / edge, edge);
  if _known(array(wp).size == 1) {
    return i64(order), _weak(_unwarped(low * stretch, analog, fs));
  }

  require(low < high, "a single edge must be a number, not an array");
  let half_width = stretch * (high - low) / 2;
  let upper = half_width + sqrt(square(half_width) + low * high);
  return i64(order), _weak(_unwarped([low * high / upper, upper], analog, fs));
}

# The order and the Wn for `butter` that lose at most gpass dB up to the edges wp of the pass band,
# and at least gstop dB from the edges ws of the stop band on. Unlike scipy, which searches for the
# best edges of a band-stop to about five digits, it solves for them.
def buttord(wp, ws, gpass, gstop, analog = false, fs = none) {
  return _order_and_cutoff("butter", wp, ws, gpass, gstop, analog, fs);
}

# As `buttord`, for `cheby1`.
def cheb1ord(wp, ws, gpass, gstop, analog = false, fs = none) {
  return _order_and_cutoff("cheby1", wp, ws, gpass, gstop, analog, fs);
}

# As `buttord`, for `cheby2`.
def cheb2ord(wp, ws, gpass, gstop, analog = false, fs = none) {
  return _order_and_cutoff("cheby2", wp, ws, gpass, gstop, analog, fs);
}

# As `buttord`, for `ellip`.
def ellipord(wp, ws, gpass, gstop, analog = false, fs = none) {
  return _order_and_cutoff("ellip", wp, ws, gpass, gstop, analog, fs);
}

def _band_types(wp) {
  if _known(array(wp).size == 1) { return "lowpass", "highpass"; }
  return "bandstop", "bandpass";
}

# The filter of the least order that meets a specification as in `buttord`. `ftype` is "butter",
# "cheby1", "cheby2" or "ellip", and the rest is as in `butter`.
def iirdesign(wp, ws, gpass, gstop, analog = false, ftype = "ellip", output = "ba", fs = none) {
  require(ftype == "butter" or ftype == "cheby1" or ftype == "cheby2" or ftype == "ellip",
          "'ftype' must be \"butter\", \"cheby1\", \"cheby2\" or \"ellip\"");
  let order, Wn = _order_and_cutoff(ftype, wp, ws, gpass, gstop, analog, fs);
  let prototype = _named_prototype(ftype, order, gpass, gstop);
  let passing_zero, stopping_zero = _band_types(wp);
  if _outer_edges(wp).0 < _outer_edges(ws).0 {
    return _from_prototype(prototype, Wn, passing_zero, analog, output, fs);
  }
  return _from_prototype(prototype, Wn, stopping_zero, analog, output, fs);
}
