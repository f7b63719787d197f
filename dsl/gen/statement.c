// Blocks, declarations, assignments and jumps. A variable is a slot that holds its current value.
#include "dsl/gen/graph.h"

// A variable that is assigned later keeps one type, so it cannot be weak.
static Value strengthened(Gen *gen, Value value) {
  value.is_weak = value.is_literal = false;
  if (!is_aggregate(value))
    return value;
  gen_spend(gen, COST_OF_COPY, value.count);
  Value *items = ARENA_NEW(gen->arena, Value, value.count);
  for (int i = 0; i < value.count; i++)
    items[i] = strengthened(gen, value.items[i]);
  value.items = items;
  return value;
}

// The values of a tuple, or the elements of a list of that fixed length. NULL after an error.
// `origin` may be NULL.
static const Value *unpack(Gen *gen, Value value, int count, const Expr *origin) {
  if (value.kind == VALUE_TUPLE && value.count == count)
    return value.items;
  if (is_number(value) && rank_of(value.ir) == 1 && length_of(value.ir, 0) == count) {
    Value *items = ARENA_NEW(gen->arena, Value, count);
    for (int i = 0; i < count; i++)
      items[i] = with_ir(value, ir_extract(&gen->b, value.ir, (MlirValue[]){ir_index(&gen->b, i)}));
    return items;
  }
  if (is_number(value) && origin && origin->kind == EXPR_CALL)
    fail(gen, "expected %d values, but '%s' has just one result here, %s", count,
         origin->token.text, describe(gen->arena, value));
  else
    fail_expected(gen, arena_format(gen->arena, "%d values", count), value);
  return NULL;
}

static void define(Gen *gen, const Expr *name, Value value) {
  if (value.kind == VALUE_VOID)
    value = fail(gen, "'%s' would have no value: the function returns nothing", name->token.text);
  if (value.kind == VALUE_NODE)
    name_node(value, name->token.text);
  bool is_assigned = gen->frame->decl->locals[name->slot].is_assigned;
  gen->frame->slots[name->slot] = is_assigned ? strengthened(gen, value) : value;
}

static void gen_declaration(Gen *gen, const Stmt *stmt) {
  const Expr *target = stmt->target;
  gen_at(gen, target->token.position);
  Value value = stmt->value ? gen_whole_value(gen, stmt->value) : zero_of(gen, stmt->type);
  gen_at(gen, target->token.position);
  if (target->kind == EXPR_TUPLE) {
    const Value *items = unpack(gen, value, target->count, stmt->value);
    for (int i = 0; i < target->count; i++)
      define(gen, target->items[i], items ? items[i] : ERROR_VALUE);
    return;
  }
  if (stmt->type && stmt->value)
    value = conform(gen, value, stmt->type, arena_format(gen->arena, "'%s'", target->token.text));
  gen->frame->declared[target->slot] = stmt->type;
  define(gen, target, value);
}

// Keeps the lengths that `declared` gives; the others may change.
static Value keep_lengths(Gen *gen, Value old, Value value, const TypeExpr *declared,
                          const char *what) {
  Builder *b = &gen->b;
  Shape shape = shape_of(value.ir);
  for (int axis = 0; declared && axis < declared->rank; axis++) {
    if (!declared->lengths[axis])
      continue;
    MlirValue wanted = extent_of(b, old.ir, axis);
    MlirValue actual = extent_of(b, value.ir, axis);
    const char *message =
        arena_format(gen->arena, "%s has length {}, and cannot take length {}", what);
    if (!gen_check(gen, ir_compare(b, EQUAL, wanted, actual), message, VALUES(wanted, actual)))
      return ERROR_VALUE;
    if (shape.lengths[axis] == DYNAMIC)
      shape.lengths[axis] = length_of(old.ir, axis);
  }
  return with_ir(value,
                 ir_retype(b, value.ir, array_type(scalar_type_of(type_of(old.ir)), &shape)));
}

// Gives `value` the type of the `old` one that it replaces.
static Value fit(Gen *gen, Value old, Value value, const TypeExpr *declared, const char *what) {
  if (is_error(old) || is_error(value))
    return ERROR_VALUE;
  if (is_number(old) && !is_array(old.ir))
    return convert_implicitly(gen, to_scalar(gen, value, what), old.element, what);
  bool matches = old.kind == value.kind && old.count == value.count &&
                 (old.kind != VALUE_STRUCT || old.structure == value.structure) &&
                 (!is_number(old) || rank_of(old.ir) == rank_of(value.ir));
  if (!matches)
    return fail(gen, "%s is %s, and cannot take %s", what, describe(gen->arena, old),
                describe(gen->arena, value));
  if (is_number(old)) {
    value = convert_implicitly(gen, value, old.element, what);
    return is_error(value) ? value : keep_lengths(gen, old, value, declared, what);
  }
  if (old.kind != VALUE_TUPLE)
    return strengthened(gen, value);
  Value *items = ARENA_NEW(gen->arena, Value, old.count);
  for (int i = 0; i < old.count; i++)
    items[i] = fit(gen, old.items[i], value.items[i], NULL, what);
  Value fitted = make_aggregate(gen, NULL, items, old.count);
  fitted.depth = is_error(fitted) ? 0 : old.depth;
  return fitted;
}

static void assign_field(Gen *gen, const Expr *target, Value value) {
  Value owner = gen_expr(gen, target->items[0]);
  gen_at(gen, target->token.position);
  int field = find_field(gen, owner, target->token);
  if (field == ABSENT)
    return;
  Value *items = arena_copy(gen->arena, owner.items, (size_t)owner.count * sizeof(Value));
  const TypeExpr *declared = owner.structure ? owner.structure->parameters[field].type : NULL;
  items[field] = fit(gen, items[field], value, declared,
                     arena_format(gen->arena, "field '%s'", target->token.text));
  assign(gen, target->items[0], make_aggregate(gen, owner.structure, items, owner.count));
}

