// A branch costs what its dearer arm does, and a length that comes from data is guessed.
#include "lib/flow/cost.h"

#include "dialect/dsp/patterns.h"
#include "dialect/ir/control.h"
#include "dialect/support/integers.h"

#include <math.h>

enum { GUESSED_COUNT = 16, MAX_GUESS_DEPTH = 16 };

// On one core with vectors.
static const Costs usual_costs = {.arithmetic = 1,
                                  .multiply = 1,
                                  .costly = 15,
                                  .move = 1,
                                  .lanes = 4,
                                  .tap = 0.1,
                                  .butterfly = 0.25,
                                  .feedback = 2};

typedef struct {
  const Costs *costs;
  IndexMap *known; // an argument's value, or the length of its first axis
} Estimator;

static double guess(const Estimator *e, MlirValue integer, int depth);

static double guess_length(const Estimator *e, MlirValue array, int axis, int depth) {
  intptr_t known = axis == 0 ? index_map_get(e->known, without_casts(array).ptr) : ABSENT;
  if (known_extent(array, axis) != DYNAMIC)
    return (double)known_extent(array, axis);
  if (known != ABSENT)
    return (double)known;
  MlirOperation op = defining_op(without_casts(array));
  if (op_kind(op) == OP_MAP)
    return guess(e, operand(op, axis), depth + 1);
  bool keeps_length = depth < MAX_GUESS_DEPTH && op.ptr && operand_count(op) > 0 &&
                      rank_of(operand(op, 0)) == rank_of(array);
  return keeps_length ? guess_length(e, operand(op, 0), axis, depth + 1) : GUESSED_COUNT;
}

static double guess(const Estimator *e, MlirValue integer, int depth) {
  int64_t known = index_map_get(e->known, integer.ptr);
  if (known != ABSENT || constant_integer(integer, &known))
    return (double)known;
  MlirOperation op = defining_op(integer);
  OpKind kind = depth < MAX_GUESS_DEPTH ? op_kind(op) : OP_UNKNOWN;
  if (kind == OP_DIM && constant_integer(operand(op, 1), &known))
    return guess_length(e, operand(op, 0), (int)known, depth);
  if (kind == OP_INDEX_CAST)
    return guess(e, operand(op, 0), depth + 1);
  if (!op_kind_has(kind, TRAIT_SCALAR) || operand_count(op) < 2)
    return GUESSED_COUNT;
  double x = guess(e, operand(op, operand_count(op) - 2), depth + 2);
  double y = guess(e, operand(op, operand_count(op) - 1), depth + 2);
  switch (kind) {
  case OP_ADDI: return x + y;
  case OP_SUBI: return x - y;
  case OP_MULI: return x * y;
  case OP_DIVSI:
  case OP_DIVUI: return x / fmax(y, 1);
  case OP_MINSI: return fmin(x, y);
  case OP_MAXSI:
  case OP_SELECT: return fmax(x, y);
  default: return GUESSED_COUNT;
  }
}

// A complex number counts twice.
static double numbers_in(const Estimator *e, MlirValue value) {
  double count = category_of(element_of(value)) == DSP_COMPLEX ? 2 : 1;
  for (int axis = 0; axis < rank_of(value); axis++)
    count *= fmax(guess_length(e, value, axis, 0), 0);
  return count;
}

static double block_cycles(const Estimator *e, MlirBlock block);

static double nest_cycles(const Estimator *e, MlirOperation nest) {
  Extents extents = nest_extents(nest);
  double points = 1;
  for (int axis = 0; axis < extents.rank; axis++)
    points *= fmax(guess(e, extents.lengths[axis], 0), 0);
  bool vectorises =
      points >= e->costs->lanes && !holds_op(nest, OP_FOR) && !holds_op(nest, OP_WHILE);
  return points * (e->costs->move + block_cycles(e, body_of(nest, 0))) /
         (vectorises ? e->costs->lanes : 1);
}

static double kernel_cycles(const Estimator *e, MlirOperation op) {
  const Costs *costs = e->costs;
  double outputs = numbers_in(e, result(op, 0));
  switch (op_kind(op)) {
  case OP_CONV: return outputs * (costs->move + costs->tap * numbers_in(e, conv_of(op).taps));
  case OP_UPFIRDN:
    return outputs * (costs->move + costs->tap * numbers_in(e, upfirdn_of(op).taps) /
                                        fmax(guess(e, upfirdn_of(op).up, 0), 1));
  case OP_IIR:
    return outputs *
           (costs->feedback + (numbers_in(e, iir_of(op).b) * costs->arithmetic / costs->lanes));
  case OP_LMS: return outputs * numbers_in(e, lms_of(op).weights) * costs->arithmetic;
  case OP_DFT: return outputs * costs->butterfly * log2(fmax(guess(e, dft_of(op).points, 0), 2));
  default: return outputs * costs->move / costs->lanes;
  }
}

