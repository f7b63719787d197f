// Types and statements, and recovery from errors.
#include "dsl/syntax/parser.h"

#include "dialect/support/containers.h"
#include "dsl/limits.h"
#include "include/dspopt/element.h"

#include <string.h>

TokenKind peek(const Parser *parser) {
  return parser->is_lost ? TOKEN_END : parser->next->kind;
}

bool accept(Parser *parser, TokenKind kind) {
  bool matches = peek(parser) == kind;
  parser->next += matches;
  return matches;
}

static bool is_word(const Token *token, const char *word) {
  return token->kind == TOKEN_NAME && strcmp(token->text, word) == 0;
}

bool at_word(const Parser *parser, const char *word) {
  return !parser->is_lost && is_word(parser->next, word);
}

bool accept_word(Parser *parser, const char *word) {
  return at_word(parser, word) && accept(parser, TOKEN_NAME);
}

bool accept_ref(Parser *parser) {
  return at_word(parser, "ref") && parser->next[1].kind == TOKEN_NAME && accept(parser, TOKEN_NAME);
}

bool ends_function(const Token *token) {
  return token->kind == TOKEN_END || token->kind == TOKEN_DEF ||
         (is_word(token, "extern") && token[1].kind == TOKEN_DEF) ||
         ((is_word(token, "stream") || is_word(token, "actor") || is_word(token, "graph")) &&
          token[1].kind == TOKEN_NAME && token[2].kind == TOKEN_OPEN_PAREN);
}

void syntax_error(Parser *parser, Position position, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (!parser->is_lost && parser->next->kind != TOKEN_INVALID)
    report(parser->diagnostics, SEVERITY_ERROR, position, "%s",
           arena_vformat(parser->arena, format, arguments));
  va_end(arguments);
  parser->is_lost = true;
}

void unexpected(Parser *parser, const char *expected) {
  const Token *found = parser->next;
  if (found->kind == TOKEN_END)
    syntax_error(parser, found->position, "expected %s, but the file ends", expected);
  else
    syntax_error(parser, found->position, "expected %s, found '%s'", expected, found->text);
}

Token expect(Parser *parser, TokenKind kind) {
  Token token = *parser->next;
  if (!accept(parser, kind))
    unexpected(parser, arena_format(parser->arena, "'%s'", token_spelling(kind)));
  return token;
}

Token expect_name(Parser *parser, const char *what) {
  Token token = *parser->next;
  if (!accept(parser, TOKEN_NAME))
    unexpected(parser, arena_format(parser->arena, "the name of %s", what));
  return token;
}

// A semicolon that is missing at the end of a line is reported there, and parsing goes on. None is
// needed after the brace that ends a stage.
void expect_semicolon(Parser *parser) {
  if (parser->is_lost || accept(parser, TOKEN_SEMICOLON) ||
      parser->next[-1].kind == TOKEN_CLOSE_BRACE)
    return;
  Position end = parser->next[-1].position;
  end.column += parser->next[-1].width;
  if (parser->next->position.line == end.line && peek(parser) != TOKEN_CLOSE_BRACE)
    unexpected(parser, "';'");
  else
    report(parser->diagnostics, SEVERITY_ERROR, end, "expected ';' after the statement");
}

bool descend(Parser *parser) {
  if (parser->depth == MAX_NESTING)
    syntax_error(parser, parser->next->position, "nesting is limited to %d levels", MAX_NESTING);
  parser->depth += !parser->is_lost;
  return !parser->is_lost;
}

void *keep_list(Parser *parser, void *list, size_t item_size) {
  void *kept = arena_copy(parser->arena, list, (size_t)arrlen(list) * item_size);
  arrfree(list);
  return kept;
}

// type = name ('[' expr? (',' expr?)* ']')?
TypeExpr *parse_type(Parser *parser) {
  TypeExpr *type = ARENA_NEW(parser->arena, TypeExpr, 1);
  type->name = expect_name(parser, "a type");
  if (!accept(parser, TOKEN_OPEN_BRACKET))
    return type;
  type->lengths = ARENA_NEW(parser->arena, Expr *, DSP_MAX_RANK);
  do {
    bool is_open = peek(parser) == TOKEN_COMMA || peek(parser) == TOKEN_CLOSE_BRACKET ||
                   accept_word(parser, "_");
    if (type->rank == DSP_MAX_RANK)
      syntax_error(parser, type->name.position, "an array has at most %d axes", DSP_MAX_RANK);
    else
      type->lengths[type->rank++] = is_open ? NULL : parse_expr(parser);
  } while (accept(parser, TOKEN_COMMA));
  expect(parser, TOKEN_CLOSE_BRACKET);
  return type;
}

