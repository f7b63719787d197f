# Median filters.

# These need no rule for NaN, so each is one instruction.
def _lesser(a, b) { return where(a < b, a, b); }
def _greater(a, b) { return where(a > b, a, b); }

def _median_of_3(a, b, c) { return _greater(_lesser(a, b), _lesser(_greater(a, b), c)); }

# Neither the least nor the greatest of four can be the median of five.
def _median_of_5(a, b, c, d, e) {
  return _median_of_3(_greater(_lesser(a, b), _lesser(c, d)),
                      _lesser(_greater(a, b), _greater(c, d)), e);
}

def _sorted_column(x, i, j) {
  let a, b, c = x[i, j], x[i + 1, j], x[i + 2, j];
  return _lesser(_lesser(a, b), c), _median_of_3(a, b, c), _greater(_greater(a, b), c);
}

# With its columns sorted, a square's median is that of the greatest low, the median middle and the
# least high.
def _median_of_square(x, i, j) {
  let a, b, c = _sorted_column(x, i, j), _sorted_column(x, i, j + 1), _sorted_column(x, i, j + 2);
  return _median_of_3(_greater(_greater(a.0, b.0), c.0), _median_of_3(a.1, b.1, c.1),
                      _lesser(_lesser(a.2, b.2), c.2));
}

# A sorted window with `old` replaced by `new`. Only the elements between the two move.
def _replace_sorted(window, old, new) {
  var sorted = window;
  var place = 0;
  var span = len(sorted);
  while span > 1 {
    let half = span >> 1;
    place += where(sorted[place + half] <= old, half, 0);
    span -= half;
  }
  while place + 1 < len(sorted) and sorted[place + 1] < new {
    sorted[place] = sorted[place + 1];
    place += 1;
  }
  while place > 0 and sorted[place - 1] > new {
    sorted[place] = sorted[place - 1];
    place -= 1;
  }
  sorted[place] = new;
  return sorted;
}

# The medians of `height` by `width` elements from each place of a matrix, which starts with at
# least `width` columns of zeros.
def _running_medians(x, height, width) {
  var y = _blank((len(x) - height + 1, x.shape.1 - width), x);
  for i in 0..len(y) {
    var window = zeros(height * width, x.dtype);
    for j in 0..y.shape.1 {
      for row in i..i + height { window = _replace_sorted(window, x[row, j], x[row, j + width]); }
      y[i, j] = window[len(window) // 2];
    }
  }
  return y;
}

def _median_filter(x, height, width) {
  let padded = pad(x, ((height // 2, height // 2), (width, width // 2)));
  return _running_medians(padded, height, width)[:, width // 2:];
}

def _medfilt_1d(x, width) {
  if width != 3 and width != 5 { return _median_filter(x[none, :], 1, width)[0, :]; }
  let p = pad(x, 2);
  if width == 3 { return _generate(len(x), |i| _median_of_3(p[i + 1], p[i + 2], p[i + 3])); }
  return _generate(len(x), |i| _median_of_5(p[i], p[i + 1], p[i + 2], p[i + 3], p[i + 4]));
}

def _medfilt_2d(x, height, width) {
  if height != 3 or width != 3 { return _median_filter(x, height, width); }
  let padded = pad(x, 1);
  return _generate(x.shape, |at| _median_of_square(padded, at.0, at.1));
}

def _kernel_length(kernel_size, x, axis) {
  if kernel_size == none { return 3; }
  if _kind(kernel_size) != "tuple" and kernel_size.ndim == 0 { return _odd_kernel(kernel_size); }
  require(len(kernel_size) == x.ndim, "'kernel_size' must be one length, or one for each axis");
  return _odd_kernel(kernel_size[axis]);
}

def _odd_kernel(length) {
  let count = _count(length, "'kernel_size'");
  require(count % 2 == 1, "'kernel_size' must be odd, not an even number like {}", count);
  return count;
}

def _ordered(x) {
  require(not _is_complex(x), "complex numbers have no order; take abs() or real() first");
  if _is_whole(x) { return x; }
  return where(isnan(x), inf, x);
}

# The median of the `kernel_size` samples, by default 3, around each one of a signal or a matrix,
# with zeros beyond the edges. The size is odd, and may be given for each axis. Unlike scipy, it
# takes at most two axes, and a NaN counts as infinity.
def medfilt(volume, kernel_size = none) {
  _require_array(volume);
  require(volume.ndim <= 2, "expected an array with one or two axes, not {}", volume.ndim);
  let x, first = _ordered(volume), _kernel_length(kernel_size, volume, 0);
  if x.ndim == 1 { return _medfilt_1d(x, first); }
  return _medfilt_2d(x, first, _kernel_length(kernel_size, x, 1));
}

# `medfilt` of a matrix.
def medfilt2d(input, kernel_size = 3) {
  _require_array(input);
  require(input.ndim == 2, "expected an array with two axes, not {}", input.ndim);
  return medfilt(input, kernel_size);
}
