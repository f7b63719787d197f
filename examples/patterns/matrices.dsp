# Products of matrices and vectors, as in BLAS: a `t` in a name marks a transposed matrix.
#
#   dsp-opt analyze examples/patterns/matrices.dsp --entry mm_nn --cores=4 --explain
import "vectors.dsp";

def times_vector(a, x) { return map(|row| inner(row, x), a); }

def weighted_sum(alpha, u, beta, v) { return map(|p| alpha * p.0 + beta * p.1, zip(u, v)); }

def mv(a: f32[48, 32], x: f32[32]) { return times_vector(a, x); }

# alpha A x + beta y
def gemv(a, x, y, alpha, beta) { return weighted_sum(alpha, times_vector(a, x), beta, y); }

def gemv_n(a: f32[48, 32], x: f32[32], y: f32[48], alpha: f32, beta: f32) {
  return gemv(a, x, y, alpha, beta);
}

def gemv_t(a: f32[32, 48], x: f32[32], y: f32[48], alpha: f32, beta: f32) {
  return gemv(transpose(a), x, y, alpha, beta);
}

# alpha A x + beta B x
def gesummv(a, b, x, alpha, beta) {
  return weighted_sum(alpha, times_vector(a, x), beta, times_vector(b, x));
}

def gesummv_nn(a: f32[48, 32], b: f32[48, 32], x: f32[32], alpha: f32, beta: f32) {
  return gesummv(a, b, x, alpha, beta);
}

def gesummv_tt(a: f32[32, 48], b: f32[32, 48], x: f32[32], alpha: f32, beta: f32) {
  return gesummv(transpose(a), transpose(b), x, alpha, beta);
}

# The same in one expression, where each row gives an array of one element.
def gesummv_nn_inline(a: f32[48, 32], b: f32[48, 32], x: f32[32], alpha: f32, beta: f32) {
  return join(map(|rows| [alpha * reduce(add, 0, map(|p| p.0 * p.1, zip(rows.0, x))) +
                          beta * reduce(add, 0, map(|p| p.0 * p.1, zip(rows.1, x)))],
                  zip(a, b)));
}

def gesummv_tt_inline(a: f32[32, 48], b: f32[32, 48], x: f32[32], alpha: f32, beta: f32) {
  return join(map(|rows| [alpha * reduce(add, 0, map(|p| p.0 * p.1, zip(rows.0, x))) +
                          beta * reduce(add, 0, map(|p| p.0 * p.1, zip(rows.1, x)))],
                  zip(transpose(a), transpose(b))));
}

# A times the transpose of B, whose rows are then the columns.
def times_rows(a, b) { return map(|row| map(|column| inner(row, column), b), a); }

def mm_nn(a: f32[15, 15], b: f32[15, 15]) { return times_rows(a, transpose(b)); }

def mm_nt(a: f32[12, 20], b: f32[9, 20]) { return times_rows(a, b); }

def mm_tn(a: f32[20, 12], b: f32[20, 9]) { return times_rows(transpose(a), transpose(b)); }

def mm_tt(a: f32[20, 12], b: f32[9, 20]) { return times_rows(transpose(a), b); }

def mv_as_mm(a: f32[48, 32], x: f32[32, 1]) { return times_rows(a, transpose(x)); }
