// `for`, `while` and `repeat`. A loop carries the variables that its body assigns. One that can be
// left early is an scf.while, and also carries how it was left and what the function then returns.
#include "dsl/gen/stream.h"

#include <string.h>

typedef struct {
  const Stmt *stmt;
  Value *entry;       // the slots as they are before the loop
  MlirValue from, to; // of a `for`
  // stb_ds arrays. The carried values are the counter of a `for`, the variables, and the extras.
  MlirValue *initial, *next;
  MlirBlock body;
  Value returned;
} LoopState;

static bool is_counted(const LoopState *loop) {
  return loop->stmt->kind == STMT_FOR;
}

static bool leaves_early(const LoopState *loop) {
  return loop->stmt->breaks || loop->stmt->returns;
}

// Restores the slots, with the carried variables taken from `carried`. Returns the extras after
// them.
static const MlirValue *bind_variables(Gen *gen, const LoopState *loop, const MlirValue *carried) {
  Value *slots = gen->frame->slots;
  memcpy(slots, loop->entry, (size_t)slot_count(gen->frame) * sizeof *slots);
  for (int i = 0; i < loop->stmt->assigned.count; i++)
    slots[loop->stmt->assigned.at[i]] = rebuild(gen, slots[loop->stmt->assigned.at[i]], &carried);
  return carried;
}

// Whether all that is known at compile time is the same in both.
static bool same_constants(Value a, Value b) {
  if (is_aggregate(a) && a.kind == b.kind && a.count == b.count) {
    for (int i = 0; i < a.count; i++)
      if (!same_constants(a.items[i], b.items[i]))
        return false;
    return true;
  }
  return is_number(a) ? is_number(b) : identical_values(a, b);
}

// Generates the body for the types in `initial`, leaving the builder at its end.
static void gen_round(Gen *gen, LoopState *loop) {
  const Stmt *stmt = loop->stmt;
  loop->body = block_like(&gen->b, values_of(loop->initial));
  MlirBlock certain = gen->certain;
  if (stmt->kind == STMT_REPEAT)
    enter_region(gen, loop->body);
  else
    builder_enter(&gen->b, loop->body);
  MlirValue *carried = arguments_of(loop->body);
  bind_variables(gen, loop, carried + is_counted(loop));
  arrfree(carried);
  if (is_counted(loop))
    gen->frame->slots[stmt->target->slot] = length_value(gen, argument(loop->body, 0));
  Flow flow = gen_block(gen, stmt->body);
  gen->certain = certain;
  gen_at(gen, stmt->token.position);
  if (flow == NEVER_ENDS)
    fail(gen, "the body of '%s' must be a computer, but this one never ends", stmt->token.text);

  arrfree(loop->next);
  if (is_counted(loop))
    arrput(loop->next, ir_plus(&gen->b, argument(loop->body, 0), 1));
  for (int i = 0; i < stmt->assigned.count; i++) {
    int slot = stmt->assigned.at[i];
    Value value = gen->frame->slots[slot];
    if (!is_error(value) && !same_constants(loop->entry[slot], value))
      fail(gen, "'%s' is known at compile time, and cannot change in a loop",
           gen->frame->decl->locals[slot].name);
    append_numbers(&loop->next, value);
  }
}

// An array whose length changes in the body must be carried without that length in its type.
static bool widen_types(Builder *outside, LoopState *loop) {
  bool widened = false;
  for (ptrdiff_t i = 0; i < arrlen(loop->initial); i++) {
    MlirType type = joined_type(type_of(loop->initial[i]), type_of(loop->next[i]));
    widened |= !mlirTypeEqual(type, type_of(loop->initial[i]));
    loop->initial[i] = ir_retype(outside, loop->initial[i], type);
  }
  return widened;
}

static void carry_extra(Builder *outside, LoopState *loop, MlirValue next) {
  MlirValue initial = placeholder(outside, type_of(next));
  arrput(loop->initial, initial);
  arrput(loop->next, next);
  block_add(outside, loop->body, type_of(next));
}

static void carry_exit(Gen *gen, Builder *outside, LoopState *loop) {
  Value exit = *exit_slot(gen->frame);
  carry_extra(outside, loop, is_number(exit) ? exit.ir : exit_code(gen, EXIT_NONE));
  loop->returned = *result_slot(gen->frame);
  MlirValue *results = NULL;
  append_numbers(&results, loop->returned);
  for (ptrdiff_t i = 0; i < arrlen(results); i++)
    carry_extra(outside, loop, results[i]);
  arrfree(results);
}

static MlirValue gen_condition(Gen *gen, const LoopState *loop, const MlirValue *carried) {
  if (is_counted(loop))
    return ir_compare(&gen->b, LESS, carried[0], loop->to);
  Value condition = to_condition(gen, gen_expr(gen, loop->stmt->value));
  return is_error(condition) ? ir_bool(&gen->b, false) : condition.ir;
}

