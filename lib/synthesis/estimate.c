// The ordinary lowering runs a nest on vectors along its last axis, and LLVM does the same for a
// long inner loop without branches. All else is scalar.
#include "lib/synthesis/estimate.h"

#include "dialect/ir/control.h"
#include "lib/eval/trace.h"
#include "lib/synthesis/kernel.h"
#include "lib/tables/size.h"

#include <math.h>

enum { MAX_CONV_PRODUCTS = 1024, CONV_OVERHEAD = 100, ACROSS_LANES_COST = 4 };
// Where a length follows the counter of a loop.
enum { ASSUMED_TURNS = 3, ASSUMED_POINTS = 16 };

static bool is_loop(MlirOperation op) {
  return op_kind(op) == OP_FOR || is_nest(op);
}

void estimate_add(Estimate *total, Estimate part, double times) {
  total->steps += times * part.steps;
  total->products += times * part.products;
  total->scalar_products += times * part.scalar_products;
  total->written_products += part.written_products;
  total->depth = part.depth > total->depth ? part.depth : total->depth;
  total->cost += times * part.cost;
  total->longest_sum = fmax(total->longest_sum, part.longest_sum);
  total->precisions |= part.precisions;
  total->has_many_sums |= part.has_many_sums;
  total->has_array |= part.has_array;
}

static bool is_complex(MlirValue value) {
  return category_of(element_of(value)) == DSP_COMPLEX;
}

// Additions mostly fuse with products, and complex numbers are taken apart as they are read.
static double own_cost(MlirOperation op) {
  switch (op_kind(op)) {
  case OP_EXTRACT: return is_complex(result(op, 0)) ? 4 : 1;
  case OP_COMPLEX_MUL: return 5;
  case OP_DIVF:
  case OP_SQRT: return 6;
  case OP_ADDF:
  case OP_SUBF: return 0.5;
  case OP_FROM_ELEMENTS: return (double)operand_count(op);
  case OP_MULF:
  case OP_COMPLEX_ADD:
  case OP_COMPLEX_SUB:
  case OP_INSERT:
  case OP_IF:
  case OP_YIELD: return 1;
  default: return 0;
  }
}

// How many turns run at once, on average.
static double lanes_used(MlirOperation loop, const Target *target) {
  if (result_count(loop) == 0)
    return 1;
  int64_t lanes =
      target->vector_bytes / (int64_t)dsp_element_size(component_of(element_of(result(loop, 0))));
  int64_t length = turn_count(loop);
  if (is_nest(loop)) {
    Extents extents = nest_extents(loop);
    length = shape_from(&extents).lengths[extents.rank - 1];
    length = length == DYNAMIC ? ASSUMED_POINTS : length;
  } else if (length < 2 * lanes || holds_op(loop, OP_IF)) {
    return 1;
  }
  FOR_EACH_OP (inner, body_of(loop, 0))
    if (op_kind(inner) == OP_FOR)
      return 1;
  int64_t pieces = length / lanes + __builtin_popcountll((uint64_t)(length % lanes));
  return length > 0 ? (double)length / (double)pieces : 1;
}

// Whether all that it reads lies along its counter, so that its lanes are added up at the end.
static bool sums_across_lanes(MlirOperation op) {
  if (op_kind(op) != OP_REDUCE)
    return false;
  MlirValue counter = argument(body_of(op, 0), nest_rank(op) - 1);
  FOR_EACH_OP (inner, body_of(op, 0))
    if (op_kind(inner) == OP_EXTRACT &&
        !mlirValueEqual(operand(inner, operand_count(inner) - 1), counter))
      return false;
  return true;
}

static double conv_products(MlirOperation op) {
  return (double)known_extent(result(op, 0), 0) * (double)known_extent(conv_of(op).taps, 0) *
         (is_complex(result(op, 0)) ? 4 : 1);
}

// The kernel of a filter is nearly as fast as can be, but for its start and its edges.
static Estimate estimate_conv(MlirOperation op, const Target *target) {
  double products = conv_products(op);
  DspElement real = component_of(element_of(result(op, 0)));
  return (Estimate){.steps = 4 * products,
                    .products = products,
                    .depth = 2,
                    .cost = CONV_OVERHEAD +
                            3 * products * (double)dsp_element_size(real) / target->vector_bytes,
                    .precisions = 1U << real,
                    .has_array = true};
}

