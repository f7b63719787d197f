// Expressions, by precedence climbing.
#include "dsl/syntax/parser.h"

#include "dialect/support/containers.h"
#include "dsl/limits.h"

#include <string.h>

typedef enum {
  LEVEL_NONE,
  LEVEL_OR,
  LEVEL_AND,
  LEVEL_NOT,
  LEVEL_COMPARE,
  LEVEL_BIT_OR,
  LEVEL_BIT_XOR,
  LEVEL_BIT_AND,
  LEVEL_SHIFT,
  LEVEL_SUM,
  LEVEL_PRODUCT,
  LEVEL_UNARY,
} Level;

static Level level_of(TokenKind kind) {
  switch (kind) {
  case TOKEN_OR: return LEVEL_OR;
  case TOKEN_AND: return LEVEL_AND;
  case TOKEN_LESS:
  case TOKEN_LESS_EQUAL:
  case TOKEN_GREATER:
  case TOKEN_GREATER_EQUAL:
  case TOKEN_EQUAL:
  case TOKEN_NOT_EQUAL: return LEVEL_COMPARE;
  case TOKEN_BAR: return LEVEL_BIT_OR;
  case TOKEN_XOR: return LEVEL_BIT_XOR;
  case TOKEN_AMPERSAND: return LEVEL_BIT_AND;
  case TOKEN_SHIFT_LEFT:
  case TOKEN_SHIFT_RIGHT: return LEVEL_SHIFT;
  case TOKEN_PLUS:
  case TOKEN_MINUS: return LEVEL_SUM;
  case TOKEN_STAR:
  case TOKEN_SLASH:
  case TOKEN_FLOOR_DIVIDE:
  case TOKEN_PERCENT:
  case TOKEN_AT: return LEVEL_PRODUCT;
  default: return LEVEL_NONE;
  }
}

Expr *new_expr(Parser *parser, ExprKind kind, Token token, Expr *const *items, int count) {
  Expr *expr = ARENA_NEW(parser->arena, Expr, 1);
  *expr = (Expr){.kind = kind, .token = token, .count = count, .slot = NO_SLOT};
  expr->items = ARENA_NEW(parser->arena, Expr *, count);
  for (int i = 0; i < count; i++) {
    expr->items[i] = items[i];
    if (items[i] && items[i]->height >= expr->height)
      expr->height = items[i]->height + 1;
  }
  if (expr->height > MAX_EXPR_HEIGHT)
    syntax_error(parser, token.position, "an expression may be at most %d operations deep",
                 MAX_EXPR_HEIGHT);
  return expr;
}

static Expr *leaf(Parser *parser, ExprKind kind, Token token) {
  return new_expr(parser, kind, token, NULL, 0);
}

// item (',' item)* ','? closer, after `first` if there is one.
static Expr *parse_items(Parser *parser, ExprKind kind, Token token, Expr *first,
                         Expr *(*parse_item)(Parser *), TokenKind closer) {
  Expr **items = NULL;
  if (first)
    arrput(items, first);
  while (peek(parser) != closer && peek(parser) != TOKEN_END) {
    Expr *item = parse_item(parser);
    arrput(items, item);
    if (!accept(parser, TOKEN_COMMA))
      break;
  }
  expect(parser, closer);
  Expr *expr = new_expr(parser, kind, token, items, (int)arrlen(items));
  arrfree(items);
  return expr;
}

// argument = (name '=')? 'ref'? expr
static Expr *parse_argument(Parser *parser) {
  Token label = {0};
  if (peek(parser) == TOKEN_NAME && parser->next[1].kind == TOKEN_ASSIGN) {
    label = *parser->next;
    parser->next += 2;
  }
  bool is_lent = accept_ref(parser);
  Expr *value = parse_expr(parser);
  value->label = label;
  value->is_lent = is_lent;
  return value;
}

// subscript = expr | expr? ':' expr? (':' expr?)?
static Expr *parse_subscript(Parser *parser) {
  Token token = *parser->next;
  Expr *parts[3] = {peek(parser) == TOKEN_COLON ? NULL : parse_expr(parser)};
  if (peek(parser) != TOKEN_COLON)
    return parts[0];
  for (int i = 1; i < COUNT_OF(parts) && accept(parser, TOKEN_COLON); i++) {
    TokenKind next = peek(parser);
    if (next != TOKEN_COLON && next != TOKEN_COMMA && next != TOKEN_CLOSE_BRACKET)
      parts[i] = parse_expr(parser);
  }
  return new_expr(parser, EXPR_SLICE, token, parts, COUNT_OF(parts));
}

// lambda = '|' name (',' name)* '|' expr
static Expr *parse_lambda(Parser *parser, Token bar) {
  Expr **items = NULL;
  do {
    Expr *name = leaf(parser, EXPR_NAME, expect_name(parser, "a parameter"));
    arrput(items, name);
  } while (accept(parser, TOKEN_COMMA));
  expect(parser, TOKEN_BAR);
  Expr *body = parse_expr(parser);
  arrput(items, body);
  Expr *lambda = new_expr(parser, EXPR_LAMBDA, bar, items, (int)arrlen(items));
  arrfree(items);
  return lambda;
}

static Expr *parse_operators(Parser *parser, Level lowest);

// named = 'take' | 'takes' shift | name | name '(' arguments ')'
static Expr *parse_named(Parser *parser) {
  bool takes_one = parser->body_kind == DECL_STREAM && at_word(parser, "take");
  bool takes_many = at_stream_word(parser, "takes");
  Token token = *parser->next++;
  if (takes_many)
    return new_expr(parser, EXPR_TAKE, token, (Expr *[]){parse_operators(parser, LEVEL_SHIFT)}, 1);
  if (accept(parser, TOKEN_OPEN_PAREN))
    return parse_items(parser, EXPR_CALL, token, NULL, parse_argument, TOKEN_CLOSE_PAREN);
  return leaf(parser, takes_one ? EXPR_TAKE : EXPR_NAME, token);
}

