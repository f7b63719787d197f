// dsp-tile: runs a chain a tile at a time, so that what passes between its links stays in the
// cache. Each link computes a window: a small array that holds a stretch of its signal. Windows are
// cut off only at the signal's own ends, so a kernel's "terms that exist" are those it had before.
#include "dialect/dsp/remarks.h"
#include "dialect/ir/control.h"
#include "lib/passes.h"
#include "lib/transform/schedule.h"

// The samples of a signal from `origin` on.
typedef struct {
  MlirValue array, origin;
} Window;

// The samples from `from` up to `to`, which all exist.
typedef struct {
  MlirValue from, to, count;
} Part;

// A link in the loop. All but `window` pass from tile to tile, and are null where not needed.
typedef struct {
  Window window;
  MlirValue state;
  MlirValue tail;   // of a link with state: the outputs that the next tile reads again
  MlirValue output; // of the sink: its result so far
} Stage;

typedef struct {
  Builder b;
  const Chain *chain;
  Schedule schedule;
  Stage *stages;  // by link
  MlirValue tile; // the loop's counter
} Tiler;

// The limit on the count changes nothing, but gives an object's work area its bound.
static Part make_part(Builder *b, MlirValue from, MlirValue to, MlirValue limit) {
  return (Part){from, to, ir_min(b, ir_sub(b, to, from), limit)};
}

static MlirValue place_in(Builder *b, const Slide *slide, MlirValue tile, MlirValue margin) {
  MlirValue place = ir_add(b, ir_mul(b, tile, slide->step), margin);
  return ir_clamp(b, place, ir_index(b, 0), slide->length);
}

static Part part_in_tile(Tiler *t, const Slide *slide, Stretch margins) {
  Builder *b = &t->b;
  MlirValue from = place_in(b, slide, t->tile, margins.from);
  MlirValue to = place_in(b, slide, ir_plus(b, t->tile, 1), margins.to);
  MlirValue width = ir_add(b, slide->step, overlap_of(b, margins));
  return make_part(b, from, to, ir_min(b, width, slide->length));
}

// A signal from outside the chain is read in place.
static Window window_on(Tiler *t, MlirValue signal) {
  ptrdiff_t link = link_of(t->chain, signal);
  return link == ABSENT ? (Window){signal, ir_index(&t->b, 0)} : t->stages[link].window;
}

static MlirValue sample_at(Builder *b, Window window, MlirValue place) {
  MlirValue index = ir_sub(b, place, window.origin);
  return ir_extract(b, window.array, &index);
}

static MlirValue blank_like(Builder *b, MlirValue signal, MlirValue length) {
  Extents extents = one_axis(length);
  return dsp_blank(b, &extents, scalar_type_of(type_of(signal)));
}

// The array of `target`, with the samples from..to of `source` in their places.
static MlirValue copy_samples(Builder *b, Window target, Window source, MlirValue from,
                              MlirValue to) {
  Extents extents = one_axis(ir_sub(b, to, from));
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  MlirValue place = ir_add(b, from, nest.indices[0]);
  MlirValue index = ir_sub(b, place, target.origin);
  return scatter_end(b, &nest, target.array, sample_at(b, source, place), &index);
}

static MlirValue cut_out(Builder *b, Window source, Part part) {
  Window target = {blank_like(b, source.array, part.count), part.from};
  return copy_samples(b, target, source, part.from, part.to);
}

// Copies a nest's body for the point at `place`, reading windows. Returns all that it yields, as an
// stb_ds array.
static MlirValue *inline_point(Tiler *t, MlirOperation nest, MlirValue place) {
  MlirBlock body = body_of(nest, 0);
  ValueMap copies = {0};
  value_map_put(&copies, argument(body, 0), place);
  FOR_EACH_OP (op, body) {
    if (op_kind(op) == OP_YIELD)
      break;
    MlirOperation *ops = ops_within(build_clone(&t->b, op, &copies));
    for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
      if (op_kind(ops[i]) != OP_EXTRACT || link_of(t->chain, operand(ops[i], 0)) == ABSENT)
        continue;
      Window window = window_on(t, operand(ops[i], 0));
      Builder b = builder_before(ops[i]);
      mlirOperationSetOperand(ops[i], 0, window.array);
      mlirOperationSetOperand(ops[i], 1, ir_sub(&b, operand(ops[i], 1), window.origin));
    }
    arrfree(ops);
  }
  MlirValue *yields = operands_of(mlirBlockGetTerminator(body));
  for (ptrdiff_t i = 0; i < arrlen(yields); i++)
    yields[i] = value_map_get(&copies, yields[i]);
  value_map_free(&copies);
  return yields;
}

