# Sorting and searching.

def _less(a, b) { return ~(a >= b) & ~isnan(a); }

# NaN comes last, and complex numbers go by their real parts first.
def _precedes(a, b) {
  if not _is_complex(a) { return _less(a, b); }
  let rank_a, rank_b = 2 * isnan(a.real) + isnan(a.imag), 2 * isnan(b.real) + isnan(b.imag);
  let earlier = _less(a.real, b.real) | (~_less(b.real, a.real) & _less(a.imag, b.imag));
  return where(rank_a == rank_b, earlier, rank_a < rank_b);
}

# A bottom-up merge sort, which gives the sorted elements or, if `indices`, where they were. Runs go
# to and fro between the halves of a buffer. Their lengths differ by at most one, so two can be
# merged from both ends at once without running out: two chains that the processor overlaps.
def _merge_sort(x, indices) {
  let n = len(x);
  var keys = _resize(x, 2 * n);
  var places = arange(where(indices, 2 * n, 0));
  var source = 0;
  var depth = 0;
  while 1 << depth < n { depth += 1; }
  while depth > 0 {
    let offset = n - 2 * source;
    for pair in 0..1 << (depth - 1) {
      let start = source + (2 * pair * n >> depth);
      let middle = source + ((2 * pair + 1) * n >> depth);
      let end = source + ((2 * pair + 2) * n >> depth);
      var left, right, last_left, last_right = start, middle, middle - 1, end - 1;
      for k in 0..(end - start) // 2 {
        let overtakes = _precedes(keys[right], keys[left]);
        let trails = _precedes(keys[last_right], keys[last_left]);
        let low, high = where(overtakes, right, left), where(trails, last_left, last_right);
        keys[offset + start + k], keys[offset + end - 1 - k] = keys[low], keys[high];
        if indices {
          places[offset + start + k], places[offset + end - 1 - k] = places[low], places[high];
        }
        left, right = left + ~overtakes, right + overtakes;
        last_left, last_right = last_left - trails, last_right - ~trails;
      }
      if (end - start) % 2 == 1 {
        let rest, centre = where(left == last_left, left, right), offset + (start + end) // 2;
        keys[centre] = keys[rest];
        if indices { places[centre] = places[rest]; }
      }
    }
    source += offset;
    depth -= 1;
  }
  if indices { return _generate(n, |i| places[source + i]); }
  return _generate(n, |i| keys[source + i]);
}

def _require_sort_kind(kind) {
  require(kind == none or kind == "stable" or kind == "mergesort" or kind == "quicksort"
          or kind == "heapsort",
          "'kind' must be \"stable\", \"mergesort\", \"quicksort\" or \"heapsort\"");
}

# The elements in rising order along an axis, or all of them if that is `none`. NaN comes last,
# and complex numbers go by their real parts first. Every `kind` is a stable merge sort.
def sort(a, axis = -1, kind = none) {
  _require_sort_kind(kind);
  let x, along = _with_axis(a, axis);
  return _along(x, along, x.shape[along], x, |lane| _merge_sort(lane, false));
}

# The indices that would sort the array. Equal elements keep their order, whatever `kind` is.
def argsort(a, axis = -1, kind = none) {
  _require_sort_kind(kind);
  let x, along = _with_axis(a, axis);
  return _along(x, along, x.shape[along], i64(0), |lane| _merge_sort(lane, true));
}

# The extreme is found first and then looked for, because both are vectorised reductions.
def _first_extreme(which, x) {
  let n = len(x);
  let extreme = _reduce(which, x, none);
  return _reduce("min", _generate(n, |i| where((x[i] == extreme) | isnan(x[i]), i, n)), none);
}

def _arg_extreme(which, a, axis, keepdims) {
  let x, along = _with_axis(a, axis);
  require(not _is_complex(x), "complex numbers have no order; take abs() or real() first");
  require(x.shape[along] > 0, "the array is empty");
  return _kept(_per_lane(x, along, i64(0), |lane| _first_extreme(which, lane)), a, axis, keepdims);
}

# The index of the first greatest element, or of the first NaN: in the flattened array, or along an
# axis. Unlike numpy, it refuses complex numbers.
def argmax(a, axis = none, keepdims = false) { return _arg_extreme("max", a, axis, keepdims); }

# As `argmax`, for the least element.
def argmin(a, axis = none, keepdims = false) { return _arg_extreme("min", a, axis, keepdims); }

# x rearranged so that nothing before place k is greater than what is there, and nothing after it
# less. This is quickselect with scattered pivots. Ties go left and right in turn, which keeps it
# linear on constant stretches.
def _partition(x, k) {
  var y = x;
  var low = 0;
  var high = len(x) - 1;
  while low < high {
    let chosen = low + i64(_mix(u64(low + high)) >> 1) % (high - low + 1);
    let pivot = y[chosen];
    y[chosen] = y[high];
    var split = low;
    for i in low..high {
      let v = y[i];
      y[i] = y[split];
      y[split] = v;
      split += where(i & 1 == 0, _precedes(v, pivot), not _precedes(pivot, v));
    }
    y[high] = y[split];
    y[split] = pivot;
    if split <= k { low = split + 1; }
    if split >= k { high = split - 1; }
  }
  return y;
}

# How many elements of the sorted array come before v. With `past_equals`, its equals count too.
def _bisect(sorted, v, past_equals) {
  var low = 0;
  var count = len(sorted);
  while count > 0 {
    let half = count >> 1;
    let probe = sorted[low + half];
    let before = where(past_equals, not _precedes(v, probe), _precedes(probe, v));
    low += where(before, count - half, 0);
    count = half;
  }
  return low;
}

# Where each of v would go in the sorted array a: before its equals, or after them if `side` is
# "right". `sorter` holds the indices that sort a.
def searchsorted(a, v, side = "left", sorter = none) {
  _require_signal(a);
  require(side == "left" or side == "right", "'side' must be \"left\" or \"right\"");
  if sorter == none { return _map(|value| _bisect(a, value, side == "right"), v); }
  require(len(sorter) == len(a), "'sorter' must be as long as the array");
  let sorted = take(a, sorter);
  return _map(|value| _bisect(sorted, value, side == "right"), v);
}

# The number of elements that are not zero, in all or along an axis.
def count_nonzero(a, axis = none, keepdims = false) { return sum(bool(a), axis, keepdims); }

# Where the elements are not zero: a tuple with an array of indices for each axis.
def nonzero(a) {
  _require_array(a);
  return _unravel(flatnonzero(a), a.shape);
}
