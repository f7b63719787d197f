# Recursive filters.

# x filtered by the transfer function b / a. With the state `zi`, the result is the output and the
# final state. Unlike scipy, a single-precision signal is filtered in double precision wherever
# single would lose more than 0.001 of the peak.
def lfilter(b, a, x, axis = -1, zi = none) {
  _require_array(x);
  let numerator, denominator = _transfer(b, a);
  if zi == none and _known(len(denominator) == 1) {
    let signal, taps = _floating(x, numerator / denominator[0]);
    return _along(signal, axis, x.shape[_axis(x, axis)], signal, |lane| fir(lane, taps));
  }
  let signal = _recursed(x, numerator, denominator, zi);
  let rows_b, rows_a = _transfer_rows(numerator, denominator);
  if zi == none { return _recurse(signal, rows_b, rows_a, axis); }
  let y, zf = _recurse_from(signal, rows_b, rows_a, axis, array(zi)[none]);
  return y, zf[0];
}

def _transfer(b, a) {
  let numerator, denominator = _taps(array(b)), _taps(array(a));
  require(len(numerator) > 0 and len(denominator) > 0, "'b' and 'a' must not be empty");
  require(denominator[0] != 0, "a[0] must not be zero");
  return numerator, denominator;
}

# A transfer function as one section. Without feedback, it has no row of a.
def _transfer_rows(b, a) {
  let width, leading = maximum(len(b), len(a)), _wide(a[0]);
  if _known(len(a) == 1) { return (_wide(b) / leading)[none], none; }
  return _resize(_wide(b) / leading, width)[none], _resize(_wide(a) / leading, width)[none];
}

# Runs sections over one lane, from a state in double precision. Without feedback, the state is
# simply what earlier samples add to the next outputs.
def _advance(x, rows_b, rows_a, state) {
  if rows_a != none {
    let b, a = _promote(rows_b, rows_a);
    return _iir(x, b, a, state);
  }
  let n, order = len(x), state.shape.1;
  var y = _conv(x, _cast(rows_b[0], x.dtype), 0, n + order);
  y[:order] += _cast(state[0], x.dtype);
  return _cast(y[:n], x.dtype), _generate(state.shape, |at| _wide(y[n + at.1]));
}

# x filtered by a cascade of second-order sections, each a row b0, b1, b2, 1, a1, a2. `zi` and the
# precision are as in `lfilter`, with a leading axis for the sections.
def sosfilt(sos, x, axis = -1, zi = none) {
  _require_array(x);
  let sections = _section_rows(sos);
  let signal = _recursed(x, sections, sections, zi);
  let b, a = _wide(sections[:, :3]), _wide(sections[:, 3:]);
  if zi == none { return _recurse(signal, b, a, axis); }
  return _recurse_from(signal, b, a, axis, array(zi));
}

def _section_rows(sos) {
  _require_array(sos);
  if sos.ndim == 1 { return _section_rows(sos[none]); }
  require(sos.ndim == 2 and sos.shape.1 == 6, "'sos' must have a row of six for each section");
  require(sos[:, 3] == 1, "each section's fourth coefficient must be 1");
  if _known(sos.shape.1 == 6) { return sos; }
  return _generate((len(sos), 6), |at| sos[at]);
}

# x in the type of the output.
def _recursed(x, b, a, zi) {
  if zi == none { return _floating(x, b, a).0; }
  return _floating(x, b, a, array(zi)).0;
}

def _wide(x) {
  if _is_complex(x) { return cf64(x); }
  return f64(x);
}

# Runs sections from rest.
def _recurse(x, rows_b, rows_a, axis) {
  let b, a = _promote(rows_b, rows_a);
  let rest = zeros((len(a), a.shape.1 - 1), _wide(x).dtype);
  if x.ndim != 2 or _axis(x, axis) != 0 {
    return _along(x, axis, x.shape[_axis(x, axis)], x, |lane| _iir(lane, b, a, rest).0);
  }
  # Interleaved channels go straight to their columns, which saves a transposition.
  var y = _blank(x.shape, x);
  for channel in 0..x.shape.1 { y[:, channel] = _iir(x[:, channel], b, a, rest).0; }
  return _cast(y, x.dtype);
}

# Runs sections from a state, which has an axis for them and then those of x.
def _recurse_from(x, b, a, axis, zi) {
  let time = _axis(x, axis);
  let shape = (len(b),) + _with(x.shape, time, b.shape.1 - 1);
  require(zi.ndim == len(shape), "'zi' has the wrong number of axes for this signal");
  _require_lengths((shape.0, shape[time + 1]), (len(zi), zi.shape[time + 1]),
                   "'zi' must have length {} to suit the filter, not {}");
  let start = _wide(zeros(shape, _guarded(x).dtype) + zi);
  if x.ndim == 1 {
    let y, zf = _advance(x, b, a, start);
    return y, _cast(zf, x.dtype);
  }
  var lanes = _lanes(x, time);
  let moved = moveaxis(start, time + 1, -1);
  let starts = _reshape(moved, (len(b), len(lanes), b.shape.1 - 1));
  var states = starts;
  for lane in 0..len(lanes) {
    lanes[lane], states[:, lane] = _advance(lanes[lane], b, a, starts[:, lane]);
  }
  return _cast(_from_lanes(lanes, x.shape, time), x.dtype),
         _cast(moveaxis(_reshape(states, moved.shape), -1, time + 1), x.dtype);
}
