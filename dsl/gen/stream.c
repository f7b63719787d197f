// What only the body of a stream can do: take, emit and repeat.
#include "dsl/gen/stream.h"

#include <string.h>

bool is_stream_word(const char *name) {
  static const char *const words[] = {"take", "takes", "emit", "emits"};
  for (int i = 0; i < COUNT_OF(words); i++)
    if (strcmp(name, words[i]) == 0)
      return true;
  return false;
}

bool may_stream(Gen *gen, const char *word) {
  if (gen->frame->is_streaming && !gen->in_lambda)
    return true;
  const char *place = gen->frame->decl->kind == DECL_FUNCTION ? "in a 'def'" : "here";
  fail(gen, "'%s' can run only in the body of a stream, not %s", word,
       gen->in_lambda ? "in a lambda" : place);
  return false;
}

const Item *begin_taking(Gen *gen, const char *word) {
  Channel *input = gen->around.input;
  input->uses++;
  if (input->has_ended) {
    fail(gen, "'%s' cannot read input in a 'finally', which runs when the input has ended", word);
    return NULL;
  }
  if (!input->item)
    settle(gen, input, input->expected, "the stage before it is taken to emit");
  keep_for_take(gen);
  return input->item;
}

Value gen_take(Gen *gen, const Expr *take) {
  if (!may_stream(gen, take->token.text))
    return ERROR_VALUE;
  MlirValue count =
      take->count ? to_count(gen, gen_expr(gen, take->items[0]), "the number of items") : NO_VALUE;
  gen_at(gen, take->token.position);
  const Item *item = begin_taking(gen, take->token.text);
  if (!item || (take->count && !count.ptr))
    return ERROR_VALUE;

  MlirType *types = component_types(gen, item);
  Types one = {types, arrlen(types)};
  MlirValue *components =
      results_of(count.ptr ? stream_takes(&gen->b, count, one, false) : stream_take(&gen->b, one));
  Value value = item_value(gen, item, &(const MlirValue *){components});
  arrfree(components);
  arrfree(types);
  return value;
}

// The first emit into a channel of no declared type settles it, unless the value adapts to others.
static const Item *emitted_item(Gen *gen, Value value, int skipped) {
  Channel *output = gen->around.output;
  if (output->item)
    return output->item;
  bool adapts = output->expected && (value.is_weak || value.kind == VALUE_TUPLE);
  const Item *item = adapts ? output->expected : infer_item(gen, value, skipped);
  settle(gen, output, item, "the stage before it emits");
  return item;
}

static bool check_counts(Gen *gen, Values components) {
  Builder *b = &gen->b;
  for (intptr_t i = 1; i < components.count; i++) {
    MlirValue first = extent_of(b, components.at[0], 0);
    MlirValue other = extent_of(b, components.at[i], 0);
    if (!gen_check(gen, ir_compare(b, EQUAL, first, other),
                   "the fields hold different numbers of items: {} and {}", VALUES(first, other)))
      return false;
  }
  return true;
}

void gen_emit(Gen *gen, const Stmt *stmt) {
  if (!may_stream(gen, stmt->token.text))
    return;
  bool is_many = strcmp(stmt->token.text, "emits") == 0;
  Value value = gen_expr(gen, stmt->value);
  gen_at(gen, stmt->token.position);
  gen->around.output->uses++;
  const Item *item = emitted_item(gen, value, is_many);
  MlirValue *components = NULL;
  append_numbers(&components, item ? fit_item(gen, value, item, is_many) : ERROR_VALUE);
  if (components && (!is_many || check_counts(gen, values_of(components)))) {
    keep_for_emit(gen);
    (is_many ? stream_emits : stream_emit)(&gen->b, values_of(components));
  }
  arrfree(components);
}

static Flow gen_rounds(Gen *gen, const Stmt *repeat) {
  int takes = gen->around.input->uses;
  int emits = gen->around.output->uses;
  int errors = gen->diagnostics->error_count;
  Flow flow = gen_loop(gen, repeat);
  gen_at(gen, repeat->token.position);
  if (gen->diagnostics->error_count > errors || gen->around.input->uses > takes)
    return flow;
  if (gen->around.output->uses == emits)
    fail(gen, "this 'repeat' neither takes nor emits, so it would run for ever and do nothing");
  else if (repeat->otherwise.count > 0)
    fail(gen, "this 'repeat' never takes, so its 'finally' would never run");
  return flow;
}

// It sees the variables of `watches` as they were at the take that found the input ended.
static MlirBlock gen_finally(Gen *gen, const Stmt *repeat, const Watch *watches) {
  Frame *frame = gen->frame;
  Value *slots = frame->slots;
  frame->slots = copy_slots(gen);
  Channel *input = gen->around.input;
  bool had_ended = input->has_ended;
  input->has_ended = true;

  MlirBlock block = block_like(&gen->b, NO_VALUES);
  Outside outside = enter_region(gen, block);
  recall_variables(gen, watches, gen->around.watches);
  Flow flow = gen_block(gen, repeat->otherwise);
  gen_at(gen, repeat->token.position);
  if (flow == NEVER_ENDS)
    fail(gen, "a 'finally' must be a computer, but this one never ends");
  keep_for_take(gen); // the end of the input passes on from here
  stream_yield(&gen->b, NO_VALUES);
  leave_region(gen, outside);

  input->has_ended = had_ended;
  frame->slots = slots;
  return block;
}

Flow gen_repeat(Gen *gen, const Stmt *stmt) {
  if (!may_stream(gen, stmt->token.text))
    return FALLS_THROUGH;
  if (stmt->otherwise.count == 0)
    return gen_rounds(gen, stmt);

  const Watch *others = gen->around.watches;
  const Watch *watches = add_watches(gen, stmt->assigned, false, others);
  MlirBlock body = block_like(&gen->b, NO_VALUES);
  Outside outside = enter_region(gen, body);
  gen->around.watches = watches;
  Flow flow = gen_rounds(gen, stmt);
  gen->around.watches = others;
  stream_yield(&gen->b, NO_VALUES);
  leave_region(gen, outside);
  MlirBlock finally = gen_finally(gen, stmt, watches);
  stream_guard(&gen->b, body, finally);
  return flow;
}

static bool declare_channel(Gen *gen, Channel *channel, const TypeExpr *type, const char *verb) {
  const Item *item = declared_item(gen, type, channel->item ? channel->item : channel->expected);
  gen_at(gen, gen->frame->call);
  const char *name = gen->frame->decl->name.text;
  return settle(gen, channel, item, arena_format(gen->arena, "'%s' %s", name, verb));
}

Value gen_stream_body(Gen *gen) {
  const Decl *stream = gen->frame->decl;
  if (stream->input && !(declare_channel(gen, gen->around.input, stream->input, "takes") &&
                         declare_channel(gen, gen->around.output, stream->output, "emits")))
    return ERROR_VALUE;
  gen->frame->is_streaming = true;
  return gen_body(gen, stream->body, stream->name);
}