// Sums of f32 are gathered in f64, where the target has it, so that many tiles lose nothing.
static DspElement total_element(MlirOperation reduce) {
  DspElement element = element_of(result(reduce, 0));
  bool is_sum = reduction_of(reduce) == REDUCE_ADD && is_floating(element);
  return is_sum && !settings_of(reduce).target.lacks_doubles
             ? element_with(category_of(element), bits_of(DSP_F64))
             : element;
}

static MlirValue add_to_total(Builder *b, MlirOperation reduce, MlirValue total, MlirValue term) {
  DspElement element = total_element(reduce);
  return ir_binary(b, reduction_op(reduction_of(reduce), element), total,
                   ir_convert(b, term, element_of(term), element));
}

// The sink puts its points straight into its output.
static void run_nest(Tiler *t, MlirOperation op, Stage *stage, Part part) {
  Builder *b = &t->b;
  Extents extents = one_axis(part.count);
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  MlirValue place = ir_add(b, part.from, nest.indices[0]);
  MlirValue *yields = inline_point(t, op, place);
  if (!stage->output.ptr)
    stage->window = (Window){map_end(b, &nest, yields[0]), part.from};
  else if (op_kind(op) == OP_MAP)
    stage->output = scatter_end(b, &nest, stage->output, yields[0], &place);
  else if (op_kind(op) == OP_SCATTER)
    stage->output = scatter_end_many(b, &nest, stage->output, values_of(yields));
  else
    stage->output =
        add_to_total(b, op, stage->output, reduce_end(b, &nest, reduction_of(op), yields[0]));
  arrfree(yields);
}

static MlirValue run_conv(Tiler *t, MlirOperation op, Part part) {
  Builder *b = &t->b;
  Conv conv = conv_along_signal(op);
  Window x = window_on(t, conv.x);
  conv.x = x.array;
  conv.offset = ir_sub(b, ir_add(b, conv.offset, part.from), x.origin);
  conv.length = part.count;
  return dsp_conv(b, conv);
}

static MlirValue run_upfirdn(Tiler *t, MlirOperation op, Part part) {
  Builder *b = &t->b;
  Upfirdn upfirdn = upfirdn_of(op);
  Window x = window_on(t, upfirdn.x);
  MlirValue time = ir_add(b, upfirdn.offset, ir_mul(b, part.from, upfirdn.down));
  upfirdn.x = x.array;
  // It would be negative only where there are no outputs.
  upfirdn.offset = ir_max(b, ir_sub(b, time, ir_mul(b, x.origin, upfirdn.up)), ir_index(b, 0));
  upfirdn.length = part.count;
  return dsp_upfirdn(b, upfirdn);
}

// An input of a link with state, which must hold just the part that the link computes.
static MlirValue exact_input(Tiler *t, MlirValue signal, Stretch margins, Part part) {
  ptrdiff_t link = link_of(t->chain, signal);
  const Stretch *own = link == ABSENT ? NULL : &t->schedule.slides[link].margins;
  bool fits = own && linear_equal(linear_of(own->from), linear_of(margins.from)) &&
              linear_equal(linear_of(own->to), linear_of(margins.to));
  return fits ? t->stages[link].window.array : cut_out(&t->b, window_on(t, signal), part);
}

static MlirOperation run_iir(Tiler *t, Iir iir, MlirValue state, Stretch margins, Part part) {
  iir.x = exact_input(t, iir.x, margins, part);
  iir.state = state;
  return dsp_iir(&t->b, iir);
}

static MlirOperation run_lms(Tiler *t, Lms lms, MlirValue weights, Stretch margins, Part part) {
  Builder *b = &t->b;
  MlirValue zero = ir_index(b, 0);
  MlirValue reach = ir_max(b, ir_plus(b, extent_of(b, lms.weights, 0), -1), zero);
  // Past the signal's end, where there are no outputs, the window may have left the history behind.
  Window x = window_on(t, lms.x);
  MlirValue oldest = ir_max(b, ir_sub(b, part.from, reach), x.origin);
  lms.history = cut_out(b, x, make_part(b, oldest, part.from, reach));
  lms.x = exact_input(t, lms.x, margins, part);
  lms.desired = exact_input(t, lms.desired, margins, part);
  lms.weights = weights;
  return dsp_lms(b, lms);
}

