# Patterns along the first axis. f is a lambda or the name of a function. An element is a number, a
# row, or a tuple or struct of such. `map`, `scan` and `slide` are causal.

def _require_rows(x) {
  if _kind(x) != "zipped" { _require_array(x); }
}

# f of each element of x. Where f gives tuples, the result is as from `zip`.
def map(f: function, x) {
  _require_rows(x);
  return _each(f, x);
}

# The state after all elements of x, where f(state, element) gives the next state and the first is
# `init`. A state takes the types and the axes of f's result. Sums, products, extremes and bitwise
# operations are computed in any order; any other f in order, unless it is declared `associative`,
# and perhaps `commutative` too. It must then take two states.
def reduce(f: function, init, x, associative = false, commutative = false) {
  _require_rows(x);
  require(_known(associative or not associative) and _known(commutative or not commutative),
          "'associative' and 'commutative' must be known at compile time");
  return _fold(f, init, x, len(x), i64(associative) + i64(associative and commutative));
}

# f applied n times to x, whose lengths it may change.
def iterate(n, f: function, x) { return _fold(f, x, none, _whole_count(n, "'n'"), 0); }

def _with_row(y, i, row) {
  var rows = y;
  rows[i] = row;
  return rows;
}

# The state after each element of x, as `reduce` has them.
def scan(f: function, init, x) {
  _require_rows(x);
  var state = _first_state(f, init, x);
  var y = _parts(1, |part| _blank((len(x),) + part.shape, part), state);
  for i in 0..len(x) {
    state = _call(f, state, _trusted(|k| x[k], i));
    y = _parts(0, |rows, part| _with_row(rows, i, part), y, state);
  }
  return y;
}

def _zip_with(parts, x) {
  if x == none { return parts; }
  _require_rows(x);
  require(len(x) == len(parts.0), "the lengths differ: {} and {}", len(parts.0), len(x));
  return parts + (x,);
}

# An array of tuples, from up to six arrays of one length. It can be indexed, sliced and passed to
# the patterns; its parts are `z.0`, `z.1` and so on, and a function returns each as a result.
def zip(a, b, c = none, d = none, e = none, f = none) {
  _require_rows(a);
  return _zipped(_zip_with(_zip_with(_zip_with(_zip_with(_zip_with((a,), b), c), d), e), f));
}

# Rows of n elements of x, along a new first axis.
def split(n, x) {
  _require_rows(x);
  let width = _whole_count(n, "'n'");
  require(width > 0 and len(x) % maximum(width, 1) == 0,
          "a length of {} does not divide into rows of {}", len(x), width);
  return _parts(1, |part| _reshape(part, (len(x) // width, width) + part.shape[1:]), x);
}

def _rows_joined(x) {
  require(x.ndim > 1, "the elements must be arrays");
  return _reshape(x, (len(x) * x.shape[1],) + x.shape[2:]);
}

# The elements of x, which are arrays, one after another.
def join(x) {
  _require_rows(x);
  return _parts(-1, |part| _rows_joined(part), x);
}

def _windows(width, hop, x) {
  return _generate((_frame_count(len(x), width, hop), width) + x.shape[1:],
                   |at| x[(at.0 * hop + at.1,) + at[2:]]);
}

# The windows of `size` elements of x that start `step` apart, along a new first axis. An incomplete
# one is dropped.
def slide(size, step, x) {
  _require_rows(x);
  let width, hop = _whole_count(size, "'size'"), _whole_count(step, "'step'");
  require(width > 0 and hop > 0, "'size' and 'step' must be at least 1");
  return _parts(1, |part| _windows(width, hop, part), x);
}
