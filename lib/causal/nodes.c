// Each node computes its span by a copy of its own operation, which reads windows.
#include "lib/causal/round.h"

#include "dialect/ir/control.h"

static bool is_set_up(const Round *r, MlirValue value) {
  return value_dependence(r->graph->body, value) == SET_UP;
}

// Before the tail, only dormant code uses what is late.
MlirValue current(Round *r, MlirValue value) {
  MlirValue copy = value_map_get(&r->copies, value);
  if (!mlirValueEqual(copy, value) || is_set_up(r, value))
    return copy;
  if (value_dependence(r->graph->body, value) == ON_SIGNAL)
    return zeros_like(&r->b, r->graph, value);
  MlirOperation op = defining_op(value);
  for (intptr_t i = 0; i < operand_count(op); i++)
    current(r, operand(op, i));
  return result(build_clone(&r->b, op, &r->copies), 0);
}

//===----------------------------------------------------------------------===//
// State
//===----------------------------------------------------------------------===//

// A state that comes from the first samples, or is kept by lane, is taken when the node begins.
static bool starts_late(const Round *r, const Node *node, MlirValue initial) {
  return initial.ptr && (node->lane.ptr || !is_set_up(r, initial));
}

void start_state(Round *r, const Node *node, Flow *flow) {
  flow->state = initial_state(r->graph, node);
  for (ptrdiff_t i = 0; i < arrlen(flow->state); i++)
    if (starts_late(r, node, flow->state[i]))
      flow->state[i] = zeros_like(&r->b, r->graph, flow->state[i]);
}

static void take_late_state(Round *r, const Node *node, Flow *flow) {
  Builder *b = &r->b;
  MlirValue *initial = initial_state(r->graph, node);
  for (ptrdiff_t i = 0; i < arrlen(initial); i++)
    if (starts_late(r, node, initial[i]))
      flow->state[i] = ir_select(b, ir_compare(b, EQUAL, flow->span.from, ir_index(b, 0)),
                                 current(r, initial[i]), flow->state[i]);
  arrfree(initial);
}

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

static MlirValue samples_in_step(Round *r, MlirValue signal, Span span) {
  return cut_out(r, signal_node(r->graph, signal), span);
}

static MlirValue run_conv(Round *r, const Node *node, Flow *flow) {
  Builder *b = &r->b;
  Conv conv = conv_of(node->op);
  Span span = flow->span;
  intptr_t source = signal_node(r->graph, conv.x);
  Window x = node->has_own_history ? (Window){fresh_samples(r, source), r->flows[source].span.from}
                                   : window_on(r, source);
  conv.x = x.array;
  conv.history = flow->past;
  conv.taps = current(r, conv.taps);
  conv.offset = ir_add(b, current(r, conv.offset), ir_sub(b, span.from, x.origin));
  conv.length = span.count;
  MlirValue y = dsp_conv(b, conv);
  if (flow->past.ptr && !r->is_tail)
    flow->past = latest_samples(r, source, flow->past);
  return y;
}

static MlirValue run_upfirdn(Round *r, Upfirdn filter, Span span) {
  Builder *b = &r->b;
  Window x = window_on(r, signal_node(r->graph, filter.x));
  MlirValue time = ir_add(b, current(r, filter.offset), ir_mul(b, span.from, filter.down));
  filter.x = x.array;
  filter.taps = current(r, filter.taps);
  filter.offset = ir_sub(b, time, ir_mul(b, x.origin, filter.up));
  filter.length = span.count;
  return dsp_upfirdn(b, filter);
}

static MlirOperation run_iir(Round *r, Iir iir, const Flow *flow) {
  iir.x = samples_in_step(r, iir.x, flow->span);
  iir.b = current(r, iir.b);
  iir.a = current(r, iir.a);
  iir.state = flow->state[0];
  return dsp_iir(&r->b, iir);
}

static MlirOperation run_lms(Round *r, const Node *node, const Flow *flow) {
  Builder *b = &r->b;
  Lms lms = lms_of(node->op);
  intptr_t x = signal_node(r->graph, lms.x);
  int64_t reach = 0;
  for (ptrdiff_t i = 0; i < arrlen(node->accesses); i++)
    reach -= node->accesses[i].low;
  Span past = {.to = flow->span.from};
  past.count = ir_clamp(b, past.to, ir_index(b, 0), ir_index(b, reach));
  past.from = ir_sub(b, past.to, past.count);
  return dsp_lms(b, (Lms){.history = reach > 0 ? cut_out(r, x, past) : NO_VALUE,
                          .x = cut_out(r, x, flow->span),
                          .desired = samples_in_step(r, lms.desired, flow->span),
                          .weights = flow->state[0],
                          .step = current(r, lms.step),
                          .gain = current(r, lms.gain)});
}