// Puts the tail before the new outputs that the window holds, and keeps the next tile's tail.
static void join_tail(Tiler *t, const Slide *slide, Stage *stage) {
  Builder *b = &t->b;
  Window fresh = stage->window;
  Part part = part_in_tile(t, slide, slide->margins);
  Window whole = {blank_like(b, fresh.array, part.count), part.from};
  whole.array = copy_samples(b, whole, (Window){stage->tail, part.from}, part.from, fresh.origin);
  whole.array = copy_samples(b, whole, fresh, fresh.origin, part.to);
  MlirValue next = place_in(b, slide, ir_plus(b, t->tile, 1), slide->margins.from);
  stage->tail = copy_samples(b, (Window){stage->tail, next}, whole, next, part.to);
  stage->window = whole;
}

static MlirValue run_kernel(Tiler *t, MlirOperation op, Stage *stage, Stretch margins, Part part) {
  if (!has_state(op))
    return op_kind(op) == OP_CONV ? run_conv(t, op, part) : run_upfirdn(t, op, part);
  MlirOperation copy = op_kind(op) == OP_IIR ? run_iir(t, iir_of(op), stage->state, margins, part)
                                             : run_lms(t, lms_of(op), stage->state, margins, part);
  stage->state = result(copy, 1);
  return result(copy, 0);
}

static void run_link(Tiler *t, const Link *link, const Slide *slide, Stage *stage) {
  Builder *b = &t->b;
  b->location = mlirOperationGetLocation(link->op);
  Stretch margins = computed_margins(link, slide);
  Part part = part_in_tile(t, slide, margins);
  if (is_nest(link->op)) {
    run_nest(t, link->op, stage, part);
    return;
  }
  stage->window = (Window){run_kernel(t, link->op, stage, margins, part), part.from};
  if (stage->tail.ptr)
    join_tail(t, slide, stage);
  if (stage->output.ptr)
    stage->output =
        copy_samples(b, (Window){stage->output, ir_index(b, 0)}, stage->window, part.from, part.to);
}

static MlirValue first_output(Builder *b, MlirOperation sink, MlirValue length) {
  if (op_kind(sink) == OP_SCATTER)
    return operand(sink, 0);
  if (op_kind(sink) != OP_REDUCE)
    return blank_like(b, result(sink, 0), length);
  DspElement element = total_element(sink);
  MlirType type =
      is_floating(element) ? element_type(b->context, element) : type_of(result(sink, 0));
  return ir_constant(b, type, reduction_identity(reduction_of(sink), element));
}

static Stage first_stage(Builder *b, MlirOperation op, const Slide *slide, bool is_sink) {
  Stage stage = {0};
  if (is_sink && !is_unused(result(op, 0)))
    stage.output = first_output(b, op, slide->length);
  if (!has_state(op))
    return stage;
  stage.state = op_kind(op) == OP_IIR ? iir_of(op).state : lms_of(op).weights;
  if (!linear_equal(linear_of(slide->margins.from), linear_of(slide->margins.to)))
    stage.tail =
        blank_like(b, result(op, 0), ir_min(b, overlap_of(b, slide->margins), slide->length));
  return stage;
}

// Where the stages keep what the loop carries, as an stb_ds array.
static MlirValue **carried_places(Stage *stages) {
  MlirValue **places = NULL;
  for (ptrdiff_t i = 0; i < arrlen(stages); i++) {
    MlirValue *own[] = {&stages[i].output, &stages[i].state, &stages[i].tail};
    for (int k = 0; k < COUNT_OF(own); k++)
      if (own[k]->ptr)
        arrput(places, own[k]);
  }
  return places;
}

// Whether each point of the sink has a place of its own in the output.
static bool fills_separate_places(MlirOperation sink) {
  if (op_kind(sink) != OP_SCATTER)
    return op_kind(sink) != OP_REDUCE && !has_state(sink);
  MlirBlock body = body_of(sink, 0);
  int rank = rank_of(result(sink, 0));
  bool follows_counter = false;
  for (int axis = 0; axis < rank; axis++)
    follows_counter |= mlirValueEqual(yielded(body, 1 + axis), argument(body, 0));
  return follows_counter && operand_count(mlirBlockGetTerminator(body)) == 1 + rank;
}