// A variable keeps its old value after an error, so that what follows is still checked.
void assign(Gen *gen, const Expr *target, Value value) {
  if (target->kind == EXPR_TUPLE) {
    const Value *items = unpack(gen, value, target->count, NULL);
    for (int i = 0; items && i < target->count; i++)
      assign(gen, target->items[i], items[i]);
  } else if (target->kind == EXPR_FIELD) {
    assign_field(gen, target, value);
  } else if (target->kind == EXPR_INDEX) {
    Value array = gen_expr(gen, target->items[0]);
    if (!is_error(array))
      assign(gen, target->items[0], gen_index_update(gen, array, target, value));
  } else if (target->kind == EXPR_NAME) {
    Value old = gen_expr(gen, target);
    if (target->slot == NO_SLOT || !gen->frame->decl->locals[target->slot].is_var) {
      if (old.kind == VALUE_TYPE) // the resolver has reported all else
        fail(gen, "'%s' is a type, not a variable", target->token.text);
      return;
    }
    value = fit(gen, old, value, gen->frame->declared[target->slot],
                arena_format(gen->arena, "'%s'", target->token.text));
    if (!is_error(value))
      gen->frame->slots[target->slot] = value;
  }
}

static void gen_assignment(Gen *gen, const Stmt *stmt) {
  static const TokenKind operators[] = {TOKEN_PLUS, TOKEN_MINUS, TOKEN_STAR, TOKEN_SLASH};
  bool is_compound = stmt->token.kind != TOKEN_ASSIGN;
  const Expr *target = pin_target(gen, stmt->target);
  Value old = is_compound ? gen_expr(gen, target) : VOID_VALUE;
  Value value = gen_whole_value(gen, stmt->value);
  gen_at(gen, stmt->token.position);
  if (is_compound)
    value = gen_binary(gen, operators[stmt->token.kind - TOKEN_PLUS_ASSIGN], old, value);
  assign(gen, target, value);
}

MlirValue exit_code(Gen *gen, Exit exit) {
  return ir_integer(&gen->b, element_type(gen->b.context, DSP_I8), exit);
}

static Flow gen_jump(Gen *gen, const Stmt *stmt) {
  Exit exit = stmt->token.kind == TOKEN_BREAK ? EXIT_BREAK : EXIT_CONTINUE;
  if (stmt->token.kind == TOKEN_RETURN) {
    exit = EXIT_RETURN;
    Value value = stmt->value ? gen_outcome(gen, stmt->value) : VOID_VALUE;
    if (value.kind == VALUE_NEVER)
      return NEVER_ENDS;
    const TypeExpr *declared = gen->frame->result_type;
    *result_slot(gen->frame) = declared ? conform(gen, value, declared, "the result") : value;
  }
  *exit_slot(gen->frame) = number_value(exit_code(gen, exit), DSP_I8);
  return EXITS;
}

static Flow gen_evaluation(Gen *gen, const Expr *expr) {
  Value value = is_stage(gen, expr) ? gen_running(gen, expr) : gen_expr(gen, expr);
  return value.kind == VALUE_NEVER ? NEVER_ENDS : FALLS_THROUGH;
}

static Flow gen_statement(Gen *gen, const Stmt *stmt, Block *rest) {
  gen_at(gen, stmt->token.position);
  switch (stmt->kind) {
  case STMT_DECLARE: gen_declaration(gen, stmt); break;
  case STMT_ASSIGN: gen_assignment(gen, stmt); break;
  case STMT_EXPR: return gen_evaluation(gen, stmt->value);
  case STMT_EMIT: gen_emit(gen, stmt); break;
  case STMT_REPEAT: return gen_repeat(gen, stmt);
  case STMT_IF: return gen_if(gen, stmt, rest);
  case STMT_FOR:
  case STMT_WHILE:
    if (!in_graph(gen))
      return gen_loop(gen, stmt);
    unroll_loop(gen, stmt);
    break;
  case STMT_JUMP: return gen_jump(gen, stmt);
  case STMT_PORT: (in_graph(gen) ? gen_graph_port : gen_actor_port)(gen, stmt); break;
  case STMT_SETS: gen_setting(gen, stmt); break;
  case STMT_TIME: gen_time(gen, stmt); break;
  case STMT_FIRE: gen_firing(gen, stmt); break;
  }
  return FALLS_THROUGH;
}

Flow gen_block(Gen *gen, Block block) {
  int errors = gen->diagnostics->error_count;
  if (!gen_descend(gen))
    return FALLS_THROUGH;
  Flow flow = FALLS_THROUGH;
  while (flow == FALLS_THROUGH && block.count > 0 && !gen->has_stopped) {
    const Stmt *stmt = *block.statements++;
    block.count--;
    flow = gen_statement(gen, stmt, &block);
    // The library relies on its own checks, so after one fails the rest is noise.
    if (in_library(gen) && gen->diagnostics->error_count > errors)
      block.count = 0;
  }
  if (flow == MAY_EXIT && block.count > 0)
    flow = gen_unless_exited(gen, block);
  if (flow == NEVER_ENDS && block.count > 0) {
    gen_at(gen, block.statements[0]->token.position);
    fail(gen, "nothing can follow a transformer, which never ends");
  }
  gen->depth--;
  return flow;
}