static MlirValue run_kernel(Round *r, const Node *node, Flow *flow) {
  MlirOperation op = node->op;
  if (op_kind(op) == OP_CONV)
    return run_conv(r, node, flow);
  if (op_kind(op) == OP_UPFIRDN)
    return run_upfirdn(r, upfirdn_of(op), flow->span);
  if (op_kind(op) == OP_DFT) {
    Dft dft = dft_of(op);
    dft.x = samples_in_step(r, dft.x, flow->span);
    return dsp_dft(&r->b, dft);
  }
  MlirOperation copy =
      op_kind(op) == OP_IIR ? run_iir(r, iir_of(op), flow) : run_lms(r, node, flow);
  flow->state[0] = result(copy, 1);
  return result(copy, 0);
}

//===----------------------------------------------------------------------===//
// Operations with bodies
//===----------------------------------------------------------------------===//

// The index of a place in a window. In a nest that is in step with it, that is the nest's own.
static MlirValue index_in(Builder *b, MlirValue place, MlirValue origin) {
  MlirOperation sum = defined_by(place, OP_ADDI);
  return sum.ptr && mlirValueEqual(operand(sum, 0), origin) ? operand(sum, 1)
                                                            : ir_sub(b, place, origin);
}

// Points `copy` at where the samples that `op` touches are kept.
static void redirect(Round *r, MlirOperation op, MlirOperation copy) {
  Touch touch = touch_of(r->graph, op);
  if (touch.source == ABSENT)
    return;
  const Node *source = &r->graph->nodes[touch.source];
  if (source->role == FILL_NODE) {
    replace_op(copy, VALUES(yielded(body_of(source->op, 0), 0)));
  } else if (index_map_get(r->graph->heads, op.ptr) != ABSENT) {
    mlirOperationSetOperand(copy, 0, r->flows[touch.source].head);
  } else {
    Window window = window_on(r, touch.source);
    if (source->role != DRAFT_NODE)
      mlirOperationSetOperand(copy, 0, window.array);
    MlirOperation user =
        op_kind(op) == OP_SCATTER ? mlirBlockGetTerminator(body_of(copy, 0)) : copy;
    Builder b = builder_before(user);
    for (ptrdiff_t i = 0; i < arrlen(touch.times); i++) {
      intptr_t index = touch.times[i].index;
      mlirOperationSetOperand(user, index, index_in(&b, operand(user, index), window.origin));
    }
  }
  arrfree(touch.times);
}

static void apply_what_is_known(Round *r, MlirOperation op, MlirOperation copy) {
  intptr_t exact = r->is_tail ? ABSENT : index_map_get(r->graph->decided, op.ptr);
  intptr_t place = exact == ABSENT ? index_map_get(r->graph->ceilings[r->is_tail], op.ptr) : exact;
  if (place == ABSENT)
    return;
  Builder b = builder_before(copy);
  MlirValue known = ir_integer(&b, type_of(result(op, 0)), r->graph->constants[place]);
  if (exact == ABSENT)
    known = ir_min(&b, result(build_insert(&b, mlirOperationClone(copy)), 0), known);
  replace_op(copy, VALUES(known));
}

// Builds all that the copy of an operation will use.
static void prepare_operands(Round *r, MlirOperation op, ValueMap *operands) {
  Use *uses = outer_uses(op);
  for (ptrdiff_t i = 0; i < arrlen(uses); i++) {
    MlirValue value = used_value(uses[i]);
    intptr_t source = signal_node(r->graph, value);
    if (source == ABSENT)
      value_map_put(operands, value, current(r, value));
    else if (r->graph->nodes[source].role != FILL_NODE)
      window_on(r, source);
  }
  arrfree(uses);
}

// The counter of a nest's copy starts at 0, and its body counts from `first`.
static void count_from(MlirOperation nest, int counter, MlirValue first) {
  MlirValue index = argument(body_of(nest, 0), counter);
  Builder b = builder_before(mlirBlockGetFirstOperation(body_of(nest, 0)));
  MlirValue time = build_value(&b, OP_ADDI, type_of(index), VALUES(first, first), NO_ATTRIBUTES);
  mlirValueReplaceAllUsesOfWith(index, time);
  mlirOperationSetOperand(defining_op(time), 1, index);
}

static void retype_if_draft(const Round *r, MlirValue value, MlirValue copy) {
  intptr_t place = signal_node(r->graph, value);
  const Node *node = place == ABSENT ? NULL : &r->graph->nodes[place];
  if (node && (node->role == DRAFT_NODE || node->role == FINAL_NODE))
    mlirValueSetType(
        copy, type_of(r->flows[node->role == DRAFT_NODE ? place : node->partner].window.array));
}

// A loop updates the windows of its drafts as they are: a cast would cost a copy.
static void retype_drafts(const Round *r, MlirOperation op, MlirOperation copy) {
  for (intptr_t i = 0; i < result_count(op); i++)
    retype_if_draft(r, result(op, i), result(copy, i));
  for (intptr_t i = 0; op_kind(op) == OP_FOR && i < argument_count(body_of(op, 0)); i++)
    retype_if_draft(r, argument(body_of(op, 0), i), argument(body_of(copy, 0), i));
}

