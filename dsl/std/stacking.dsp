# Stacking arrays, and adding and removing axes.

# The array with a new axis of length 1 at that place.
def expand_dims(a, axis) {
  let x = array(a);
  let place = _axis(zeros(_unit_shape(x.ndim + 1)), axis);
  return reshape(x, x.shape[:place] + (1,) + x.shape[place:]);
}

def _without_ones(lengths) {
  if len(lengths) == 0 { return lengths; }
  if _known(lengths.0 == 1) { return _without_ones(lengths[1:]); }
  return lengths[:1] + _without_ones(lengths[1:]);
}

def _shaped(a, shape) {
  if len(shape) == 0 { return ravel(a)[0]; }
  return reshape(a, shape);
}

# The array without one axis of length 1, or without all such. Unlike numpy, it keeps an axis whose
# length is left to run time, unless `axis` names it.
def squeeze(a, axis = none) {
  if axis == none { return _shaped(a, _without_ones(a.shape)); }
  let place = _axis(a, axis);
  require(a.shape[place] == 1, "the axis has length {}, not 1", a.shape[place]);
  return _shaped(a, a.shape[:place] + a.shape[place + 1:]);
}

# `values` joined to the end of `arr`: along an axis, or with both flattened.
def append(arr, values, axis = none) { return concatenate((arr, values), axis); }

# The tuple of what f makes of each array in a tuple.
def _each_array(arrays, f) {
  require(_kind(arrays) == "tuple" and len(arrays) > 0, "expected a tuple or a list of arrays");
  let first = (_call(f, array(arrays.0)),);
  if len(arrays) == 1 { return first; }
  return first + _each_array(arrays[1:], f);
}

# Arrays of one shape, joined along a new axis.
def stack(arrays: tuple, axis = 0) {
  return concatenate(_each_array(arrays, |a| expand_dims(a, axis)), axis);
}

# Signals joined end to end, or matrices side by side.
def hstack(tup: tuple) {
  let arrays = _each_array(tup, |a| _with_rank(a, 1));
  return concatenate(arrays, minimum(arrays.0.ndim - 1, 1));
}

# Signals as the rows of a matrix, or matrices one below the other.
def vstack(tup: tuple) { return concatenate(_each_array(tup, |a| _with_rank(a, 2)), 0); }

def _as_columns(a) {
  if a.ndim >= 2 { return a; }
  return ravel(a)[:, none];
}

# Signals as the columns of a matrix, which is how channels lie, or matrices side by side.
def column_stack(tup: tuple) { return concatenate(_each_array(tup, |a| _as_columns(a)), 1); }
