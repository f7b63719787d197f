# Filtering forwards and backwards, without a shift of phase.

# x with `edge` more samples at both ends of its last axis: the end held "constant", its mirror image
# ("even"), or that upside down ("odd").
def _extend_ends(x, edge, how) {
  return _along(x, -1, x.shape[-1] + 2 * edge, x,
                |lane| _pad_lane(lane, edge, edge, _end_mode(how), (0, 0), how == "odd"));
}

def _end_mode(how) {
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

# `count` samples of x from `first` on, which may lie beyond its ends.
def _extended_block(x, first, count, padtype) {
  let head = clip(-first, 0, count);
  let body = clip(len(x) - first, head, count);
  var block = _blank(count, x);
  block[head:body] = _stretch(x, first + head, body - head);
  if padtype == none { return block; }
  for outside in 0..head + count - body {
    let i = where(outside < head, outside, outside - head + body);
    block[i] = _beyond(x, first + i, _end_mode(padtype), 0, padtype == "odd");
  }
  return block;
}

# Each pass starts in the state in which the filter has long seen its first sample. It goes by blocks,
# so that extending and reversing happen in cache, and the way back overwrites the way there.
def _there_and_back(x, edge, padtype, b, a, zi) {
  let n = len(x);
  let size = maximum(2048, 64 * b.shape.1);
  var y = _blank(n, x);
  var tail = _blank(edge, x);
  var state = zeros(zi.shape, _wide(x).dtype);
  let blocks = (n + 2 * edge + size - 1) // size;
  for turn in 0..2 * blocks {
    let is_back = turn >= blocks;
    let first = where(is_back, 2 * blocks - 1 - turn, turn) * size - edge;
    let count = minimum(size, n + edge - first);
    let from, to = clip(first, 0, n), clip(first + count, 0, n);
    let past = clip(first + count - n, 0, count);
    var block = _blank(count, x);
    if is_back {
      block[:past] = reverse(_stretch(tail, first + count - n - past, past));
      block[past:past + to - from] = reverse(y[from:to]);
      block[past + to - from:] = 0;
    } else {
      block = _extended_block(x, first, count, padtype);
    }
    if turn == 0 or turn == blocks { state = _wide(_cast(zi, _guarded(x).dtype) * block[0]); }
    let filtered, next = _advance(block, b, a, state);
    state = next;
    if is_back {
      y[from:to] = reverse(_stretch(filtered, past, to - from));
    } else {
      y[from:to] = _stretch(filtered, from - first, to - from);
      tail[first + count - n - past:first + count - n] = _stretch(filtered, count - past, past);
    }
  }
  return _cast(y, x.dtype);
}

def _zero_phase(x, axis, edge, padtype, b, a, zi) {
  let n = x.shape[_axis(x, axis)];
  require(n > edge, "the signal must be longer than 'padlen', which is {}, but has {} samples",
          edge, n);
  return _along(x, axis, n, x, |lane| _there_and_back(lane, edge, padtype, b, a, zi));
}

# `lfilter` forwards and then backwards, which squares the gain and cancels the phase. The signal is
# first extended by `padlen` samples, by default three times the number of coefficients, as
# `padtype` says: "odd", "even", "constant" or none. Unlike scipy, it has no method "gust".
def filtfilt(b, a, x, axis = -1, padtype = "odd", padlen = none, method = "pad", irlen = none) {
  require(method == "pad", "'method' must be \"pad\"");
  require(irlen == none, "'irlen' belongs to the method \"gust\", which is not supported");
  _require_array(x);
  let numerator, denominator = _transfer(b, a);
  let rows_b, rows_a = _transfer_rows(numerator, denominator);
  return _zero_phase(_floating(x, numerator, denominator).0, axis,
                     _edge_length(padtype, padlen, rows_b.shape.1), padtype, rows_b, rows_a,
                     _resize(lfilter_zi(b, a), rows_b.shape.1 - 1)[none]);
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
                     _wide(sections[:, :3]), _wide(sections[:, 3:]), zi);
}