// The caller sets the operands of a nest or a loop that concern time.
static MlirOperation copy_on_windows(Round *r, const Node *node, MlirValue first) {
  ValueMap operands = {0};
  prepare_operands(r, node->op, &operands);
  MlirOperation copy = build_clone(&r->b, node->op, &operands);
  MlirOperation *old = ops_within(node->op);
  MlirOperation *new = ops_within(copy);
  for (ptrdiff_t i = 0; node->role == LOOP_NODE && i < arrlen(old); i++)
    retype_drafts(r, old[i], new[i]);
  if (node->role == NEST_NODE)
    count_from(copy, node->counter, first);
  for (ptrdiff_t i = 0; i < arrlen(old) - 1; i++) {
    redirect(r, old[i], new[i]);
    apply_what_is_known(r, old[i], new[i]);
  }
  arrfree(old);
  arrfree(new);
  value_map_free(&operands);
  return copy;
}

static MlirValue run_nest(Round *r, const Node *node, Span span) {
  bool scatters = op_kind(node->op) == OP_SCATTER;
  MlirValue target = scatters ? ir_retype(&r->b, samples_in_step(r, operand(node->op, 0), span),
                                          type_of(node->value))
                              : NO_VALUE;
  MlirOperation copy = copy_on_windows(r, node, span.from);
  mlirOperationSetOperand(copy, scatters + node->counter, span.count);
  if (scatters) {
    MlirBlock block = body_of(copy, 0);
    mlirOperationSetOperand(copy, 0, target);
    mlirOperationSetOperand(mlirBlockGetTerminator(block), 1 + node->axis,
                            argument(block, node->counter));
  }
  return result(copy, 0);
}

static void run_loop(Round *r, const Node *node, Flow *flow) {
  MlirOperation op = node->op;
  MlirOperation copy = copy_on_windows(r, node, NO_VALUE);
  Builder before = builder_before(copy);
  MlirValue first = ir_add(&before, operand(copy, 0), flow->span.from);
  mlirOperationSetOperand(copy, 0, first);
  mlirOperationSetOperand(copy, 1, ir_add(&before, first, flow->span.count));
  for (intptr_t i = 0; i < result_count(op); i++) {
    intptr_t draft = signal_node(r->graph, carried_at(op, i).argument);
    MlirValue *kept = draft == ABSENT ? &flow->state[i] : &r->flows[draft].window.array;
    mlirOperationSetOperand(copy, FOR_BOUNDS + i, *kept);
    *kept = result(copy, i);
  }
}

// Its results, as an stb_ds array.
static MlirValue *run_untimed(Round *r, const Node *node) {
  intptr_t source =
      op_kind(node->op) == OP_EXTRACT ? signal_node(r->graph, operand(node->op, 0)) : ABSENT;
  MlirOperation copy = copy_on_windows(r, node, NO_VALUE);
  MlirValue *results = results_of(copy);
  if (source != ABSENT && r->graph->nodes[source].role == FILL_NODE)
    results[0] = yielded(body_of(r->graph->nodes[source].op, 0), 0);
  if (source != ABSENT)
    redirect(r, node->op, copy);
  return results;
}

// Until its samples have come, an early operation gives zeros, which nothing uses.
static void run_when_known(Round *r, const Node *node, const Flow *flow) {
  Builder *b = &r->b;
  MlirValue *results = NULL;
  if (r->is_tail) {
    results = run_untimed(r, node);
  } else {
    ValueMap operands = {0};
    prepare_operands(r, node->op, &operands);
    value_map_free(&operands);
    Branch is_known = branch_begin(b, ir_compare(b, GREATER, flow->span.to, ir_index(b, 0)));
    MlirValue *known = run_untimed(r, node);
    branch_else(b, &is_known, values_of(known));
    for (ptrdiff_t i = 0; i < arrlen(known); i++)
      known[i] = zeros_like(b, r->graph, result(node->op, i));
    results = results_of(branch_end(b, &is_known, values_of(known)));
    arrfree(known);
  }
  for (ptrdiff_t i = 0; i < arrlen(results); i++)
    value_map_put(&r->copies, result(node->op, i), results[i]);
  arrfree(results);
}

void run_node(Round *r, const Node *node, Flow *flow) {
  take_late_state(r, node, flow);
  switch (node->role) {
  case NEST_NODE: flow->fresh = run_nest(r, node, flow->span); break;
  case KERNEL_NODE: flow->fresh = run_kernel(r, node, flow); break;
  case DRAFT_NODE:
  case FINAL_NODE: flow->fresh = cut_out(r, node->partner, flow->span); break;
  case LOOP_NODE: run_loop(r, node, flow); break;
  case EARLY_NODE:
  case LATE_NODE: run_when_known(r, node, flow); break;
  default: break;
  }
}
