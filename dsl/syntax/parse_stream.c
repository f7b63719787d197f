// The grammar of streams. None of its words is reserved: outside a stream they count only where a
// name could not stand, so that the checker can say what is wrong.
#include "dsl/syntax/parser.h"

bool at_stream_word(const Parser *parser, const char *word) {
  if (!at_word(parser, word))
    return false;
  TokenKind next = parser->next[1].kind;
  return parser->body_kind == DECL_STREAM || (next >= TOKEN_NAME && next <= TOKEN_IMAGINARY) ||
         next == TOKEN_TRUE || next == TOKEN_FALSE;
}

bool at_repeat(const Parser *parser) {
  return at_word(parser, "repeat") && parser->next[1].kind == TOKEN_OPEN_BRACE;
}

// annotation = ('@' ('table' | 'no_table'))?
Annotation parse_annotation(Parser *parser) {
  if (!accept(parser, TOKEN_AT))
    return UNANNOTATED;
  if (accept_word(parser, "table"))
    return ANNOTATED_TABLE;
  if (!accept_word(parser, "no_table"))
    unexpected(parser, "'table' or 'no_table'");
  return ANNOTATED_NO_TABLE;
}

// repeat = 'repeat' block ('finally' block)?
void parse_repeat(Parser *parser, Stmt *stmt) {
  stmt->kind = STMT_REPEAT;
  stmt->token = *parser->next;
  if (!accept_word(parser, "repeat"))
    unexpected(parser, "'repeat'");
  stmt->body = parse_block(parser);
  if (accept_word(parser, "finally"))
    stmt->otherwise = parse_block(parser);
}

static Expr *new_stage(Parser *parser, Token token, Block body) {
  Expr *stage = new_expr(parser, EXPR_STAGE, token, NULL, 0);
  stage->body = body;
  return stage;
}

Expr *stage_of(Parser *parser, Stmt *repeat) {
  return new_stage(parser, repeat->token,
                   (Block){(Stmt **)arena_copy(parser->arena, (void *)&repeat, sizeof repeat), 1});
}

// side = block | annotation repeat | operation
static Expr *parse_side(Parser *parser) {
  Token token = *parser->next;
  if (parser->body_kind == DECL_STREAM && peek(parser) == TOKEN_OPEN_BRACE)
    return new_stage(parser, token, parse_block(parser));
  if (parser->body_kind != DECL_STREAM || (peek(parser) != TOKEN_AT && !at_repeat(parser)))
    return parse_operation(parser);
  Stmt *repeat = ARENA_NEW(parser->arena, Stmt, 1);
  repeat->annotation = parse_annotation(parser);
  parse_repeat(parser, repeat);
  return stage_of(parser, repeat);
}

// chain = side ('>>>' side)*
static Expr *parse_chain(Parser *parser, Expr *first) {
  Expr *expr = first ? first : parse_side(parser);
  while (peek(parser) == TOKEN_PIPE) {
    Token token = *parser->next++;
    expr = new_expr(parser, EXPR_PIPE, token, (Expr *[]){expr, parse_side(parser)}, 2);
  }
  return expr;
}

// pipeline = chain ('|>>>|' chain)*
Expr *parse_pipeline(Parser *parser, Expr *first) {
  Expr *expr = parse_chain(parser, first);
  while (peek(parser) == TOKEN_THREADED_PIPE) {
    Token token = *parser->next++;
    expr = new_expr(parser, EXPR_PIPE, token, (Expr *[]){expr, parse_chain(parser, NULL)}, 2);
  }
  return expr;
}

// stream = (':' type '->' type)? ('returns' type)? ('bound' expr (',' expr)?)? block
void parse_stream(Parser *parser, Decl *decl) {
  if (accept(parser, TOKEN_COLON)) {
    decl->input = parse_type(parser);
    expect(parser, TOKEN_ARROW);
    decl->output = parse_type(parser);
  }
  if (accept_word(parser, "returns"))
    decl->type = parse_type(parser);
  if (accept_word(parser, "bound")) {
    decl->bound_per_item = parse_expr(parser);
    decl->bound_extra = accept(parser, TOKEN_COMMA) ? parse_expr(parser) : NULL;
  }
  parser->body_kind = DECL_STREAM;
  decl->body = parse_block(parser);
  parser->body_kind = DECL_FUNCTION;
}
