// Splits source text into tokens.
#ifndef DSP_SYNTAX_LEXER_H
#define DSP_SYNTAX_LEXER_H

#include "dsl/diagnostics.h"

#include <stdint.h>

// clang-format off
// X(enumerator, spelling). Words that only start a declaration, such as `struct`, are not reserved.
#define KEYWORDS(X)                                                                                \
  X(AND, "and") X(BREAK, "break") X(CONTINUE, "continue") X(DEF, "def") X(ELSE, "else")            \
  X(FALSE, "false") X(FOR, "for") X(IF, "if") X(LET, "let") X(NONE, "none") X(NOT, "not")          \
  X(OR, "or") X(RETURN, "return") X(TRUE, "true") X(VAR, "var") X(WHILE, "while") X(XOR, "xor")

// A longer symbol comes before its prefixes.
#define SYMBOLS(X)                                                                                 \
  X(THREADED_PIPE, "|>>>|")                                                                        \
  X(PIPE, ">>>") X(ARROW, "->") X(RANGE, "..") X(FLOOR_DIVIDE, "//") X(SHIFT_LEFT, "<<")           \
  X(SHIFT_RIGHT, ">>") X(LESS_EQUAL, "<=") X(GREATER_EQUAL, ">=") X(EQUAL, "==")                   \
  X(NOT_EQUAL, "!=") X(PLUS_ASSIGN, "+=") X(MINUS_ASSIGN, "-=") X(STAR_ASSIGN, "*=")               \
  X(SLASH_ASSIGN, "/=") X(PLUS, "+") X(MINUS, "-") X(STAR, "*") X(SLASH, "/") X(PERCENT, "%")      \
  X(CARET, "^") X(AT, "@") X(AMPERSAND, "&") X(BAR, "|") X(TILDE, "~") X(LESS, "<")                \
  X(GREATER, ">") X(ASSIGN, "=") X(OPEN_PAREN, "(") X(CLOSE_PAREN, ")") X(OPEN_BRACKET, "[")       \
  X(CLOSE_BRACKET, "]") X(OPEN_BRACE, "{") X(CLOSE_BRACE, "}") X(COMMA, ",") X(COLON, ":")         \
  X(SEMICOLON, ";") X(DOT, ".")
// clang-format on

typedef enum {
  TOKEN_END,
  TOKEN_INVALID, // reported already
  TOKEN_NAME,
  TOKEN_INTEGER,
  TOKEN_REAL,
  TOKEN_IMAGINARY,
  TOKEN_STRING,
#define X(id, spelling) TOKEN_##id,
  KEYWORDS(X) SYMBOLS(X)
#undef X
      TOKEN_KIND_COUNT
} TokenKind;

typedef struct {
  TokenKind kind;
  Position position;
  int width;        // in characters
  const char *text; // as written; for a string, its contents
  uint64_t integer;
  double real;
} Token;

// An stb_ds array that ends with TOKEN_END, and holds no more if the source has too many.
Token *tokenize(Arena *arena, Diagnostics *diagnostics, const Source *source);

// Of a keyword or a symbol.
const char *token_spelling(TokenKind kind);

#endif
