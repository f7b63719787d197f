// Questions about the syntax tree, and its printing, a node per line, for --emit=ast.
#include "dsl/syntax/ast.h"

#include <string.h>

bool has_slot(Slots slots, int slot) {
  for (int i = 0; i < slots.count; i++)
    if (slots.at[i] == slot)
      return true;
  return false;
}

bool names_locals(const Expr *expr) {
  if (!expr)
    return false;
  for (int i = 0; i < expr->count; i++)
    if (names_locals(expr->items[i]))
      return true;
  return expr->slot != NO_SLOT;
}

const Expr *root_of(const Expr *target) {
  while (target->kind == EXPR_INDEX || target->kind == EXPR_FIELD)
    target = target->items[0];
  return target;
}

const Parameter *parameter_for(const Decl *callee, const Expr *call, int argument) {
  const char *label = call->items[argument]->label.text;
  for (int i = 0; i < callee->parameter_count; i++)
    if (label ? strcmp(label, callee->parameters[i].name.text) == 0 : i == argument)
      return &callee->parameters[i];
  return NULL;
}

static void print_node(FILE *out, int depth, const char *kind, const Token *token) {
  fprintf(out, "%*s%s", 2 * depth, "", kind);
  if (token)
    fprintf(out, token->kind == TOKEN_STRING ? " \"%s\" @%d:%d" : " %s @%d:%d", token->text,
            token->position.line, token->position.column);
  fputc('\n', out);
}

static void print_annotation(FILE *out, int depth, Annotation annotation) {
  if (annotation != UNANNOTATED)
    print_node(out, depth, annotation == ANNOTATED_TABLE ? "Table" : "NoTable", NULL);
}

static void print_block(FILE *out, int depth, const char *title, Block block);

static void print_expr(FILE *out, int depth, const Expr *expr) {
  static const char *const names[] = {"Literal", "Name",  "Array", "Tuple",  "Unary",  "Binary",
                                      "Call",    "Index", "Slice", "Field",  "Lambda", "Library",
                                      "Take",    "Pipe",  "Stage", "Effect", "Invalid"};
  if (!expr) {
    print_node(out, depth, "Omitted", NULL);
    return;
  }
  if (expr->label.text)
    fprintf(out, "%*sNamed %s\n", 2 * depth++, "", expr->label.text);
  if (expr->is_lent)
    print_node(out, depth++, "Ref", NULL);
  print_node(out, depth, names[expr->kind], &expr->token);
  for (int i = 0; i < expr->count; i++)
    print_expr(out, depth + 1, expr->items[i]);
  print_block(out, depth + 1, "Body", expr->body);
}

static void print_type(FILE *out, int depth, const char *title, const TypeExpr *type) {
  if (!type)
    return;
  print_node(out, depth, title, &type->name);
  for (int axis = 0; axis < type->rank; axis++)
    print_expr(out, depth + 1, type->lengths[axis]);
}

static void print_block(FILE *out, int depth, const char *title, Block block) {
  static const char *const names[] = {"Declare", "Assign", "Evaluate", "If",     "For",
                                      "While",   "Jump",   "Emit",     "Repeat", "Port",
                                      "Sets",    "Time",   "Fire"};
  if (block.count > 0)
    print_node(out, depth, title, NULL);
  for (int i = 0; i < block.count; i++) {
    const Stmt *stmt = block.statements[i];
    print_node(out, depth + 1, names[stmt->kind], &stmt->token);
    print_annotation(out, depth + 2, stmt->annotation);
    print_type(out, depth + 2, "Type", stmt->type);
    const Expr *parts[] = {stmt->target, stmt->value, stmt->limit, stmt->period};
    for (size_t part = 0; part < sizeof parts / sizeof(Expr *); part++)
      if (parts[part])
        print_expr(out, depth + 2, parts[part]);
    print_block(out, depth + 2, "Body", stmt->body);
    print_block(out, depth + 2, stmt->kind == STMT_REPEAT ? "Finally" : "Else", stmt->otherwise);
  }
}

void print_decl(FILE *out, const Decl *decl) {
  static const char *const names[] = {"Function", "Stream", "Extern", "Struct",
                                      "Constant", "Import", "Actor",  "Graph"};
  print_node(out, 0, names[decl->kind], &decl->name);
  print_annotation(out, 1, decl->annotation);
  for (int i = 0; i < decl->parameter_count; i++) {
    const Parameter *parameter = &decl->parameters[i];
    print_node(out, 1, decl->kind == DECL_STRUCT ? "Member" : "Parameter", &parameter->name);
    if (parameter->is_ref)
      print_node(out, 2, "Ref", NULL);
    print_type(out, 2, "Type", parameter->type);
    if (parameter->fallback)
      print_expr(out, 2, parameter->fallback);
  }
  print_type(out, 1, "Input", decl->input);
  print_type(out, 1, "Output", decl->output);
  print_type(out, 1, "Type", decl->type);
  if (decl->bound_per_item) {
    print_node(out, 1, "Bound", NULL);
    print_expr(out, 2, decl->bound_per_item);
    print_expr(out, 2, decl->bound_extra);
  }
  if (decl->value)
    print_expr(out, 1, decl->value);
  print_block(out, 1, "Body", decl->body);
}
