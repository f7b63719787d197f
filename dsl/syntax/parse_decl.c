// Declarations.
#include "dsl/syntax/parser.h"

#include "dialect/support/containers.h"

// parameters = (parameter (',' | ';'))* parameter? closer
// parameter = 'ref'? name (':' type)? ('=' expr)?
static void parse_parameters(Parser *parser, Decl *decl, TokenKind closer) {
  bool is_struct = decl->kind == DECL_STRUCT;
  Parameter *parameters = NULL;
  while (peek(parser) != closer && peek(parser) != TOKEN_END) {
    Parameter parameter = {.is_ref = !is_struct && accept_ref(parser)};
    parameter.name = expect_name(parser, is_struct ? "a field" : "a parameter");
    if (accept(parser, TOKEN_COLON))
      parameter.type = parse_type(parser);
    else if (is_struct)
      unexpected(parser, "':' and the field's type");
    if (accept(parser, TOKEN_ASSIGN))
      parameter.fallback = parse_expr(parser);
    arrput(parameters, parameter);
    if (!accept(parser, TOKEN_COMMA) && !(is_struct && accept(parser, TOKEN_SEMICOLON)))
      break;
  }
  expect(parser, closer);
  decl->parameter_count = (int)arrlen(parameters);
  decl->parameters = keep_list(parser, parameters, sizeof(Parameter));
}

// head = name '(' parameters
static void parse_head(Parser *parser, Decl *decl, DeclKind kind) {
  decl->kind = kind;
  static const char *const nouns[] = {[DECL_FUNCTION] = "the function",
                                      [DECL_STREAM] = "the stream",
                                      [DECL_EXTERN] = "the function",
                                      [DECL_ACTOR] = "the actor",
                                      [DECL_GRAPH] = "the graph"};
  decl->name = expect_name(parser, nouns[kind]);
  expect(parser, TOKEN_OPEN_PAREN);
  parse_parameters(parser, decl, TOKEN_CLOSE_PAREN);
}

// decl = annotation 'def' head ('->' type)? block | annotation 'stream' head stream
//      | 'actor' head actor | 'graph' head graph
//      | 'extern' 'def' head ('->' type)? ';' | 'struct' name '{' parameters
//      | 'let' name (':' type)? '=' expr ';' | 'import' string ';'
static Decl *parse_decl(Parser *parser) {
  Decl *decl = ARENA_NEW(parser->arena, Decl, 1);
  decl->annotation = parse_annotation(parser);
  if (accept(parser, TOKEN_DEF)) {
    parse_head(parser, decl, DECL_FUNCTION);
    decl->type = accept(parser, TOKEN_ARROW) ? parse_type(parser) : NULL;
    decl->body = parse_block(parser);
  } else if (accept_word(parser, "stream")) {
    parse_head(parser, decl, DECL_STREAM);
    parse_stream(parser, decl);
  } else if (decl->annotation != UNANNOTATED) {
    unexpected(parser, "'def' or 'stream' after the annotation");
  } else if (accept_word(parser, "actor")) {
    parse_head(parser, decl, DECL_ACTOR);
    parse_actor(parser, decl);
  } else if (accept_word(parser, "graph")) {
    parse_head(parser, decl, DECL_GRAPH);
    parse_graph(parser, decl);
  } else if (accept_word(parser, "extern")) {
    expect(parser, TOKEN_DEF);
    parse_head(parser, decl, DECL_EXTERN);
    decl->type = accept(parser, TOKEN_ARROW) ? parse_type(parser) : NULL;
    expect_semicolon(parser);
  } else if (accept_word(parser, "struct")) {
    *decl = (Decl){.kind = DECL_STRUCT, .name = expect_name(parser, "the struct")};
    expect(parser, TOKEN_OPEN_BRACE);
    parse_parameters(parser, decl, TOKEN_CLOSE_BRACE);
  } else if (accept(parser, TOKEN_LET)) {
    *decl = (Decl){.kind = DECL_CONSTANT, .name = expect_name(parser, "the constant")};
    decl->type = accept(parser, TOKEN_COLON) ? parse_type(parser) : NULL;
    expect(parser, TOKEN_ASSIGN);
    decl->value = parse_expr(parser);
    expect_semicolon(parser);
  } else if (accept_word(parser, "import")) {
    *decl = (Decl){.kind = DECL_IMPORT, .name = *parser->next};
    if (!accept(parser, TOKEN_STRING))
      unexpected(parser, "a file name in quotes");
    expect_semicolon(parser);
  } else {
    unexpected(parser, "'def', 'stream', 'actor', 'graph', 'let', 'struct' or 'import'");
  }
  return decl;
}

size_t parse_source(Arena *arena, Diagnostics *diagnostics, const Source *source, Decl ***decls) {
  Token *tokens = tokenize(arena, diagnostics, source);
  Parser parser = {.arena = arena, .diagnostics = diagnostics, .next = tokens};
  while (peek(&parser) != TOKEN_END) {
    if (accept(&parser, TOKEN_SEMICOLON))
      continue;
    Decl *decl = parse_decl(&parser);
    if (!parser.is_lost)
      arrput(*decls, decl);
    while (parser.is_lost && !ends_function(parser.next))
      parser.next++;
    parser.is_lost = false;
  }
  size_t count = arrlenu(tokens) - 1;
  arrfree(tokens);
  return count;
}
