# Patterns on vectors. Each function with typed parameters is a program:
#
#   dsp-opt run examples/patterns/vectors.dsp --entry dot_product x=x.npy y=y.npy --cores=4

def inner(x, y) { return reduce(add, 0, map(|p| p.0 * p.1, zip(x, y))); }

def dot_product(x: f32[1024], y: f32[1024]) { return inner(x, y); }

def scale(x: f32[1024], alpha: f32) { return map(|v| alpha * v, x); }

# The same, with the factor in an array of its own.
def scale_by_element(x: f32[1024], alpha: f32[1]) { return map(|v| v * alpha[0], x); }

def sum_of_magnitudes(x: f32[1024]) { return reduce(add, 0, map(abs, x)); }

# The sum of `list`, added to each element.
def add_list(x: f32[64], list: f32[16]) { return map(|v| reduce(add, v, list), x); }

# The three maps fuse into one.
def three_scalings(x: f32[1024]) { return map(|v| 5 * v, map(|v| 3 * v, map(|v| 2 * v, x))); }

# The product of `start` and all rows, element by element, and its sum.
def row_product(rows: f32[8, 16], start: f32[16]) {
  return reduce(|product, row| map(|p| p.0 * p.1, zip(product, row)), start, rows);
}

def row_product_sum(rows: f32[8, 16], start: f32[16]) {
  return reduce(add, 0, row_product(rows, start));
}

# This function is not associative, so the reduction keeps its order on any number of cores.
def halve_and_subtract(state, v) { return state / 2 - v; }

def ordered_fold(x: f32[256]) { return reduce(halve_and_subtract, 1.0, x); }
