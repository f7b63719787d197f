// The grammar of actors and graphs. None of its words is reserved: each counts only at the start of
// a statement directly in such a body, and where a name could not stand.
#include "dsl/syntax/parser.h"

#include "dialect/support/containers.h"

static bool at_declaration(const Parser *parser, const char *word) {
  return at_word(parser, word) && parser->next[1].kind == TOKEN_NAME;
}

static bool at_time(const Parser *parser) {
  TokenKind next = at_word(parser, "time") ? parser->next[1].kind : TOKEN_END;
  return next == TOKEN_NAME || next == TOKEN_INTEGER || next == TOKEN_OPEN_BRACKET ||
         next == TOKEN_OPEN_PAREN;
}

static Expr *parse_new_name(Parser *parser, const char *what) {
  return new_expr(parser, EXPR_NAME, expect_name(parser, what), NULL, 0);
}

// port = ('in' | 'out') name ('[' expr ']')? ':' type ('rate' expr)? ';'
static void parse_port(Parser *parser, Stmt *stmt) {
  stmt->kind = STMT_PORT;
  stmt->target = parse_new_name(parser, "the port");
  if (accept(parser, TOKEN_OPEN_BRACKET)) {
    stmt->limit = parse_expr(parser);
    expect(parser, TOKEN_CLOSE_BRACKET);
  }
  expect(parser, TOKEN_COLON);
  stmt->type = parse_type(parser);
  if (parser->body_kind == DECL_GRAPH && at_word(parser, "rate"))
    syntax_error(parser, parser->next->position,
                 "the ports of a graph have no rate; that follows from its actors");
  if (accept_word(parser, "rate"))
    stmt->value = parse_expr(parser);
}

// sets = 'sets' name 'in' expr ('..' expr)? ('every' expr)? ';'
static void parse_sets(Parser *parser, Stmt *stmt) {
  stmt->kind = STMT_SETS;
  stmt->target = parse_new_name(parser, "the parameter");
  if (!accept_word(parser, "in"))
    unexpected(parser, "'in' and the parameter's values");
  stmt->value = parse_expr(parser);
  stmt->limit = accept(parser, TOKEN_RANGE) ? parse_expr(parser) : NULL;
  stmt->period = accept_word(parser, "every") ? parse_expr(parser) : NULL;
}

// fire = 'fire' block
static void parse_fire(Parser *parser, Stmt *stmt) {
  stmt->kind = STMT_FIRE;
  Token phase = stmt->token;
  phase.text = "phase";
  stmt->target = new_expr(parser, EXPR_NAME, phase, NULL, 0);
  stmt->body = parse_block(parser);
  if (peek(parser) != TOKEN_CLOSE_BRACE)
    unexpected(parser, "the end of the actor after its 'fire'");
}

// member = port | sets | 'time' expr ';' | fire
bool parse_member(Parser *parser, Stmt *stmt) {
  bool in_actor = parser->body_kind == DECL_ACTOR;
  if (parser->depth != 1 || (!in_actor && parser->body_kind != DECL_GRAPH))
    return false;
  if (at_declaration(parser, "in") || at_declaration(parser, "out")) {
    parser->next++;
    parse_port(parser, stmt);
  } else if (in_actor && at_declaration(parser, "sets")) {
    parser->next++;
    parse_sets(parser, stmt);
  } else if (in_actor && at_time(parser)) {
    parser->next++;
    stmt->kind = STMT_TIME;
    stmt->value = parse_expr(parser);
  } else if (in_actor && at_word(parser, "fire") && parser->next[1].kind == TOKEN_OPEN_BRACE) {
    parser->next++;
    parse_fire(parser, stmt);
    return true;
  } else {
    return false;
  }
  expect_semicolon(parser);
  return true;
}

static Stmt *implied_port(Parser *parser, const char *word) {
  Stmt *port = ARENA_NEW(parser->arena, Stmt, 1);
  *port = (Stmt){.kind = STMT_PORT, .token = *parser->next};
  port->token.text = word;
  port->target = new_expr(parser, EXPR_NAME, port->token, NULL, 0);
  port->type = parse_type(parser);
  return port;
}

static Block parse_members(Parser *parser, DeclKind kind) {
  parser->body_kind = kind;
  Block body = parse_block(parser);
  parser->body_kind = DECL_FUNCTION;
  return body;
}

// graph = (':' type '->' type)? block, where the types declare the ports `in` and `out`
void parse_graph(Parser *parser, Decl *decl) {
  Stmt **statements = NULL;
  if (accept(parser, TOKEN_COLON)) {
    Stmt *input = implied_port(parser, "in");
    expect(parser, TOKEN_ARROW);
    Stmt *output = implied_port(parser, "out");
    arrput(statements, input);
    arrput(statements, output);
  }
  Block body = parse_members(parser, DECL_GRAPH);
  for (int i = 0; i < body.count; i++)
    arrput(statements, body.statements[i]);
  decl->body.count = (int)arrlen(statements);
  decl->body.statements = (Stmt **)keep_list(parser, (void *)statements, sizeof(Stmt *));
}

// actor = ('does' name)? block
void parse_actor(Parser *parser, Decl *decl) {
  decl->operation =
      accept_word(parser, "does") ? expect_name(parser, "an operation").text : decl->name.text;
  decl->body = parse_members(parser, DECL_ACTOR);
}
