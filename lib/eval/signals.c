// Evaluates rearrangements, filters and transforms from their definitions, sharing nothing with
// their kernels.
#include "lib/eval/fourier.h"
#include "lib/eval/machine.h"

#include <math.h>
#include <string.h>

static int64_t integer_input(const Machine *machine, const Node *node, int index) {
  return input(machine, node, index)->scalar.integer;
}

static bool run_offsets(Machine *machine, const Node *node) {
  int64_t length = integer_input(machine, node, 0);
  Scalar *y = new_array(machine, node->first_result, &(Shape){1, {length}});
  for (int64_t i = 0; y && i < length; i++)
    y[i].re = (double)i - (double)(length - 1) / 2;
  return y;
}

// The row of `x` that gives row i of the result; out of range for a row of zeros.
static int64_t source_row(OpKind kind, int64_t i, int64_t length, int64_t k) {
  switch (kind) {
  case OP_REVERSE: return length - 1 - i;
  case OP_DELAY: return i - k;
  case OP_UPSAMPLE: return k > 0 && i % k == 0 ? i / k : -1;
  default: return i * k;
  }
}

static bool run_rearrangement(Machine *machine, const Node *node) {
  const Datum *x = input(machine, node, 0);
  int64_t length = x->shape->lengths[0];
  int64_t k = node->operand_count > 1 ? integer_input(machine, node, 1) : 0;
  Shape shape = *x->shape;
  shape.lengths[0] = node->operand_count > 2 ? integer_input(machine, node, 2) : length;
  Scalar *y = new_array(machine, node->first_result, &shape);
  int64_t width = length ? x->elements->count / length : 0;
  for (int64_t i = 0; y && i < shape.lengths[0]; i++) {
    int64_t row = source_row(node->kind, i, length, k);
    if (row >= 0 && row < length)
      memcpy(y + i * width, x->elements->at + row * width, (size_t)width * sizeof *y);
  }
  return y;
}

static bool run_transpose(Machine *machine, const Node *node) {
  const Datum *x = input(machine, node, 0);
  Shape shape = {.rank = x->shape->rank};
  for (int axis = 0; axis < shape.rank; axis++)
    shape.lengths[axis] = x->shape->lengths[transposed_axis(node->op, axis)];
  Scalar *y = new_array(machine, node->first_result, &shape);
  for (int64_t flat = 0; y && flat < x->elements->count; flat++) {
    int64_t indices[DSP_MAX_RANK] = {0}; // of element `flat` of x
    unravel(x->shape, flat, indices);
    int64_t position = 0;
    for (int axis = 0; axis < shape.rank; axis++)
      position = position * shape.lengths[axis] + indices[transposed_axis(node->op, axis)];
    y[position] = x->elements->at[flat];
  }
  return y;
}

static Scalar mul_add(DspElement element, Scalar x, Scalar y, Scalar z) {
  Scalar product = compute(reduction_op(REDUCE_MUL, element), element, x, y);
  return compute(reduction_op(REDUCE_ADD, element), element, z, product);
}

// Sample `at` of the first operand, which the operand `history` precedes if there is one. Returns
// false, and leaves `x` alone, if there is no such sample.
static bool find_sample(const Machine *machine, const Node *node, int history, int64_t at,
                        Scalar *x) {
  const Elements *signal = input(machine, node, 0)->elements;
  if (at < 0 && history < node->operand_count) {
    signal = input(machine, node, history)->elements;
    at += signal->count;
  }
  bool exists = (uint64_t)at < (uint64_t)signal->count;
  if (exists)
    memcpy(x, signal->at + at, sizeof *x);
  return exists;
}

static bool run_conv(Machine *machine, const Node *node) {
  enum { TAPS = 1, OFFSET, LENGTH, HISTORY };
  const Elements *taps = input(machine, node, TAPS)->elements;
  int64_t offset = integer_input(machine, node, OFFSET);
  int64_t length = integer_input(machine, node, LENGTH);
  DspElement element = element_of(result(node->op, 0));
  Scalar *y = new_array(machine, node->first_result, &(Shape){1, {length}});
  if (!y || !spend(machine, 2 * length * taps->count))
    return false;
  for (int64_t i = 0; i < length; i++) {
    for (int64_t k = 0; k < taps->count; k++) {
      Scalar x;
      if (find_sample(machine, node, HISTORY, offset + i - k, &x))
        y[i] = mul_add(element, taps->at[k], x, y[i]);
    }
  }
  return true;
}

static bool run_upfirdn(Machine *machine, const Node *node) {
  enum { TAPS = 1, UP, DOWN, OFFSET, LENGTH };
  const Elements *x = input(machine, node, 0)->elements;
  const Elements *taps = input(machine, node, TAPS)->elements;
  int64_t up = integer_input(machine, node, UP);
  int64_t length = integer_input(machine, node, LENGTH);
  DspElement element = element_of(result(node->op, 0));
  Scalar *y = new_array(machine, node->first_result, &(Shape){1, {length}});
  if (!y || up < 1 || !spend(machine, 2 * length * (taps->count / up + 1)))
    return false;
  for (int64_t i = 0; i < length; i++) {
    int64_t time = integer_input(machine, node, OFFSET) + i * integer_input(machine, node, DOWN);
    for (int64_t k = time % up; k >= 0 && k < taps->count && k <= time; k += up)
      if ((time - k) / up < x->count)
        y[i] = mul_add(element, taps->at[k], x->at[(time - k) / up], y[i]);
  }
  return true;
}

