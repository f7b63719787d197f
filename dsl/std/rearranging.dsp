# Padding, shifting and repeating arrays.

def _is_single(setting) { return _kind(setting) != "tuple" and setting.ndim == 0; }

# The values for the two ends of an axis, from a number, a pair, or a pair for each axis.
def _both_ends(setting, a, axis) {
  if _is_single(setting) { return setting, setting; }
  if _is_single(setting[0]) { return _as_pair(setting); }
  require(len(setting) == 1 or len(setting) == a.ndim,
          "expected a pair for each of {} axes, not {} pairs", a.ndim, len(setting));
  return _as_pair(setting[minimum(axis, len(setting) - 1)]);
}

def _as_pair(values) {
  require(1 <= len(values) <= 2, "expected a value for each end of an axis, not {}", len(values));
  return values[0], values[-1];
}

# Element i of the endless mirror image of x. `gap` is 1 if the mirrors repeat the ends, else 0.
def _mirrored(x, i, gap, odd) {
  let last = len(x) - 1;
  let period = maximum(2 * (last + gap), 1);
  let distance = where(i < 0, -i - gap, i);
  let phase = distance % period;
  let value = x[where(phase > last, period - gap - phase, phase)];
  if not odd { return value; }
  # Within the first period the far end has no part, even if it is not finite.
  let rise = where(distance < period, _cast(0, x.dtype), x[last] - x[0]);
  let drift = _cast(2 * (distance // period), x.dtype) * rise;
  let onward = where(phase > last, 2 * x[last] - value, value) + drift;
  return where(i < 0, 2 * x[0] - onward, onward);
}

# Element i of x, where i lies outside it.
def _beyond(x, i, mode, constant, odd) {
  if mode == "constant" { return _truncated_to(constant, x.dtype); }
  if mode == "edge" { return x[where(i < 0, 0, len(x) - 1)]; }
  if mode == "wrap" { return x[i % maximum(len(x), 1)]; }
  return _mirrored(x, i, where(mode == "symmetric", 1, 0), odd);
}

def _pad_lane(x, before, after, mode, constants, odd) {
  let n = len(x);
  var y = _blank(before + n + after, x);
  y[:before] = _generate(before, |i| _beyond(x, i - before, mode, constants.0, odd));
  y[before:before + n] = x;
  y[before + n:] = _generate(after, |i| _beyond(x, n + i, mode, constants.1, odd));
  return y;
}

# Pads this axis and the later ones.
def _pad_from(a, axis, pad_width, mode, constant_values, odd) {
  if axis >= a.ndim { return a; }
  let widths = _both_ends(pad_width, a, axis);
  let before, after = _count(widths.0, "a width"), _count(widths.1, "a width");
  let constants = _both_ends(constant_values, a, axis);
  let n = a.shape[axis];
  require(mode == "constant" or n > 0 or before + after == 0,
          "an empty axis can only be padded with a constant");
  let y = _along(a, axis, before + n + after, a,
                 |lane| _pad_lane(lane, before, after, mode, constants, odd));
  return _pad_from(y, axis + 1, pad_width, mode, constant_values, odd);
}

# The array extended at both ends of each axis. `pad_width` and `constant_values`, by default 0, are
# a number, a pair (before, after), or a pair for each axis. The modes are "constant", "edge",
# "wrap", and the mirrors "reflect" and "symmetric", of which the second repeats the end;
# `reflect_type = "odd"` turns their image upside down about it. Unlike numpy, it has no other
# modes, and its pads stay periodic however long and unequal they are.
def pad(array, pad_width, mode = "constant", constant_values = none, reflect_type = "even") {
  _require_array(array);
  require(mode == "constant" or mode == "edge" or mode == "wrap" or mode == "reflect"
          or mode == "symmetric",
          "'mode' must be \"constant\", \"edge\", \"wrap\", \"reflect\" or \"symmetric\"");
  require(reflect_type == "even" or reflect_type == "odd",
          "'reflect_type' must be \"even\" or \"odd\"");
  require(constant_values == none or mode == "constant",
          "'constant_values' needs the mode \"constant\"");
  require(reflect_type == "even" or mode == "reflect" or mode == "symmetric",
          "'reflect_type' needs the mode \"reflect\" or \"symmetric\"");
  return _pad_from(array, 0, pad_width, mode, _given_or(constant_values, 0), reflect_type == "odd");
}

def _roll_first(x, shift) {
  let n = len(x);
  let k = shift % maximum(n, 1);
  var y = _blank(x.shape, x);
  y[:k] = x[n - k:];
  y[k:] = x[:n - k];
  return y;
}

# The elements moved `shift` places on, with those that leave at one end coming in at the other: in
# the flattened array, or along an axis. Both may be tuples.
def roll(a, shift, axis = none) {
  _require_array(a);
  if axis == none { return reshape(roll(ravel(a), shift, 0), a.shape); }
  if _kind(axis) != "tuple" {
    return swapaxes(_roll_first(swapaxes(a, axis, 0), _integer(shift, "'shift'")), axis, 0);
  }
  if len(axis) == 0 { return a; }
  if _is_single(shift) { return roll(roll(a, shift, axis.0), shift, axis[1:]); }
  require(len(shift) == len(axis), "give one shift, or one for each axis");
  return roll(roll(a, shift[0], axis.0), shift[1:], axis[1:]);
}

# The array reversed along an axis, a tuple of axes, or all.
def flip(m, axis = none) {
  _require_array(m);
  if axis == none { return flip(m, _range(0, m.ndim)); }
  if _kind(axis) != "tuple" { return swapaxes(_reverse(swapaxes(m, axis, 0)), axis, 0); }
  if len(axis) == 0 { return m; }
  return flip(flip(m, axis.0), axis[1:]);
}

# a with leading axes of length 1, as many as it needs to have `rank`.
def _with_rank(a, rank) {
  if a.ndim >= rank { return a; }
  return reshape(a, _unit_shape(rank - a.ndim) + a.shape);
}

# Tiles the last len(counts) axes. Each copy lies along a new axis, which is then merged.
def _tile_last(a, counts) {
  if len(counts) == 0 { return a; }
  let axis, count = a.ndim - len(counts), _count(counts.0, "a number of copies");
  let copies = _generate(a.shape[:axis] + (count,) + a.shape[axis:],
                         |at| a[at[:axis] + at[axis + 1:]]);
  return _tile_last(reshape(copies, _with(a.shape, axis, count * a.shape[axis])), counts[1:]);
}

# Copies of the whole array, end to end. `reps` is their number, or a number for each axis.
def tile(A, reps: tuple) {
  if _kind(reps) != "tuple" { return tile(A, _items(reps)); }
  return _tile_last(_with_rank(array(A), len(reps)), reps);
}

# Each index i, counts[i] times.
def _repeated_indices(counts) {
  var indices = _blank(sum(counts), 0);
  var filled = 0;
  for i in 0..len(counts) {
    indices[filled:filled + counts[i]] = i;
    filled += counts[i];
  }
  return indices;
}

# Each element `repeats` times in a row, in the flattened array or along an axis. `repeats` may hold
# a number for each element.
def repeat(a, repeats, axis = none) {
  let x, along = _with_axis(array(a), axis);
  let n = x.shape[along];
  if repeats.ndim > 0 and not _known(len(repeats) == 1) {
    require(_is_whole(repeats) and repeats.ndim == 1, "'repeats' must be a list of integers");
    require(len(repeats) == n, "there are {} repeats for {} elements", len(repeats), n);
    require(i64(repeats) >= 0, "'repeats' must not be negative");
    return take(x, _repeated_indices(i64(repeats)), along);
  }
  let count = _count(repeats, "'repeats'");
  let copies = _generate(x.shape[:along + 1] + (count,) + x.shape[along + 1:],
                         |at| x[at[:along + 1] + at[along + 2:]]);
  return reshape(copies, _with(x.shape, along, n * count));
}
