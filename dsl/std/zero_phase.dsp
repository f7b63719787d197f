# Filtering forwards and backwards, without a shift of phase.

# x with `edge` more samples at both ends of its last axis: "zeros", the end held "constant", its
# mirror image ("even"), or that upside down ("odd").
def _extend_ends(x, edge, how) {
  return _along(x, -1, x.shape[-1] + 2 * edge, x,
                |lane| _pad_lane(lane, edge, edge, _end_mode(how), (0, 0), how == "odd"));
}

def _end_mode(how) {
  if how == "zeros" { return "constant"; }
  if how == "constant" { return "edge"; }
  return "reflect";
}

def _edge_length(padtype, padlen, taps) {
  if padtype == none { return 0; }
  require(padtype == "odd" or padtype == "even" or padtype == "constant",
          "'padtype' must be \"odd\", \"even\", \"constant\" or none");
  if padlen == none { return 3 * taps; }
  return _count(padlen, "'padlen'");
}

def _there_and_back(x, edge, padtype, filter) {
  var y = _extend_ends(x, edge, padtype);
  for pass in 0..2 { y = reverse(_call(filter, y)); }
  return _cast(_stretch(y, edge, len(x)), x.dtype);
}

def _zero_phase(x, axis, edge, padtype, filter) {
  let n = x.shape[_axis(x, axis)];
  require(n > edge, "the signal must be longer than 'padlen', which is {}, but has {} samples",
          edge, n);
  return _along(x, axis, n, x, |lane| _there_and_back(lane, edge, padtype, filter));
}

# The state in which a filter has long seen x[0]. It is weak, so that it is rounded only if the
# recursion is.
def _settled(zi, x) { return _weak(zi) * _weak(x[0]); }

# `lfilter` forwards and then backwards, which squares the gain and cancels the phase. The signal is
# first extended by `padlen` samples, by default three times the number of coefficients, as
# `padtype` says: "odd", "even", "constant" or none. Unlike scipy, it has no method "gust".
def filtfilt(b, a, x, axis = -1, padtype = "odd", padlen = none, method = "pad", irlen = none) {
  require(method == "pad", "'method' must be \"pad\"");
  require(irlen == none, "'irlen' belongs to the method \"gust\", which is not supported");
  _require_array(x);
  let zi = lfilter_zi(b, a);
  let edge = _edge_length(padtype, padlen, len(zi) + 1);
  return _zero_phase(_floating(x, b, a).0, axis, edge, padtype,
                     |lane| lfilter(b, a, lane, zi = _settled(zi, lane)).0);
}

# The same with second-order sections, which stay accurate at high orders and in narrow bands.
def sosfiltfilt(sos, x, axis = -1, padtype = "odd", padlen = none) {
  _require_array(x);
  let sections = _section_rows(sos);
  let zi = sosfilt_zi(sections);
  # A section of the first order has a tap less. `clip` gives builds without a heap their bound.
  let short = minimum(sum(sections[:, 2] == 0), sum(sections[:, 5] == 0));
  let taps = 2 * len(sections) + 1 - clip(short, 0, len(sections));
  return _zero_phase(_floating(x, sos).0, axis, _edge_length(padtype, padlen, taps), padtype,
                     |lane| sosfilt(sos, lane, zi = _settled(zi, lane)).0);
}
