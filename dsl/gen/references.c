// `ref` parameters. The callee works on the value in a slot of its own, which is assigned back when
// it returns. No two names ever reach one variable, so that cannot be told from a true reference.
#include "dsl/gen/gen.h"

static Expr *copy_expr(Gen *gen, const Expr *expr) {
  Expr *copy = arena_copy(gen->arena, expr, sizeof *expr);
  copy->items =
      (Expr **)arena_copy(gen->arena, (void *)expr->items, (size_t)expr->count * sizeof(Expr *));
  return copy;
}

static Expr *pin_subscript(Gen *gen, const Expr *subscript) {
  if (!subscript)
    return NULL;
  Expr *copy = copy_expr(gen, subscript);
  if (subscript->kind == EXPR_SLICE) {
    for (int i = 0; i < subscript->count; i++)
      copy->items[i] = pin_subscript(gen, subscript->items[i]);
  } else {
    Value value = gen_expr(gen, subscript);
    copy->pinned = arena_copy(gen->arena, &value, sizeof value);
  }
  return copy;
}

Expr *pin_target(Gen *gen, const Expr *target) {
  Expr *copy = copy_expr(gen, target);
  bool has_parts = target->kind == EXPR_TUPLE || root_of(target) != target;
  for (int i = 0; has_parts && i < target->count; i++) {
    bool is_subscript = target->kind == EXPR_INDEX && i > 0;
    copy->items[i] = (is_subscript ? pin_subscript : pin_target)(gen, target->items[i]);
  }
  return copy;
}

static bool holds_only_numbers(Value value) {
  for (int i = 0; is_aggregate(value) && i < value.count; i++)
    if (!holds_only_numbers(value.items[i]))
      return false;
  return is_number(value) || is_aggregate(value);
}

bool check_lent(Gen *gen, const Parameter *parameter, Value value) {
  if (!holds_only_numbers(value))
    return !is_error(fail_expected(gen, "numbers to pass by 'ref'", value));
  DspElement element = DSP_BOOL;
  if (!parameter->type || !is_number(value) ||
      !element_named(parameter->type->name.text, &element) ||
      (element == value.element && (parameter->type->rank > 0 || !is_array(value.ir))))
    return true;
  fail(gen, "'%s' of '%s' is passed by 'ref', so its variable must %s %s, not %s",
       parameter->name.text, gen->frame->decl->name.text,
       parameter->type->rank ? "be an array of" : "be", element_name(element),
       describe(gen->arena, value));
  return false;
}

void borrow_arguments(Gen *gen, const Argument **given) {
  Frame *frame = gen->frame;
  for (int i = 0; i < frame->decl->parameter_count; i++) {
    if (given[i] && given[i]->lent) {
      frame->caller->loans[root_of(given[i]->lent)->slot] = (Loan){frame, i, given[i]->lent};
      frame->has_borrowed = true;
    }
  }
}

Value current_value(Gen *gen, Frame *frame, int slot) {
  Loan loan = frame->loans[slot];
  Value lent = frame->slots[slot];
  if (!loan.borrower)
    return lent;
  Value part = current_value(gen, loan.borrower, loan.slot);
  if (!loan.part)
    return part;

  Frame *current = gen->frame;
  Position position = gen->position;
  gen->frame = frame;
  assign(gen, loan.part, part);
  gen->frame = current;
  gen_at(gen, position);
  Value value = frame->slots[slot];
  frame->slots[slot] = lent;
  return value;
}

void recover_loans(Gen *gen, const Frame *borrower, Value outcome) {
  Frame *frame = gen->frame;
  for (int slot = 0; slot < frame->decl->local_count; slot++) {
    if (frame->loans[slot].borrower != borrower)
      continue;
    if (!is_error(outcome) && outcome.kind != VALUE_NEVER)
      frame->slots[slot] = current_value(gen, frame, slot);
    frame->loans[slot] = (Loan){0};
  }
}

static const Expr *captured_reference(const Frame *frame, Value value);

// A mention of a `ref` parameter of `owner` in an expression of `frame`; NULL if there is none.
static const Expr *mentioned_reference(const Frame *owner, const Frame *frame, const Expr *expr) {
  if (!expr)
    return NULL;
  if (expr->kind == EXPR_NAME && expr->slot != NO_SLOT) {
    bool is_ref = frame == owner && expr->slot < owner->decl->parameter_count &&
                  owner->decl->parameters[expr->slot].is_ref;
    return is_ref ? expr : captured_reference(owner, frame->slots[expr->slot]);
  }
  const Expr *found = NULL;
  for (int i = 0; !found && i < expr->count; i++)
    found = mentioned_reference(owner, frame, expr->items[i]);
  return found;
}

static const Expr *captured_reference(const Frame *frame, Value value) {
  if (value.kind == VALUE_LAMBDA)
    return mentioned_reference(frame, value.captured, value.lambda);
  const Expr *found = NULL;
  for (int i = 0; !found && is_aggregate(value) && i < value.count; i++)
    found = captured_reference(frame, value.items[i]);
  return found;
}

Value check_escape(Gen *gen, Value result) {
  const Expr *name = captured_reference(gen->frame, result);
  if (!name)
    return result;
  gen_at(gen, name->token.position);
  return fail(gen, "'%s' is passed by 'ref', so it cannot escape in a lambda that is returned",
              name->token.text);
}