static void run_tiles(Tiler *t) {
  Builder *b = &t->b;
  MlirValue **places = carried_places(t->stages);
  MlirValue *carried = NULL;
  for (ptrdiff_t i = 0; i < arrlen(places); i++)
    arrput(carried, *places[i]);
  Stretch tiles = t->schedule.tiles;
  Loop loop = loop_begin_stepping(b, tiles.from, tiles.to, ir_index(b, 1), values_of(carried));
  if (arrlen(places) == 1 && fills_separate_places(t->chain->links[0].op))
    loop_mark_parallel(&loop, ESTIMATED_CYCLES);
  t->tile = loop.index;
  for (ptrdiff_t i = 0; i < arrlen(places); i++)
    *places[i] = loop_carried(&loop, i);
  for (ptrdiff_t i = arrlen(t->stages) - 1; i >= 0; i--)
    run_link(t, &t->chain->links[i], &t->schedule.slides[i], &t->stages[i]);
  for (ptrdiff_t i = 0; i < arrlen(places); i++) {
    carried[i] = *places[i];
    *places[i] = result(loop.op, i);
  }
  loop_end(b, &loop, values_of(carried));
  arrfree(carried);
  arrfree(places);
}

static void replace_results(Builder *b, MlirOperation op, const Stage *stage) {
  MlirValue old = result(op, 0);
  MlirValue output = stage->output;
  if (output.ptr)
    mlirValueReplaceAllUsesOfWith(
        old, is_array(old) ? ir_retype(b, output, type_of(old))
                           : ir_convert(b, output, element_of(output), element_of(old)));
  if (stage->state.ptr)
    mlirValueReplaceAllUsesOfWith(result(op, 1), stage->state);
}

// Leaves the links in place, and unused.
static void tile_chain(const Chain *chain) {
  MlirOperation sink = chain->links[0].op;
  remark(sink, TILE_FUSION, "%td operations run tile by tile, with no whole signal between them",
         arrlen(chain->links));
  Tiler t = {.b = builder_before(sink), .chain = chain};
  t.schedule = schedule_chain(&t.b, chain);
  for (ptrdiff_t i = 0; i < arrlen(chain->links); i++)
    arrput(t.stages, first_stage(&t.b, chain->links[i].op, &t.schedule.slides[i], i == 0));
  run_tiles(&t);
  for (ptrdiff_t i = 0; i < arrlen(t.stages); i++)
    replace_results(&t.b, chain->links[i].op, &t.stages[i]);
  arrfree(t.stages);
  arrfree(t.schedule.slides);
}

static bool is_dead(MlirOperation op) {
  for (intptr_t i = 0; i < result_count(op); i++)
    if (!is_unused(result(op, i)))
      return false;
  return op_is_pure(op);
}

// Goes backwards, so that each chain is found from its sink and its old links are met dead.
static void tile_block(MlirBlock block) {
  MlirOperation *ops = ops_of(block);
  while (arrlen(ops) > 0) {
    MlirOperation op = arrpop(ops);
    if (is_sweep(op) && !is_dead(op)) {
      Chain chain = chain_ending_in(op);
      if (arrlen(chain.links) > 1)
        tile_chain(&chain);
      chain_free(&chain);
    }
    if (is_dead(op)) {
      mlirOperationDestroy(op);
      continue;
    }
    for (intptr_t i = 0; !is_nest(op) && i < mlirOperationGetNumRegions(op); i++)
      if (body_of(op, i).ptr)
        tile_block(body_of(op, i));
  }
  arrfree(ops);
}

// Asking for the length of a signal must not count as a use of it.
static void resolve_lengths(MlirOperation module) {
  MlirOperation *ops = ops_within(module);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    if (op_kind(ops[i]) != OP_DIM || rank_of(operand(ops[i], 0)) != 1 ||
        !is_sweep(defining_op(without_casts(operand(ops[i], 0)))))
      continue;
    Builder b = builder_before(ops[i]);
    replace_op(ops[i], VALUES(extent_of(&b, operand(ops[i], 0), 0)));
  }
  arrfree(ops);
}

bool pass_tile(MlirOperation module) {
  Settings settings = settings_of(module);
  if (is_enabled(&settings, TILE_FUSION)) {
    resolve_lengths(module);
    erase_dead_ops(module, false);
    tile_block(body_of(module, 0));
    erase_dead_ops(module, true);
  }
  return true;
}
