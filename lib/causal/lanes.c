// Loops over many channels or bins, whose turns do the same to each. Their nodes are built once,
// and run in a loop over the lanes, which takes each one's state from a row of a larger array.
#include "dialect/ir/control.h"
#include "dialect/ir/lists.h"
#include "lib/causal/round.h"
#include "lib/causal/straighten.h"

//===----------------------------------------------------------------------===//
// Recognising them
//===----------------------------------------------------------------------===//

static bool is_version_of(MlirValue array, MlirValue first) {
  while (array.ptr && !mlirValueEqual(array, first))
    array = earlier_version(array);
  return array.ptr;
}

// The axes along which a use of an array stays at `place`, as a mask.
static unsigned axes_at(Use use, MlirValue place) {
  OpKind kind = op_kind(use.user);
  if (kind == OP_DIM || kind == OP_FOR || kind == OP_SCF_YIELD || kind == OP_CAST)
    return ~0U;
  if (kind != OP_EXTRACT && kind != OP_INSERT && kind != OP_SCATTER)
    return 0;
  MlirOperation indexed =
      kind == OP_SCATTER ? mlirBlockGetTerminator(body_of(use.user, 0)) : use.user;
  int rank = rank_of(used_value(use));
  intptr_t first = kind == OP_INSERT ? 2 : 1;
  unsigned axes = 0;
  for (int axis = 0; operand_count(indexed) == first + rank && axis < rank; axis++)
    if (linear_equal(linear_of(operand(indexed, first + axis)), linear_of(place)))
      axes |= 1U << axis;
  return axes;
}

// Whether each turn uses only its own lane of an array that the loop carries.
static bool keeps_to_its_lane(Body *body, MlirOperation loop, Carried carried) {
  if (!is_array(carried.argument) || !earlier_version(carried.argument).ptr)
    return false;
  int time = time_axis(body, carried.initial);
  unsigned axes = time == NO_AXIS ? ~0U : ~(1U << time);
  MlirOperation *ops = ops_within(loop);
  for (ptrdiff_t i = 0; i < arrlen(ops) - 1; i++)
    for (intptr_t k = 0; k < operand_count(ops[i]); k++)
      if (is_array(operand(ops[i], k)) && is_version_of(operand(ops[i], k), carried.argument))
        axes &= axes_at((Use){ops[i], k}, argument(body_of(loop, 0), 0));
  arrfree(ops);
  return axes & ((1U << rank_of(carried.argument)) - 1);
}

// Whether one operation updates the array, and nothing else uses what that gives.
static bool is_updated_once(Carried carried) {
  MlirOperation update = defining_op(carried.next);
  for (intptr_t i = 0; update.ptr && i < result_count(update); i++)
    if (mlirValueEqual(result(update, i), carried.next) ? !has_one_use(carried.next)
                                                        : is_needed(result(update, i)))
      return false;
  MlirValue earlier = update.ptr ? earlier_version(carried.next) : NO_VALUE;
  return mlirValueEqual(earlier, carried.argument);
}

// The one result that is used; ABSENT if the lanes cannot be shared.
static intptr_t gathered_result(Body *body, MlirOperation loop) {
  intptr_t used = ABSENT;
  for (intptr_t i = 0; i < result_count(loop); i++) {
    Carried carried = carried_at(loop, i);
    if (!keeps_to_its_lane(body, loop, carried))
      return ABSENT;
    if (!is_needed(result(loop, i)))
      continue;
    if (used != ABSENT || time_axis(body, carried.initial) == NO_AXIS || !is_updated_once(carried))
      return ABSENT;
    used = i;
  }
  return used;
}

MlirValue *share_lanes(Body *body, Builder *b, MlirOperation loop, int64_t count) {
  intptr_t gathered = gathered_result(body, loop);
  if (gathered == ABSENT || !mlirTypeIsAIndex(type_of(operand(loop, 0))))
    return NULL;
  MlirValue lane = block_add(b, body->block, type_of(operand(loop, 0)));
  index_map_put(&body->lanes, lane.ptr, count);
  Values initial = list_from(operand_list(&body->arena, loop), FOR_BOUNDS);
  MlirValue *results = NULL;
  append_values(&results, copy_block(b, &body->arena, body_of(loop, 0),
                                     joined_lists(&body->arena, VALUES(lane), initial)));
  mlirOperationMoveBefore(defining_op(results[gathered]), loop);
  return results;
}

MlirOperation scatter_as_loop(Builder *b, MlirOperation scatter, int counter) {
  Extents extents = nest_extents(scatter);
  MlirValue target = operand(scatter, 0);
  Loop *loops = NULL;
  ValueMap copies = {0};
  for (int depth = 0; depth < extents.rank; depth++) {
    int axis = (counter + depth) % extents.rank;
    Loop loop = loop_begin_stepping(b, ir_index(b, 0), extents.lengths[axis], ir_index(b, 1),
                                    VALUES(target));
    arrput(loops, loop);
    target = loop_carried(&loop, 0);
    value_map_put(&copies, argument(body_of(scatter, 0), axis), loop.index);
  }
  MlirValue store[1 + DSP_MAX_RANK] = {0};
  FOR_EACH_OP (op, body_of(scatter, 0))
    if (op_kind(op) != OP_YIELD)
      build_clone(b, op, &copies);
  for (int i = 0; i <= rank_of(target); i++)
    store[i] = value_map_get(&copies, yielded(body_of(scatter, 0), i));
  value_map_free(&copies);
  target = ir_insert(b, store[0], target, store + 1);
  while (arrlen(loops) > 0) {
    Loop loop = arrpop(loops);
    target = result(loop_end(b, &loop, VALUES(target)), 0);
  }
  arrfree(loops);
  return defining_op(target);
}

