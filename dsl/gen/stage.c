// Streams as values. An expression first becomes a stage, which evaluates its arguments from left
// to right; the stage then runs at once, or as often as the stream that it is passed to likes.
#include "dsl/gen/graph.h"

#include <string.h>

// The stream that a parameter of this name holds; NULL if there is none.
static const Stage *passed_stage(const Gen *gen, const Expr *expr) {
  bool is_named = (expr->kind == EXPR_NAME || expr->kind == EXPR_CALL) && expr->slot != NO_SLOT;
  return is_named && gen->frame->slots[expr->slot].kind == VALUE_STREAM
             ? gen->frame->slots[expr->slot].stage
             : NULL;
}

// Whether it is a call, or a bare name that is not that of a variable.
static bool names_callable(const Gen *gen, const Expr *expr) {
  return expr->kind == EXPR_CALL ||
         (expr->kind == EXPR_NAME && expr->slot == NO_SLOT &&
          !program_find(gen->program, expr->token.position.source, VARIABLES, expr->token.text));
}

static Decl *callee_named(const Gen *gen, const Expr *expr) {
  return names_callable(gen, expr)
             ? program_find(gen->program, expr->token.position.source, CALLABLES, expr->token.text)
             : NULL;
}

bool is_stream_expr(const Gen *gen, const Expr *expr) {
  const Decl *callee = callee_named(gen, expr);
  return expr->kind == EXPR_PIPE || expr->kind == EXPR_STAGE || passed_stage(gen, expr) ||
         (callee && callee->kind == DECL_STREAM);
}

// A bare type is a value, so only `f32()` is the stage that converts.
static bool is_function_stage(const Gen *gen, const Expr *expr) {
  const Decl *callee = callee_named(gen, expr);
  if (!callee)
    return expr->kind == EXPR_CALL && expr->count == 0 &&
           element_named(expr->token.text, &(DspElement){0});
  for (int i = 0; i < callee->parameter_count; i++)
    if (callee->parameters[i].is_ref)
      return false;
  return callee->kind == DECL_FUNCTION && count_signals(callee, expr) > 0;
}

bool is_stage(const Gen *gen, const Expr *expr) {
  return is_stream_expr(gen, expr) ||
         ((gen->frame->decl->kind == DECL_STREAM || in_graph(gen)) && is_function_stage(gen, expr));
}

static bool gen_sides(Gen *gen, Stage *pipe) {
  for (Side side = PRODUCER; side <= CONSUMER; side++)
    pipe->sides[side] = gen_stage(gen, pipe->expr->items[side]);
  if (!pipe->sides[PRODUCER] || !pipe->sides[CONSUMER])
    return false;
  pipe->changed.at = ARENA_NEW(gen->arena, int, pipe->expr->assigned.count);
  for (int i = 0; i < pipe->expr->assigned.count; i++) {
    int slot = pipe->expr->assigned.at[i];
    if (has_slot(pipe->sides[PRODUCER]->changed, slot) ||
        has_slot(pipe->sides[CONSUMER]->changed, slot))
      pipe->changed.at[pipe->changed.count++] = slot;
  }
  return true;
}

static bool gen_stage_arguments(Gen *gen, Stage *stage) {
  stage->arguments = gen_arguments(gen, stage->callee, stage->expr);
  stage->changed.at = ARENA_NEW(gen->arena, int, stage->expr->count);
  for (int i = 0; i < stage->expr->count; i++) {
    if (is_error(stage->arguments[i].value))
      return false;
    if (stage->arguments[i].lent)
      stage->changed.at[stage->changed.count++] = root_of(stage->arguments[i].lent)->slot;
  }
  return true;
}

static void refuse_stage(Gen *gen, const Expr *expr) {
  const Decl *callee = callee_named(gen, expr);
  if (callee && callee->kind == DECL_FUNCTION) {
    fail(gen,
         "'%s' is not a stage: a 'def' becomes one when its signal is left out, and if it has no "
         "'ref' parameter",
         expr->token.text);
    return;
  }
  Value value = gen_expr(gen, expr);
  gen_at(gen, expr->token.position);
  fail_expected(gen, "a stream", value);
}