static bool run_iir(Machine *machine, const Node *node) {
  enum { B = 1, A, STATE };
  const Datum *x = input(machine, node, 0);
  const Datum *start = input(machine, node, STATE);
  int64_t sections = start->shape->lengths[0];
  int64_t order = start->shape->lengths[1];
  int64_t coefficients = sections * (order + 1);
  const Elements *b = input(machine, node, B)->elements;
  const Elements *a = input(machine, node, A)->elements;
  Scalar *y = new_array(machine, node->first_result, x->shape);
  Scalar *state = new_array(machine, node->first_result + 1, start->shape);
  if (!y || !state || b->count != coefficients || a->count != coefficients ||
      !spend(machine, 4 * x->elements->count * coefficients))
    return false;
  memcpy(state, start->elements->at, (size_t)start->elements->count * sizeof *state);

  DspElement wide = element_of(result(node->op, 1));
  const Scalar zero = {.re = 0, .im = 0};
  for (int64_t n = 0; n < x->elements->count; n++) {
    Scalar in = x->elements->at[n];
    for (int64_t s = 0; s < sections; s++) {
      Scalar *z = state + s * order;
      int64_t row = s * (order + 1);
      Scalar out = mul_add(wide, b->at[row], in, order ? z[0] : zero);
      for (int64_t k = 1; k <= order; k++)
        z[k - 1] = mul_add(wide, a->at[row + k], (Scalar){.re = -out.re, .im = -out.im},
                           mul_add(wide, b->at[row + k], in, k < order ? z[k] : zero));
      in = out;
    }
    y[n] = scalar_narrow(element_of(result(node->op, 0)), in);
  }
  return true;
}

static bool run_lms(Machine *machine, const Node *node) {
  enum { DESIRED = 1, WEIGHTS, STEP, GAIN, HISTORY };
  const Datum *desired = input(machine, node, DESIRED);
  const Datum *start = input(machine, node, WEIGHTS);
  int64_t taps = start->elements->count;
  DspElement element = element_of(result(node->op, 0));
  OpKind times = reduction_op(REDUCE_MUL, element);
  Scalar *y = new_array(machine, node->first_result, desired->shape);
  Scalar *w = new_array(machine, node->first_result + 1, start->shape);
  if (!y || !w || !spend(machine, 4 * desired->elements->count * taps))
    return false;
  memcpy(w, start->elements->at, (size_t)taps * sizeof *w);

  const Scalar zero = {.re = 0, .im = 0};
  for (int64_t n = 0; n < desired->elements->count; n++) {
    Scalar sum = zero;
    for (int64_t k = 0; k < taps; k++) {
      Scalar x = zero;
      find_sample(machine, node, HISTORY, n - k, &x);
      sum = mul_add(element, w[k], x, sum);
    }
    Scalar error = mul_add(element, (Scalar){.re = -1}, sum, desired->elements->at[n]);
    Scalar push = compute(times, element, input(machine, node, STEP)->scalar, error);
    for (int64_t k = 0; k < taps; k++) {
      Scalar x = zero;
      find_sample(machine, node, HISTORY, n - k, &x);
      w[k] = mul_add(element, push, (Scalar){.re = x.re, .im = -x.im}, w[k]);
    }
    y[n] = compute(times, element, input(machine, node, GAIN)->scalar, sum);
  }
  return true;
}

static bool run_dft(Machine *machine, const Node *node) {
  const Datum *x = input(machine, node, 0);
  Dft dft = dft_of(node->op);
  Shape shape = *x->shape;
  int64_t given = shape.lengths[shape.rank - 1];
  int64_t n = integer_input(machine, node, 1);
  int64_t wanted = shape.lengths[shape.rank - 1] = integer_input(machine, node, 2);
  Scalar *y = new_array(machine, node->first_result, &shape);
  int64_t rows = wanted ? shape_size(&shape) / wanted : 0;
  if (!y || rows * fourier_steps(n) > machine->budget->steps)
    return false;
  spend(machine, rows * fourier_steps(n));

  double scale = pow((double)n, -0.5 * dft_scaling(&dft));
  DspElement element = element_of(result(node->op, 0));
  Scalar *bins = ARENA_NEW(&machine->arena, Scalar, rows ? n : 0);
  for (int64_t row = 0; row < rows; row++) {
    const Scalar *in = x->elements->at + row * given;
    for (int64_t i = 0; i < n; i++)
      bins[i] = i < given ? in[i] : (Scalar){.re = in[n - i].re, .im = -in[n - i].im};
    fourier_transform(bins, n, is_inverse(dft.kind));
    for (int64_t k = 0; k < wanted; k++)
      y[row * wanted + k] =
          scalar_narrow(element, (Scalar){.re = bins[k].re * scale,
                                          .im = dft.kind == IRFFT ? 0 : bins[k].im * scale});
  }
  return true;
}

bool run_signal_op(Machine *machine, const Node *node) {
  switch (node->kind) {
  case OP_OFFSETS: return run_offsets(machine, node);
  case OP_REVERSE:
  case OP_DELAY:
  case OP_UPSAMPLE:
  case OP_DOWNSAMPLE: return run_rearrangement(machine, node);
  case OP_TRANSPOSE: return run_transpose(machine, node);
  case OP_CONV: return run_conv(machine, node);
  case OP_UPFIRDN: return run_upfirdn(machine, node);
  case OP_IIR: return run_iir(machine, node);
  case OP_LMS: return run_lms(machine, node);
  case OP_DFT: return run_dft(machine, node);
  default: return false;
  }
}