// Only one loop of those that hold each other runs on vectors.
static Estimate estimate_within(MlirOperation op, const Target *target, double outer_lanes) {
  OpKind kind = op_kind(op);
  if (kind == OP_CONV)
    return estimate_conv(op, target);
  int products = kind == OP_COMPLEX_MUL ? 4 : kind == OP_MULF;
  Estimate total = {.steps = 1,
                    .products = products,
                    .scalar_products = outer_lanes > 1 ? 0 : products,
                    .written_products = products > 0,
                    .cost = own_cost(op) / outer_lanes +
                            (sums_across_lanes(op) ? ACROSS_LANES_COST : 0),
                    .has_array = result_count(op) > 0 && is_array(result(op, 0))};
  double turns = 1;
  double lanes = outer_lanes;
  if (is_loop(op)) {
    turns = (double)turn_count(op);
    turns = turns != DYNAMIC ? turns : is_nest(op) ? ASSUMED_POINTS : ASSUMED_TURNS;
    lanes = outer_lanes > 1 ? outer_lanes : lanes_used(op, target);
  }
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); i++)
    if (body_of(op, i).ptr)
      FOR_EACH_OP (inner, body_of(op, i))
        estimate_add(&total, estimate_within(inner, target, lanes), turns);
  total.depth += is_loop(op) && total.products > 0;
  total.written_products *= !is_nest(op);
  total.has_many_sums |= kind == OP_MAP && total.longest_sum > 0;
  if (kind == OP_REDUCE)
    total.longest_sum =
        fmax(total.longest_sum, fmax(turns, total.products / (is_complex(result(op, 0)) ? 2 : 1)));
  if (kind == OP_ADDF || kind == OP_SUBF || kind == OP_COMPLEX_ADD || kind == OP_COMPLEX_SUB ||
      products)
    total.precisions |= 1U << component_of(element_of(result(op, 0)));
  return total;
}

Estimate estimate_of(MlirOperation op, const Target *target) {
  return estimate_within(op, target, 1);
}

// To follow an open length back through such a run, from each of its updates, would be quadratic.
static bool ends_long_run_of_updates(MlirValue value) {
  enum { LONG_RUN = 64 };
  Shape shape = shape_of(value);
  int count = 0;
  for (; count < LONG_RUN && defined_by(value, OP_INSERT).ptr; count++)
    value = operand(defining_op(value), 1);
  return count == LONG_RUN && shape_size(&shape) == DYNAMIC;
}

static bool is_small_floats(MlirValue value) {
  if (!is_supported_type(type_of(value)) || !is_floating(element_of(value)) ||
      ends_long_run_of_updates(value))
    return false;
  Shape shape = {.rank = rank_of(value)};
  for (int axis = 0; axis < shape.rank; axis++)
    shape.lengths[axis] = known_extent(value, axis);
  return shape_size(&shape) > 0 && shape_size(&shape) <= MAX_KERNEL_ELEMENTS;
}

static bool only_chooses_floats(MlirOperation comparison) {
  FOR_EACH_USE (use, result(comparison, 0)) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    if ((op_kind(user) != OP_SELECT && op_kind(user) != OP_IF) || result_count(user) == 0 ||
        !is_small_floats(result(user, 0)))
      return false;
  }
  return true;
}

static bool may_come_from_outside(MlirValue value) {
  return defined_by(without_casts(value), OP_CONSTANT).ptr || defined_by(value, OP_CMPF).ptr ||
         is_small_floats(value);
}

static bool is_fixed_within(MlirOperation op, MlirOperation root, bool may_shift) {
  OpKind kind = op_kind(op);
  bool is_short_conv =
      is_traceable_conv(op) && conv_products(op) > 0 && conv_products(op) <= MAX_CONV_PRODUCTS;
  if ((!is_traceable(op) && !is_short_conv) || kind == OP_WHILE)
    return false;
  if (op_kind_has(kind, TRAIT_SCALAR) && is_floating(element_of(result(op, 0))) &&
      !is_liftable(kind) && kind != OP_SITOFP && kind != OP_UITOFP &&
      (mlirOperationEqual(op, root) || !is_defined_inside(operand(op, 0), root) ||
       (kind != OP_TRUNCF && kind != OP_EXTF)))
    return false;
  for (intptr_t i = 0; !may_shift && i < operand_count(op); i++)
    if (!is_defined_inside(operand(op, i), root) && !may_come_from_outside(operand(op, i)))
      return false;
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); i++)
    if (body_of(op, i).ptr)
      FOR_EACH_OP (inner, body_of(op, i))
        if (!is_fixed_within(inner, root, may_shift))
          return false;
  return true;
}

bool is_fixed_arithmetic(MlirOperation op) {
  if (op_kind(op) == OP_CMPF)
    return only_chooses_floats(op);
  for (intptr_t i = 0; i < result_count(op); i++)
    if (!is_unused(result(op, i)) && !is_small_floats(result(op, i)))
      return false;
  return result_count(op) > 0 && is_fixed_within(op, op, false);
}

bool is_shifted_arithmetic(MlirOperation op) {
  if (op_kind(op) != OP_FOR || turn_count(op) == DYNAMIC)
    return false;
  for (intptr_t i = 0; i < result_count(op); i++)
    if (!is_array(result(op, i)) || !is_floating(element_of(result(op, i))))
      return false;
  return is_fixed_within(op, op, true);
}