const Stage *gen_stage(Gen *gen, const Expr *expr) {
  gen_at(gen, expr->token.position);
  const Stage *passed = passed_stage(gen, expr);
  if (passed && expr->count > 0) {
    fail(gen, "'%s' is a stream that has its arguments already", expr->token.text);
    return NULL;
  }
  if (passed)
    return passed;
  if (!is_stage(gen, expr)) {
    refuse_stage(gen, expr);
    return NULL;
  }
  if (!gen_descend(gen))
    return NULL;
  Stage *stage = ARENA_NEW(gen->arena, Stage, 1);
  *stage = (Stage){.expr = expr, .frame = gen->frame, .callee = callee_named(gen, expr)};
  bool is_valid = true;
  if (expr->kind == EXPR_PIPE) {
    stage->kind = STAGE_PIPE;
    is_valid = gen_sides(gen, stage);
  } else if (expr->kind == EXPR_STAGE) {
    stage->kind = STAGE_BLOCK;
    stage->changed = expr->assigned;
    stage->slots = copy_slots(gen);
  } else {
    stage->kind =
        stage->callee && stage->callee->kind == DECL_STREAM ? STAGE_STREAM : STAGE_FUNCTION;
    is_valid = gen_stage_arguments(gen, stage);
  }
  gen->depth--;
  return is_valid ? stage : NULL;
}

Value gen_stream_argument(Gen *gen, const Expr *expr) {
  const Stage *stage = gen_stage(gen, expr);
  if (!stage)
    return ERROR_VALUE;
  gen_at(gen, expr->token.position);
  if (stage->changed.count > 0)
    return fail(gen, "a stream that is passed as an argument cannot change the variable '%s'",
                gen->frame->decl->locals[stage->changed.at[0]].name);
  return (Value){.kind = VALUE_STREAM, .stage = stage};
}

// A block has a frame of its own, which borrows what it changes. So `return` ends just the block.
static Value run_block(Gen *gen, const Stage *stage) {
  Frame *owner = gen->frame;
  Frame *frame = ARENA_NEW(gen->arena, Frame, 1);
  push_frame(gen, frame, owner->decl);
  frame->caller = owner->caller;
  frame->call = owner->call;
  frame->declared = owner->declared;
  frame->result_type = NULL;
  frame->is_streaming = true;
  frame->has_borrowed = stage->changed.count > 0;
  memcpy(frame->slots, stage->slots, (size_t)owner->decl->local_count * sizeof(Value));
  for (int i = 0; i < stage->changed.count; i++)
    owner->loans[stage->changed.at[i]] = (Loan){frame, stage->changed.at[i], NULL};

  Token name = stage->expr->token;
  name.text = "{ ... }";
  Value value = gen_body(gen, stage->expr->body, name);
  gen->frame = owner;
  recover_loans(gen, frame, value);
  return value;
}

static Value run_here(Gen *gen, const Stage *stage) {
  switch (stage->kind) {
  case STAGE_STREAM: return instantiate(gen, stage->callee, stage->arguments, stage->expr->count);
  case STAGE_FUNCTION: return run_function(gen, stage);
  case STAGE_BLOCK: return run_block(gen, stage);
  default: return run_pipe(gen, stage);
  }
}

// It runs as if called from where it is written, so `twice(twice(s))` is no recursion.
Value run_stage(Gen *gen, const Stage *stage) {
  if (!gen_descend(gen))
    return ERROR_VALUE;
  Frame *runner = gen->frame;
  Position position = gen->position;
  gen->frame = stage->frame;
  gen_at(gen, stage->expr->token.position);
  Value value = run_here(gen, stage);
  gen->frame = runner;
  gen_at(gen, position);
  gen->depth--;
  return value;
}

Value gen_running(Gen *gen, const Expr *stage) {
  gen_at(gen, stage->token.position);
  if (in_graph(gen))
    return gen_node(gen, stage);
  if (!may_stream(gen, stage->token.text))
    return ERROR_VALUE;
  const Stage *ready = gen_stage(gen, stage);
  gen_at(gen, stage->token.position);
  return ready ? run_stage(gen, ready) : ERROR_VALUE;
}

Value gen_outcome(Gen *gen, const Expr *expr) {
  return (in_graph(gen) ? is_stage : is_stream_expr)(gen, expr) ? gen_running(gen, expr)
                                                                : gen_expr(gen, expr);
}

Value gen_whole_value(Gen *gen, const Expr *expr) {
  Value value = gen_outcome(gen, expr);
  return value.kind == VALUE_NEVER
             ? fail(gen, "this runs a transformer, which never ends and so gives no value")
             : value;
}
