# Sorting and searching.

def _less(a, b) { return (a < b) | (isnan(b) & ~isnan(a)); }

# NaN comes last, and complex numbers go by their real parts first.
def _precedes(a, b) {
  if not _is_complex(a) { return _less(a, b); }
  let rank_a, rank_b = 2 * isnan(a.real) + isnan(a.imag), 2 * isnan(b.real) + isnan(b.imag);
  let earlier = _less(a.real, b.real) | (~_less(b.real, a.real) & _less(a.imag, b.imag));
  return where(rank_a == rank_b, earlier, rank_a < rank_b);
}

# A bottom-up merge sort, which gives the sorted elements or, if `indices`, where they were. Runs
# go to and fro between the halves of a buffer, and no branch depends on the data.
def _merge_sort(x, indices) {
  let n = len(x);
  var keys = _resize(x, 2 * n);
  var places = arange(where(indices, 2 * n, 0));
  var source = 0;
  var width = 1;
  while width < n {
    let target = n - source;
    for pair in 0..(n + 2 * width - 1) // (2 * width) {
      let start = source + 2 * width * pair;
      let middle = minimum(start + width, source + n);
      let end = minimum(middle + width, source + n);
      var left = start;
      var right = middle;
      for k in start..end {
        let overtakes = _precedes(keys[minimum(right, end - 1)], keys[minimum(left, middle - 1)]);
        let takes_right = (left == middle) | ((right < end) & overtakes);
        let taken = where(takes_right, right, left);
        keys[k - source + target] = keys[taken];
        if indices { places[k - source + target] = places[taken]; }
        right += takes_right;
        left += not takes_right;
      }
    }
    source = target;
    width *= 2;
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
