// Recognising, building and bounding slices.
#include "lib/transform/slices.h"

// What a read adds to the index of its nest.
static Linear start_of(MlirOperation read) {
  Linear start = linear_of(operand(read, 1));
  linear_add(&start, argument(body_of(mlirOperationGetParentOperation(read), 0), 0), -1, NULL);
  return start;
}

bool reads_stretch(MlirOperation read) {
  MlirOperation nest = mlirOperationGetParentOperation(read);
  if (op_kind(read) != OP_EXTRACT || operand_count(read) != 2 || !is_nest(nest) ||
      nest_rank(nest) != 1 || is_defined_inside(operand(read, 0), nest))
    return false;
  Linear start = start_of(read);
  for (int i = 0; i < start.count; i++)
    if (is_defined_inside(start.terms[i].value, nest))
      return false;
  return !start.too_complex;
}

// An empty stretch may start anywhere, but a filter's offset is not negative.
Slice stretch_read_by(Builder *b, MlirOperation read) {
  Linear sum = start_of(read);
  MlirValue start = ir_index(b, sum.constant);
  for (int i = 0; i < sum.count; i++) {
    LinearTerm term = sum.terms[i];
    MlirValue value =
        term.axis == NO_AXIS ? ir_to_index(b, term.value) : extent_of(b, term.value, term.axis);
    start = ir_add(b, start, ir_times(b, value, term.factor));
  }
  MlirValue count = nest_extents(mlirOperationGetParentOperation(read)).lengths[0];
  return (Slice){ir_max(b, start, ir_index(b, 0)), count};
}

MlirOperation slice_read(MlirOperation op) {
  if (op_kind(op) != OP_MAP)
    return (MlirOperation){0};
  MlirOperation read = defined_by(yielded(body_of(op, 0), 0), OP_EXTRACT);
  bool is_slice = read.ptr && mlirOperationEqual(mlirOperationGetParentOperation(read), op) &&
                  reads_stretch(read);
  return is_slice ? read : (MlirOperation){0};
}

MlirValue slice(Builder *b, MlirValue array, Slice stretch) {
  Extents extents = one_axis(stretch.count);
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  MlirValue index = ir_add(b, stretch.start, nest.indices[0]);
  return map_end(b, &nest, ir_extract(b, array, &index));
}

// The place of a term that is the greater of two things, or else the lesser; ABSENT if none is.
static int find_choice(const Linear *sum, bool greater) {
  for (int i = 0; i < sum->count; i++) {
    OpKind kind = (sum->terms[i].factor > 0) == greater ? OP_MAXSI : OP_MINSI;
    if (sum->terms[i].axis == NO_AXIS && defined_by(sum->terms[i].value, kind).ptr)
      return i;
  }
  return ABSENT;
}

// Lengths are not negative.
static int64_t bound_of_terms(const Linear *sum) {
  for (int i = 0; i < sum->count; i++)
    if (sum->terms[i].axis == NO_AXIS || sum->terms[i].factor > 0)
      return NO_BOUND;
  return sum->too_complex ? NO_BOUND : sum->constant;
}

// Both cases of a greater one must be bounded, and either of a lesser one. In that order, each case
// of the first may pick its own of the second.
static int64_t bound_by_cases(Linear sum, int depth) {
  bool greater = find_choice(&sum, true) != ABSENT;
  int place = find_choice(&sum, greater);
  if (sum.too_complex || place == ABSENT || depth == 0)
    return bound_of_terms(&sum);
  LinearTerm choice = sum.terms[place];
  linear_add_term(&sum, (LinearTerm){choice.value, NO_AXIS, -choice.factor});
  int64_t bounds[2];
  for (int side = 0; side < 2; side++) {
    Linear taken = sum;
    linear_add(&taken, operand(defining_op(choice.value), side), choice.factor, NULL);
    bounds[side] = bound_by_cases(taken, depth - 1);
  }
  return (bounds[0] > bounds[1]) == greater ? bounds[0] : bounds[1];
}

int64_t upper_bound(Linear sum) {
  enum { MAX_CASE_DEPTH = 8 };
  return bound_by_cases(sum, MAX_CASE_DEPTH);
}