//===----------------------------------------------------------------------===//
// Running them
//===----------------------------------------------------------------------===//

static int64_t lane_count(const Round *r, const Node *node) {
  return index_map_get(r->graph->body->lanes, node->lane.ptr);
}

// Arrays hold no indices.
static MlirValue storable(Builder *b, MlirValue value) {
  return mlirTypeIsAIndex(type_of(value)) ? ir_to_i64(b, value) : value;
}

void spread_over_lanes(Round *r, const Node *node, Flow *flow) {
  Builder *b = &r->b;
  MlirValue **places = NULL;
  list_state(flow, &places);
  for (ptrdiff_t i = 0; i < arrlen(places); i++) {
    MlirValue one = storable(b, *places[i]);
    Extents extents = {1 + rank_of(one), {ir_index(b, lane_count(r, node))}};
    for (int axis = 1; axis < extents.rank; axis++)
      extents.lengths[axis] = extent_of(b, one, axis - 1);
    arrput(flow->lane_types, type_of(*places[i]));
    *places[i] = dsp_fill(b, &extents, ir_number(b, scalar_type_of(type_of(one)), 0));
  }
  arrfree(places);
}

static Nest nest_over_row(Builder *b, MlirValue rows, MlirValue lane, MlirValue *indices) {
  Extents extents = {.rank = rank_of(rows) - 1};
  for (int axis = 0; axis < extents.rank; axis++)
    extents.lengths[axis] = extent_of(b, rows, axis + 1);
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  indices[0] = lane;
  for (int axis = 0; axis < extents.rank; axis++)
    indices[axis + 1] = nest.indices[axis];
  return nest;
}

static MlirValue load_row(Builder *b, MlirValue rows, MlirValue lane, MlirType type) {
  if (rank_of(rows) == 1) {
    MlirValue value = ir_extract(b, rows, &lane);
    return mlirTypeIsAIndex(type) ? ir_to_index(b, value) : value;
  }
  MlirValue indices[DSP_MAX_RANK];
  Nest nest = nest_over_row(b, rows, lane, indices);
  return ir_retype(b, map_end(b, &nest, ir_extract(b, rows, indices)), type);
}

static MlirValue store_row(Builder *b, MlirValue rows, MlirValue lane, MlirValue row) {
  if (rank_of(rows) == 1)
    return ir_insert(b, storable(b, row), rows, &lane);
  MlirValue indices[DSP_MAX_RANK];
  Nest nest = nest_over_row(b, rows, lane, indices);
  return scatter_end(b, &nest, rows, ir_extract(b, row, nest.indices), indices);
}

// The state of all the nodes of some lanes, and the type that it has in one of them.
typedef struct {
  MlirValue **places;
  MlirType *types;
} LaneState;

// What is built inside the loop cannot be used after it, so what lanes share is built first.
static LaneState prepare_lanes(Round *r, intptr_t gatherer) {
  const Node *nodes = r->graph->nodes;
  LaneState state = {0};
  for (intptr_t i = 0; i <= gatherer; i++) {
    if (!mlirValueEqual(nodes[i].lane, nodes[gatherer].lane)) {
      if (nodes[i].value.ptr && !nodes[i].lane.ptr && nodes[i].role != FILL_NODE)
        window_on(r, i);
      continue;
    }
    list_state(&r->flows[i], &state.places);
    for (ptrdiff_t k = 0; k < arrlen(r->flows[i].lane_types); k++)
      arrput(state.types, r->flows[i].lane_types[k]);
    Use *uses = outer_uses(nodes[i].op);
    for (ptrdiff_t k = 0; k < arrlen(uses); k++)
      if (value_dependence(r->graph->body, used_value(uses[k])) == ON_LENGTH)
        current(r, used_value(uses[k]));
    arrfree(uses);
  }
  MlirOperation op = nodes[gatherer].op;
  Carried shared = carried_at(op, index_map_get(r->graph->body->shared, op.ptr));
  arrput(state.places, &r->flows[signal_node(r->graph, shared.argument)].window.array);
  return state;
}

// The last of the places is the gathered signal, which has no rows.
void advance_lanes(Round *r, intptr_t gatherer) {
  Builder *b = &r->b;
  const Node *last = &r->graph->nodes[gatherer];
  LaneState state = prepare_lanes(r, gatherer);
  MlirValue *values = values_at(state.places);
  Loop lanes = loop_begin_stepping(b, ir_index(b, 0), ir_index(b, lane_count(r, last)),
                                   ir_index(b, 1), values_of(values));
  value_map_put(&r->copies, last->lane, lanes.index);
  for (ptrdiff_t i = 0; i < arrlen(values); i++) {
    values[i] = loop_carried(&lanes, i);
    *state.places[i] =
        i < arrlen(state.types) ? load_row(b, values[i], lanes.index, state.types[i]) : values[i];
  }
  for (intptr_t i = 0; i <= gatherer; i++)
    if (mlirValueEqual(r->graph->nodes[i].lane, last->lane))
      advance_node(r, i);
  for (ptrdiff_t i = 0; i < arrlen(values); i++) {
    MlirValue own = *state.places[i];
    values[i] = i < arrlen(state.types) ? store_row(b, values[i], lanes.index, own) : own;
    *state.places[i] = result(lanes.op, i);
  }
  loop_end(b, &lanes, values_of(values));
  arrfree(values);
  arrfree(state.places);
  arrfree(state.types);
}