static Stmt *parse_statement(Parser *parser);

// reshaped = '<' (integer (',' integer)*)? '>' '=' expr
static Expr *parse_reshaped(Parser *parser) {
  Token token = expect(parser, TOKEN_LESS);
  Expr **lengths = NULL;
  for (bool more = peek(parser) != TOKEN_GREATER && peek(parser) != TOKEN_GREATER_EQUAL; more;
       more = accept(parser, TOKEN_COMMA)) {
    Expr *length = new_expr(parser, EXPR_LITERAL, *parser->next, NULL, 0);
    arrput(lengths, length);
    if (!accept(parser, TOKEN_INTEGER))
      unexpected(parser, "a length");
  }
  Expr *shape = new_expr(parser, EXPR_TUPLE, token, lengths, (int)arrlen(lengths));
  arrfree(lengths);
  if (!accept(parser, TOKEN_GREATER_EQUAL)) {
    expect(parser, TOKEN_GREATER);
    expect(parser, TOKEN_ASSIGN);
  }
  Expr *value = parse_expr(parser);
  token.text = "reshape";
  return shape->count ? new_expr(parser, EXPR_LIBRARY, token, (Expr *[]){value, shape}, 2) : value;
}

// declaration = ('let' | 'var') (name (',' name)* (':' type)? ('=' exprs)? | name reshaped) ';'
static void parse_declaration(Parser *parser, Stmt *stmt) {
  Expr **names = NULL;
  do {
    Expr *name = new_expr(parser, EXPR_NAME, expect_name(parser, "a variable"), NULL, 0);
    arrput(names, name);
  } while (accept(parser, TOKEN_COMMA));
  int count = (int)arrlen(names);
  stmt->target =
      count == 1 ? names[0] : new_expr(parser, EXPR_TUPLE, names[0]->token, names, count);
  arrfree(names);

  if (count == 1 && accept(parser, TOKEN_COLON))
    stmt->type = parse_type(parser);
  if (count == 1 && !stmt->type && peek(parser) == TOKEN_LESS) {
    stmt->value = parse_reshaped(parser);
  } else if (!stmt->type || stmt->token.kind == TOKEN_LET || peek(parser) == TOKEN_ASSIGN) {
    expect(parser, TOKEN_ASSIGN);
    stmt->value = parse_expr_list(parser);
  }
  expect_semicolon(parser);
}

// if = 'if' expr block ('else' (if | block))?
static void parse_if(Parser *parser, Stmt *stmt) {
  stmt->value = parse_expr(parser);
  stmt->body = parse_block(parser);
  if (!accept(parser, TOKEN_ELSE))
    return;
  if (peek(parser) != TOKEN_IF) {
    stmt->otherwise = parse_block(parser);
  } else if (descend(parser)) {
    stmt->otherwise = (Block){ARENA_NEW(parser->arena, Stmt *, 1), 1};
    stmt->otherwise.statements[0] = parse_statement(parser);
    parser->depth--;
  }
}

// for = 'for' name 'in' expr '..' expr block
static void parse_for(Parser *parser, Stmt *stmt) {
  stmt->target = new_expr(parser, EXPR_NAME, expect_name(parser, "a variable"), NULL, 0);
  if (!accept_word(parser, "in"))
    unexpected(parser, "'in'");
  stmt->value = parse_expr(parser);
  expect(parser, TOKEN_RANGE);
  stmt->limit = parse_expr(parser);
  stmt->body = parse_block(parser);
}

// simple = exprs (('=' | '+=' | '-=' | '*=' | '/=') exprs)? ';'
static void parse_simple(Parser *parser, Stmt *stmt) {
  stmt->value = parse_expr_list(parser);
  TokenKind kind = peek(parser);
  if (kind == TOKEN_ASSIGN || (kind >= TOKEN_PLUS_ASSIGN && kind <= TOKEN_SLASH_ASSIGN)) {
    stmt->kind = STMT_ASSIGN;
    stmt->token = *parser->next++;
    stmt->target = stmt->value;
    stmt->value = parse_expr_list(parser);
  }
  expect_semicolon(parser);
}

