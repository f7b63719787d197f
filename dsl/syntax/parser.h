// A recursive-descent parser, with a function per grammar rule. After an error it is "lost": it
// reports nothing and matches nothing until the next statement or declaration.
#ifndef DSP_SYNTAX_PARSER_H
#define DSP_SYNTAX_PARSER_H

#include "dsl/syntax/ast.h"

// Appends the file's declarations to an stb_ds array, and returns the number of its tokens.
size_t parse_source(Arena *arena, Diagnostics *diagnostics, const Source *source, Decl ***decls);

// The rest is shared by the files of the parser.

typedef struct {
  Arena *arena;
  Diagnostics *diagnostics;
  const Token *next;
  int depth;
  bool is_lost;
  DeclKind body_kind; // of the stream, actor or graph that is open; otherwise DECL_FUNCTION
} Parser;

// The next token's kind; TOKEN_END while lost.
TokenKind peek(const Parser *parser);
bool accept(Parser *parser, TokenKind kind);
bool at_word(const Parser *parser, const char *word);
bool accept_word(Parser *parser, const char *word);
// Accepts `ref` before a name.
bool accept_ref(Parser *parser);
Token expect(Parser *parser, TokenKind kind);
Token expect_name(Parser *parser, const char *what);
void expect_semicolon(Parser *parser);
// Whether no statement can go on here, because a declaration with a body starts or the file ends.
bool ends_function(const Token *token);
PRINTF_LIKE(3) void syntax_error(Parser *parser, Position position, const char *format, ...);
void unexpected(Parser *parser, const char *expected);
// Guards the stack. If it returns true, the caller lowers `depth` again when it is done.
bool descend(Parser *parser);

// Moves an stb_ds array into the arena.
void *keep_list(Parser *parser, void *list, size_t item_size);

TypeExpr *parse_type(Parser *parser);
Block parse_block(Parser *parser);

Expr *new_expr(Parser *parser, ExprKind kind, Token token, Expr *const *items, int count);
// An expression that is not a pipeline.
Expr *parse_operation(Parser *parser);
Expr *parse_expr(Parser *parser);
// One expression, or a tuple of several with commas between them.
Expr *parse_expr_list(Parser *parser);

bool at_stream_word(const Parser *parser, const char *word);
bool at_repeat(const Parser *parser);
Annotation parse_annotation(Parser *parser);
void parse_repeat(Parser *parser, Stmt *stmt);
Expr *stage_of(Parser *parser, Stmt *repeat);
// `first` is its first side if that has been parsed, and otherwise NULL.
Expr *parse_pipeline(Parser *parser, Expr *first);
// What follows a stream's parameters.
void parse_stream(Parser *parser, Decl *decl);

// Parses a statement that only an actor or a graph can hold, and returns false if none is next.
bool parse_member(Parser *parser, Stmt *stmt);
// What follows their parameters.
void parse_actor(Parser *parser, Decl *decl);
void parse_graph(Parser *parser, Decl *decl);

#endif
