// Prints the syntax tree, a node per line, for --emit=ast.
#include "dsl/syntax/ast.h"

static void print_node(FILE *out, int depth, const char *kind, const Token *token) {
  fprintf(out, "%*s%s", 2 * depth, "", kind);
  if (token)
    fprintf(out, token->kind == TOKEN_STRING ? " \"%s\" @%d:%d" : " %s @%d:%d", token->text,
            token->position.line, token->position.column);
  fputc('\n', out);
}

static void print_expr(FILE *out, int depth, const Expr *expr) {
  static const char *const names[] = {"Literal", "Name",    "Array",  "Tuple",  "Unary",
                                      "Binary",  "Call",    "Index",  "Slice",  "Field",
                                      "Lambda",  "Library", "Effect", "Invalid"};
  if (!expr) {
    print_node(out, depth, "Omitted", NULL);
    return;
  }
  if (expr->label.text)
    fprintf(out, "%*sNamed %s\n", 2 * depth++, "", expr->label.text);
  print_node(out, depth, names[expr->kind], &expr->token);
  for (int i = 0; i < expr->count; i++)
    print_expr(out, depth + 1, expr->items[i]);
}

static void print_type(FILE *out, int depth, const TypeExpr *type) {
  if (!type)
    return;
  print_node(out, depth, "Type", &type->name);
  for (int axis = 0; axis < type->rank; axis++)
    print_expr(out, depth + 1, type->lengths[axis]);
}

static void print_block(FILE *out, int depth, const char *title, Block block) {
  static const char *const names[] = {"Declare", "Assign", "Evaluate", "If",
                                      "For",     "While",  "Jump"};
  if (block.count > 0)
    print_node(out, depth, title, NULL);
  for (int i = 0; i < block.count; i++) {
    const Stmt *stmt = block.statements[i];
    print_node(out, depth + 1, names[stmt->kind], &stmt->token);
    print_type(out, depth + 2, stmt->type);
    const Expr *parts[] = {stmt->target, stmt->value, stmt->limit};
    for (size_t part = 0; part < sizeof parts / sizeof(Expr *); part++)
      if (parts[part])
        print_expr(out, depth + 2, parts[part]);
    print_block(out, depth + 2, "Body", stmt->body);
    print_block(out, depth + 2, "Else", stmt->otherwise);
  }
}

void print_decl(FILE *out, const Decl *decl) {
  static const char *const names[] = {"Function", "Struct", "Constant", "Import"};
  print_node(out, 0, names[decl->kind], &decl->name);
  for (int i = 0; i < decl->parameter_count; i++) {
    const Parameter *parameter = &decl->parameters[i];
    print_node(out, 1, decl->kind == DECL_STRUCT ? "Member" : "Parameter", &parameter->name);
    print_type(out, 2, parameter->type);
    if (parameter->fallback)
      print_expr(out, 2, parameter->fallback);
  }
  print_type(out, 1, decl->type);
  if (decl->value)
    print_expr(out, 1, decl->value);
  print_block(out, 1, "Body", decl->body);
}
