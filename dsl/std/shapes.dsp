# Shapes, joining and selecting.

# The numbers of a tuple as an array; an array or a scalar as it is.
def array(object, dtype = none) {
  if dtype != none { return _cast(array(object), dtype); }
  if _kind(object) != "tuple" { return +object; }
  if len(object) == 0 { return []; }
  return concatenate(_as_rows(object));
}

# The same as `array`.
def asarray(a, dtype = none) { return array(a, dtype); }

def _as_rows(items) {
  if len(items) == 1 { return ([array(items.0)],); }
  return _as_rows(items[:1]) + _as_rows(items[1:]);
}

# The elements in row-major order, along one axis.
def ravel(a) {
  if a.ndim == 0 { return [a]; }
  if a.ndim == 1 { return a; }
  return _reshape(a, a.size);
}

# The same elements with other lengths, of which one may be the constant -1 for "what is left".
def reshape(a, newshape: tuple) {
  if _kind(newshape) != "tuple" { return reshape(a, _items(newshape)); }
  if a.ndim == 0 { return reshape([a], newshape); }
  let given, open = _given_size(newshape);
  require(open <= 1, "only one length may be -1");
  if open == 1 {
    require(given > 0 and a.size % given == 0, "{} elements do not divide into parts of {}", a.size,
            given);
  } else {
    require(a.size == given, "{} elements do not fill a shape of {}", a.size, given);
  }
  if len(newshape) == 1 { return ravel(a); }
  return _reshape(a, _completed(newshape, a.size // maximum(given, 1)));
}

# A scalar, or an array of fixed length, as a tuple.
def _items(a) {
  if a.ndim == 0 { return (a,); }
  require(a.ndim == 1 and _known(0 < len(a) <= 16), "expected a number or a tuple of numbers");
  if len(a) == 1 { return (a[0],); }
  return (a[0],) + _items(a[1:]);
}

# The product of the lengths other than -1, and how many are -1.
def _given_size(lengths) {
  if len(lengths) == 0 { return 1, 0; }
  let size, open = _given_size(lengths[1:]);
  if _known(lengths.0 == -1) { return size, open + 1; }
  return _count(lengths.0, "a length") * size, open;
}

def _completed(lengths, rest) {
  if len(lengths) == 0 { return lengths; }
  if _known(lengths.0 == -1) { return (rest,) + lengths[1:]; }
  return lengths[:1] + _completed(lengths[1:], rest);
}

# The array with two axes exchanged.
def swapaxes(a, axis1, axis2) { return _transpose(a, _axis(a, axis1), _axis(a, axis2)); }

# The array with one axis in another place.
def moveaxis(a, source, destination) {
  let from, to = _axis(a, source), _axis(a, destination);
  let others = _range(0, from) + _range(from + 1, a.ndim);
  return _transpose(a, others[:to] + (from,) + others[to:]);
}

# The tuple (first, first + 1, ...), which ends before `limit`.
def _range(first, limit) {
  if first >= limit { return (0,)[:0]; }
  return (first,) + _range(first + 1, limit);
}

# Applies f to each lane of x along an axis. It gives `length` elements of the type of `like`.
def _along(x, axis, length, like, f) {
  let time = _axis(x, axis);
  if x.ndim == 1 { return _call(f, x); }
  let lanes = _lanes(x, time);
  var y = _blank((len(lanes), length), like);
  for lane in 0..len(lanes) {
    y[lane] = _call(f, lanes[lane]);
  }
  return _cast(_from_lanes(y, x.shape, time), like.dtype);
}

# A matrix whose rows are the lanes of x along an axis.
def _lanes(x, axis) {
  let moved = moveaxis(x, axis, -1);
  if x.ndim == 2 { return moved; }
  return _reshape(moved, (_given_size(moved.shape[:-1]).0, moved.shape[-1]));
}

# The inverse, for rows of any length that came from an array of this shape.
def _from_lanes(lanes, shape, axis) {
  if len(shape) == 2 { return moveaxis(lanes, -1, axis); }
  return moveaxis(_reshape(lanes, shape[:axis] + shape[axis + 1:] + (lanes.shape.1,)), -1, axis);
}

# A tuple or a list of arrays, joined along an axis. Unlike numpy, a scalar may stand among signals.
def concatenate(arrays: tuple, axis = 0) {
  if _kind(arrays) != "tuple" {
    require(arrays.ndim >= 2 and axis == 0, "expected a tuple or a list of arrays");
    return reshape(arrays, (len(arrays) * arrays.shape.1,) + arrays.shape[2:]);
  }
  require(len(arrays) > 0, "there is nothing to join");
  if len(arrays) == 1 {
    if axis == none or array(arrays.0).ndim == 0 { return ravel(array(arrays.0)); }
    return array(arrays.0);
  }
  let half = len(arrays) // 2;
  let a, b = _promote(concatenate(arrays[:half], axis), concatenate(arrays[half:], axis));
  if axis == none { return _joined(a, b, 0); }
  return _joined(a, b, _axis(a, axis));
}

def _joined(a, b, axis) {
  require(a.ndim == b.ndim, "the arrays differ in their number of axes: {} and {}", a.ndim, b.ndim);
  _require_lengths(_with(a.shape, axis, 0), _with(b.shape, axis, 0),
                   "the arrays differ in a length that is not joined: {} and {}");
  let split = a.shape[axis];
  return _generate(_with(a.shape, axis, split + b.shape[axis]), |at| _either(a, b, axis, split, at));
}

def _either(a, b, axis, split, at) {
  if at[axis] < split { return a[at]; }
  return b[_with(at, axis, at[axis] - split)];
}

# Two tuples of as many lengths must be equal. The message shows the first pair that is not.
def _require_lengths(a, b, message) {
  if len(a) == 0 { return; }
  require(a.0 == b.0, message, a.0, b.0);
  _require_lengths(a[1:], b[1:], message);
}

# The positions, in row-major order, of the elements that are not zero.
def flatnonzero(a) { return _trusted(|flags| _places_of(flags), ravel(bool(a))); }

def _places_of(flags) {
  var found = _blank(len(flags), 0);
  var count = 0;
  # Empty stretches are skipped. Within the others there is no branch, which noise would make
  # unpredictable.
  for stretch in 0..(len(flags) + 31) >> 5 {
    let first, end = 32 * stretch, minimum(32 * stretch + 32, len(flags));
    if end - first == 32 and _sum_of(32, |i| u8(flags[first + i])) == 0 { continue; }
    for i in first..end {
      found[count] = i;
      count += flags[i];
    }
  }
  return found[:count];
}

# The elements at some indices, along an axis or of the flattened array. Negative indices count from
# the end.
def take(a, indices, axis = none) {
  if axis == none { return take(ravel(a), indices, 0); }
  let along = _axis(a, axis);
  let list = _index_list(array(indices), a.shape[along], true);
  let end = along + list.ndim;
  if list.ndim == 0 { return moveaxis(a, along, 0)[list]; }
  return _generate(a.shape[:along] + list.shape + a.shape[along + 1:],
                   |at| a[at[:along] + (list[at[along:end]],) + at[end:]]);
}

# A subscript that is an array, as indices that are known to be in range.
def _index_list(subscript, length, counts_from_end) {
  if _kind(subscript) == "bool" {
    require(len(subscript) == length, "the mask has length {}, but the array has length {}",
            len(subscript), length);
    return flatnonzero(subscript);
  }
  require(_kind(subscript) == "integer" or _known(subscript.size == 0),
          "indices must be integers or a mask; convert them with i64(...)");
  let list = i64(subscript);
  let lowest, highest = _reduce("min", list, none), _reduce("max", list, none);
  require(lowest >= where(counts_from_end, -length, 0), "index {} is out of range for length {}",
          lowest, length);
  require(highest < length, "index {} is out of range for length {}", highest, length);
  if counts_from_end { return where(list < 0, list + length, list); }
  return list;
}

# A mask of several axes, which stands for those of x from `axis` on, as a list of indices for each.
def _mask_lists(mask, x, axis) {
  require(axis + mask.ndim <= x.ndim, "the mask has more axes than the array");
  _require_lengths(mask.shape, x.shape[axis:axis + mask.ndim],
                   "the mask has length {}, but the array has length {}");
  return _unravel(flatnonzero(mask), mask.shape);
}

def _unravel(positions, shape) {
  if len(shape) == 1 { return (positions,); }
  let last = maximum(shape[-1], 1);
  return _unravel(positions // last, shape[:-1]) + (positions % last,);
}