// loop = for | 'while' expr block | repeat
static void parse_loop(Parser *parser, Stmt *stmt) {
  stmt->token = *parser->next;
  if (accept(parser, TOKEN_FOR)) {
    stmt->kind = STMT_FOR;
    parse_for(parser, stmt);
  } else if (accept(parser, TOKEN_WHILE)) {
    stmt->kind = STMT_WHILE;
    stmt->value = parse_expr(parser);
    stmt->body = parse_block(parser);
  } else if (at_repeat(parser)) {
    parse_repeat(parser, stmt);
  } else {
    unexpected(parser, "'repeat', 'for' or 'while' after the annotation");
  }
}

// A repeat that turns out to be the first side of a pipeline.
static void continue_pipeline(Parser *parser, Stmt *stmt) {
  if (stmt->kind != STMT_REPEAT ||
      (peek(parser) != TOKEN_PIPE && peek(parser) != TOKEN_THREADED_PIPE))
    return;
  Expr *first = stage_of(parser, arena_copy(parser->arena, stmt, sizeof *stmt));
  *stmt = (Stmt){.kind = STMT_EXPR, .token = stmt->token, .value = parse_pipeline(parser, first)};
  expect_semicolon(parser);
}

// statement = member | declaration | if | annotation loop | jump | ('emit' | 'emits') exprs ';' |
// simple jump = ('break' | 'continue' | 'return' exprs?) ';'
static Stmt *parse_statement(Parser *parser) {
  Stmt *stmt = ARENA_NEW(parser->arena, Stmt, 1);
  stmt->token = *parser->next;
  if (parse_member(parser, stmt))
    return stmt;
  if (accept(parser, TOKEN_LET) || accept(parser, TOKEN_VAR)) {
    stmt->kind = STMT_DECLARE;
    parse_declaration(parser, stmt);
  } else if (accept(parser, TOKEN_IF)) {
    stmt->kind = STMT_IF;
    parse_if(parser, stmt);
  } else if (peek(parser) == TOKEN_AT || peek(parser) == TOKEN_FOR || peek(parser) == TOKEN_WHILE ||
             at_repeat(parser)) {
    stmt->annotation = parse_annotation(parser);
    parse_loop(parser, stmt);
    continue_pipeline(parser, stmt);
  } else if (at_stream_word(parser, "emit") || at_stream_word(parser, "emits")) {
    stmt->kind = STMT_EMIT;
    parser->next++;
    stmt->value = parse_expr_list(parser);
    expect_semicolon(parser);
  } else if (at_word(parser, "finally") && parser->next[1].kind == TOKEN_OPEN_BRACE) {
    syntax_error(parser, stmt->token.position, "'finally' belongs after the body of a 'repeat'");
  } else if (accept(parser, TOKEN_BREAK) || accept(parser, TOKEN_CONTINUE) ||
             accept(parser, TOKEN_RETURN)) {
    stmt->kind = STMT_JUMP;
    if (stmt->token.kind == TOKEN_RETURN && peek(parser) != TOKEN_SEMICOLON)
      stmt->value = parse_expr_list(parser);
    expect_semicolon(parser);
  } else {
    stmt->kind = STMT_EXPR;
    parse_simple(parser, stmt);
  }
  return stmt;
}

// Skips the rest of a statement, with any blocks in it. At the end of a function it stays lost.
static void skip_statement(Parser *parser) {
  for (int depth = 0;; parser->next++) {
    TokenKind kind = parser->next->kind;
    if (ends_function(parser->next))
      return;
    if (kind == TOKEN_CLOSE_BRACE && depth == 0)
      break;
    depth += (kind == TOKEN_OPEN_BRACE) - (kind == TOKEN_CLOSE_BRACE);
    bool ends = kind == TOKEN_SEMICOLON ||
                (kind == TOKEN_CLOSE_BRACE && parser->next[1].kind != TOKEN_ELSE &&
                 !is_word(&parser->next[1], "finally"));
    if (ends && depth == 0) {
      parser->next++;
      break;
    }
  }
  parser->is_lost = false;
}

// block = '{' statement* '}'
Block parse_block(Parser *parser) {
  expect(parser, TOKEN_OPEN_BRACE);
  if (!descend(parser))
    return (Block){0};
  Stmt **statements = NULL;
  while (peek(parser) != TOKEN_CLOSE_BRACE && !parser->is_lost && !ends_function(parser->next)) {
    if (accept(parser, TOKEN_SEMICOLON))
      continue;
    Stmt *stmt = parse_statement(parser);
    if (parser->is_lost)
      skip_statement(parser);
    else
      arrput(statements, stmt);
  }
  expect(parser, TOKEN_CLOSE_BRACE);
  parser->depth--;
  int count = (int)arrlen(statements);
  return (Block){(Stmt **)keep_list(parser, (void *)statements, sizeof(Stmt *)), count};
}