// The block that decides whether to go round again. Sets `is_endless` if only a jump can end it.
static MlirBlock gen_test(Gen *gen, const LoopState *loop, bool *is_endless) {
  Builder *b = &gen->b;
  Builder outside = builder_enter(b, block_like(b, values_of(loop->initial)));
  MlirBlock test = b->block;
  MlirValue *carried = arguments_of(test);
  const MlirValue *extras = bind_variables(gen, loop, carried + is_counted(loop));
  Branch branch = {0};
  if (leaves_early(loop))
    branch = branch_begin(b, ir_compare(b, LESS, extras[0], exit_code(gen, EXIT_BREAK)));
  MlirValue again = gen_condition(gen, loop, carried);
  *is_endless = is_integer_constant(again, 1);
  if (leaves_early(loop)) {
    branch_else(b, &branch, VALUES(again));
    again = result(branch_end(b, &branch, VALUES(ir_bool(b, false))), 0);
  }
  ir_condition(b, again, values_of(carried));
  arrfree(carried);
  *b = outside;
  return test;
}

// After a loop that can return, the function has done so if the loop was left that way.
static Flow pass_on_return(Gen *gen, const LoopState *loop, const MlirValue *extras,
                           bool is_endless) {
  Builder *b = &gen->b;
  MlirValue returning = exit_code(gen, EXIT_RETURN);
  bool must_return = is_endless && !loop->stmt->breaks;
  MlirValue has_returned =
      must_return ? ir_bool(b, true) : ir_compare(b, EQUAL, *extras, returning);
  *exit_slot(gen->frame) =
      number_value(ir_select(b, has_returned, returning, exit_code(gen, EXIT_NONE)), DSP_I8);
  extras++;
  *result_slot(gen->frame) = rebuild(gen, loop->returned, &extras);
  return must_return ? EXITS : MAY_EXIT;
}

static void annotate(MlirOperation op, const Stmt *stmt) {
  if (stmt->annotation != UNANNOTATED)
    set_table_wish(op, stmt->annotation == ANNOTATED_TABLE ? TABLE_FORCED : TABLE_FORBIDDEN);
}

static Flow finish_repeat(Gen *gen, const LoopState *loop, Builder outside) {
  stream_yield(&gen->b, values_of(loop->next));
  gen->b = outside;
  annotate(stream_repeat(&gen->b, values_of(loop->initial), loop->body, (MlirBlock){0}),
           loop->stmt);
  bind_variables(gen, loop, loop->initial);
  return NEVER_ENDS;
}

static Flow finish_loop(Gen *gen, LoopState *loop, Builder outside) {
  Builder *b = &gen->b;
  for (ptrdiff_t i = 0; i < arrlen(loop->next); i++)
    loop->next[i] = ir_retype(b, loop->next[i], type_of(loop->initial[i]));
  if (loop->stmt->kind == STMT_REPEAT)
    return finish_repeat(gen, loop, outside);
  if (leaves_early(loop))
    carry_exit(gen, &outside, loop);
  intptr_t skipped = is_counted(loop) && !leaves_early(loop); // an scf.for counts by itself
  ir_yield(b, (Values){loop->next + skipped, arrlen(loop->next) - skipped});
  *b = outside;

  bool is_endless = false;
  Values initial = {loop->initial + skipped, arrlen(loop->initial) - skipped};
  MlirOperation op =
      skipped ? ir_for(b, VALUES(loop->from, loop->to, ir_index(b, 1)), initial, loop->body)
              : ir_while(b, initial, gen_test(gen, loop, &is_endless), loop->body);
  annotate(op, loop->stmt);
  MlirValue *results = results_of(op);
  const MlirValue *extras = bind_variables(gen, loop, results + is_counted(loop) - skipped);
  Flow flow = loop->returned.kind == VALUE_UNSET ? FALLS_THROUGH
                                                 : pass_on_return(gen, loop, extras, is_endless);
  arrfree(results);
  bool is_transformer = gen->frame->is_streaming && is_endless && !leaves_early(loop);
  return is_transformer ? NEVER_ENDS : flow;
}

static MlirValue gen_bound(Gen *gen, const Expr *expr) {
  Value bound = to_integer(gen, gen_expr(gen, expr), "the bound of a loop");
  return is_error(bound) ? ir_index(&gen->b, 0) : ir_to_index(&gen->b, bound.ir);
}

Flow gen_loop(Gen *gen, const Stmt *stmt) {
  Frame *frame = gen->frame;
  size_t slot_bytes = (size_t)slot_count(frame) * sizeof(Value);
  LoopState loop = {.stmt = stmt, .entry = save_slots(gen)};
  if (is_counted(&loop)) {
    loop.from = gen_bound(gen, stmt->value);
    loop.to = gen_bound(gen, stmt->limit);
    arrput(loop.initial, loop.from);
  }
  for (int i = 0; i < stmt->assigned.count; i++)
    append_numbers(&loop.initial, frame->slots[stmt->assigned.at[i]]);

  gen_at(gen, stmt->token.position);
  Builder outside = gen->b;
  int errors = gen->diagnostics->error_count;
  Flow flow = FALLS_THROUGH;
  for (;;) {
    gen_round(gen, &loop);
    bool failed =
        gen->diagnostics->error_count > errors || arrlen(loop.next) != arrlen(loop.initial);
    if (!failed && !widen_types(&outside, &loop)) {
      flow = finish_loop(gen, &loop, outside);
      break;
    }
    mlirBlockDestroy(loop.body);
    gen->b = outside;
    memcpy(frame->slots, loop.entry, slot_bytes);
    if (failed)
      break;
  }
  discard_slots(gen, loop.entry);
  arrfree(loop.initial);
  arrfree(loop.next);
  return flow;
}