static double turn_of(const Estimator *e, MlirOperation pattern) {
  return block_cycles(e, body_of(pattern, 0)) +
         (op_kind(pattern) == OP_FOLD ? block_cycles(e, body_of(pattern, 1)) : 0);
}

static double scalar_cycles(const Costs *costs, OpKind kind) {
  if (kind == OP_MULF || kind == OP_MULI || kind == OP_COMPLEX_MUL)
    return costs->multiply;
  return op_kind_has(kind, TRAIT_COSTLY) ? costs->costly : costs->arithmetic;
}

static double op_cycles(const Estimator *e, MlirOperation op) {
  OpKind kind = op_kind(op);
  if (is_nest(op))
    return nest_cycles(e, op);
  switch (kind) {
  case OP_FOR:
    return fmax(guess(e, operand(op, 1), 0) - guess(e, operand(op, 0), 0), 1) *
           (e->costs->arithmetic + block_cycles(e, body_of(op, 0)));
  case OP_WHILE:
    return GUESSED_COUNT * (block_cycles(e, body_of(op, 0)) + block_cycles(e, body_of(op, 1)));
  case OP_IF: return fmax(block_cycles(e, body_of(op, 0)), block_cycles(e, body_of(op, 1)));
  case OP_EACH:
  case OP_FOLD: return fmax(guess(e, operand(op, 0), 0), 0) * turn_of(e, op);
  case OP_DEAL: return (double)dealing_of(op).rows * e->costs->splitter;
  case OP_COLLECT: return (double)dealing_of(op).rows * e->costs->joiner;
  case OP_ROW:
  case OP_EXTRACT:
  case OP_INSERT: return e->costs->move;
  case OP_CONSTANT:
  case OP_CAST:
  case OP_RESHAPE:
  case OP_RATE: return 0;
  default: break;
  }
  if (result_count(op) == 0 || mlirTypeIsAIndex(type_of(result(op, 0))))
    return 0;
  if (is_array(result(op, 0)))
    return kernel_cycles(e, op);
  return numbers_in(e, result(op, 0)) * scalar_cycles(e->costs, kind);
}

static double block_cycles(const Estimator *e, MlirBlock block) {
  double cycles = 0;
  for (MlirOperation op = block.ptr ? mlirBlockGetFirstOperation(block) : (MlirOperation){0};
       op.ptr; op = mlirOperationGetNextInBlock(op))
    cycles += op_cycles(e, op);
  return cycles;
}

double cycles_of(const Costs *costs, MlirBlock block) {
  return block_cycles(&(Estimator){costs, NULL}, block);
}

double turn_cycles(const Costs *costs, MlirOperation pattern) {
  return turn_of(&(Estimator){costs, NULL}, pattern);
}

int64_t whole_cycles(double cycles, int64_t phase_count) {
  return (int64_t)fmin(fmax(ceil(cycles), 1), 0x1p62 / (double)phase_count / 0x1p12);
}

// In an average phase.
static int64_t tokens_at(const ActorInfo *info, const ActorPort *port, const int64_t *values) {
  return saturated_product(1 + ((dsp_cycle_sum(port->rate.phases) - 1) / info->phase_count),
                           dsp_product_at(&port->rate.scale, values));
}

// Even an actor that computes nothing moves its tokens.
static double port_cycles(const Costs *costs, const ActorInfo *info, const int64_t *values) {
  double numbers = 0;
  for (int side = INPUTS; side <= OUTPUTS; side++)
    for (const ActorPort *port = info->ports[side];
         port < info->ports[side] + info->port_count[side]; port++)
      numbers += (double)tokens_at(info, port, values) * (double)shape_size(&port->token.shape) *
                 (category_of(port->token.element) == DSP_COMPLEX ? 2 : 1);
  return numbers * costs->move / costs->lanes;
}

int64_t firing_cycles(MlirOperation actor, const ActorInfo *info, const int64_t *values) {
  MlirBlock body = body_of(actor, 0);
  Estimator e = {&usual_costs, NULL};
  intptr_t next = 1;
  for (int i = 0; i < DSP_MAX_PARAMETERS; i++)
    if (info->reads >> i & 1)
      index_map_put(&e.known, argument(body, next++).ptr, values[i] > 0 ? values[i] : 0);
  next += state_count(info, body);
  for (int i = 0; i < info->port_count[INPUTS]; i++, next++)
    if (is_array(argument(body, next)))
      index_map_put(&e.known, argument(body, next).ptr,
                    tokens_at(info, &info->ports[INPUTS][i], values));
  double cycles = block_cycles(&e, body) + port_cycles(e.costs, info, values);
  index_map_free(&e.known);
  return whole_cycles(cycles, info->phase_count);
}
