# Patterns along the first axis, which are all causal. f is a lambda or the name of a function.

def _row(x, i) { return _trusted(|k| x[k], i); }

# y with `row` as its row i. If that is the first, it decides the lengths that y has left open.
def _with_row(y, i, row) {
  var rows = y;
  if not _known(row.size == _given_size(y.shape[1:]).0) {
    if i == 0 { rows = _blank((len(y),) + row.shape, row); }
  }
  rows[i] = row;
  return rows;
}

# f of each element of x, or of each row. It gives numbers, or arrays of one shape.
def map(f: function, x) {
  _require_array(x);
  let example, is_plain = _example(|i| _call(f, _row(x, i)));
  if example.ndim == 0 and is_plain { return _generate(len(x), |i| _call(f, x[i])); }
  var y = _blank((len(x),) + example.shape, example);
  for i in 0..len(x) { y = _with_row(y, i, _call(f, _row(x, i))); }
  return y;
}

# The state after each element or row of x, where f(state, element) gives the next state and the
# first is `init`. A state is a number or an array, and takes the type and the axes of f's result.
def scan(f: function, init, x) {
  _require_array(x);
  let example = _example(|i| _call(f, init, _row(x, i))).0;
  var state = _first_state(init, example, x);
  var y = _blank((len(x),) + state.shape, example);
  for i in 0..len(x) {
    state = _call(f, state, _row(x, i));
    y[i] = state;
  }
  return y;
}

def _first_state(init, example, x) {
  if init.ndim == example.ndim { return _cast(init, example.dtype); }
  if _known(example.size > 0) { return full(example.shape, init, example.dtype); }
  return full(x.shape[1:], init, example.dtype);
}

# The windows of `size` elements or rows of x that start `step` apart, along a new first axis. An
# incomplete one is dropped.
def slide(size, step, x) {
  _require_array(x);
  let width, hop = _whole_count(size, "'size'"), _whole_count(step, "'step'");
  require(width > 0 and hop > 0, "'size' and 'step' must be at least 1");
  return _generate((_frame_count(len(x), width, hop), width) + x.shape[1:],
                   |at| x[(at.0 * hop + at.1,) + at[2:]]);
}