// Neighbouring strings are one, so that a long message can span lines.
static Expr *parse_strings(Parser *parser) {
  Token token = *parser->next;
  size_t length = 0;
  for (const Token *part = parser->next; part->kind == TOKEN_STRING; part++)
    length += strlen(part->text);
  char *end = arena_alloc(parser->arena, length + 1);
  token.text = end;
  for (; parser->next->kind == TOKEN_STRING; parser->next++)
    end = stpcpy(end, parser->next->text);
  return leaf(parser, EXPR_LITERAL, token);
}

// atom = literal | named | '(' exprs ')' | '[' exprs ']' | lambda
static Expr *parse_atom(Parser *parser) {
  Token token = *parser->next;
  switch (peek(parser)) {
  case TOKEN_INTEGER:
  case TOKEN_REAL:
  case TOKEN_IMAGINARY:
  case TOKEN_TRUE:
  case TOKEN_FALSE:
  case TOKEN_NONE: parser->next++; return leaf(parser, EXPR_LITERAL, token);
  case TOKEN_STRING: return parse_strings(parser);
  case TOKEN_NAME: return parse_named(parser);
  case TOKEN_OPEN_BRACKET:
    parser->next++;
    return parse_items(parser, EXPR_ARRAY, token, NULL, parse_expr, TOKEN_CLOSE_BRACKET);
  case TOKEN_OPEN_PAREN: {
    parser->next++;
    Expr *inner = parse_expr(parser);
    if (accept(parser, TOKEN_COMMA))
      return parse_items(parser, EXPR_TUPLE, token, inner, parse_expr, TOKEN_CLOSE_PAREN);
    expect(parser, TOKEN_CLOSE_PAREN);
    inner->parenthesized = true;
    return inner;
  }
  case TOKEN_BAR: parser->next++; return parse_lambda(parser, token);
  default: unexpected(parser, "an expression"); return leaf(parser, EXPR_LITERAL, token);
  }
}

// postfix = atom ('[' subscripts ']' | '.' (name | integer))*
static Expr *parse_postfix(Parser *parser) {
  Expr *expr = parse_atom(parser);
  for (;;) {
    Token token = *parser->next;
    if (accept(parser, TOKEN_OPEN_BRACKET)) {
      if (peek(parser) == TOKEN_CLOSE_BRACKET)
        unexpected(parser, "an index");
      expr = parse_items(parser, EXPR_INDEX, token, expr, parse_subscript, TOKEN_CLOSE_BRACKET);
    } else if (accept(parser, TOKEN_DOT)) {
      token = peek(parser) == TOKEN_INTEGER ? *parser->next++ : expect_name(parser, "a field");
      expr = new_expr(parser, EXPR_FIELD, token, &expr, 1);
    } else {
      return expr;
    }
  }
}

// signed(operand) = ('-' | '+' | '~')* operand
static Expr *parse_signed(Parser *parser, Expr *(*parse_operand)(Parser *)) {
  Token token = *parser->next;
  TokenKind kind = peek(parser);
  if ((kind != TOKEN_MINUS && kind != TOKEN_PLUS && kind != TOKEN_TILDE) || !descend(parser))
    return parse_operand(parser);
  parser->next++;
  Expr *inner = parse_signed(parser, parse_operand);
  parser->depth--;
  return new_expr(parser, EXPR_UNARY, token, &inner, 1);
}

// power = postfix ('^' signed(postfix))*
static Expr *parse_power(Parser *parser) {
  Expr *expr = parse_postfix(parser);
  while (peek(parser) == TOKEN_CARET) {
    Token token = *parser->next++;
    Expr *exponent = parse_signed(parser, parse_postfix);
    expr = new_expr(parser, EXPR_BINARY, token, (Expr *[]){expr, exponent}, 2);
  }
  return expr;
}

// Operators of `lowest` and tighter levels, each of which groups to the left.
static Expr *parse_operators(Parser *parser, Level lowest) {
  if (!descend(parser))
    return leaf(parser, EXPR_LITERAL, *parser->next);
  Expr *expr = NULL;
  if (peek(parser) == TOKEN_NOT && lowest <= LEVEL_NOT) {
    Token token = *parser->next++;
    Expr *inner = parse_operators(parser, LEVEL_NOT);
    expr = new_expr(parser, EXPR_UNARY, token, &inner, 1);
  } else {
    expr = parse_signed(parser, parse_power);
  }
  while (level_of(peek(parser)) >= lowest) {
    Token token = *parser->next++;
    if (token.kind == TOKEN_STAR && peek(parser) == TOKEN_STAR)
      syntax_error(parser, token.position, "a power is written '^', not '**'");
    Expr *right = parse_operators(parser, level_of(token.kind) + 1);
    expr = new_expr(parser, EXPR_BINARY, token, (Expr *[]){expr, right}, 2);
  }
  parser->depth--;
  return expr;
}

Expr *parse_operation(Parser *parser) {
  return parse_operators(parser, LEVEL_OR);
}

Expr *parse_expr(Parser *parser) {
  return parse_pipeline(parser, NULL);
}

Expr *parse_expr_list(Parser *parser) {
  Token token = *parser->next;
  Expr **items = NULL;
  do {
    Expr *item = parse_expr(parser);
    arrput(items, item);
  } while (accept(parser, TOKEN_COMMA));
  Expr *list = arrlen(items) == 1 ? items[0]
                                  : new_expr(parser, EXPR_TUPLE, token, items, (int)arrlen(items));
  arrfree(items);
  return list;
}
