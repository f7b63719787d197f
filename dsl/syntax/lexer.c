// The lexer. It relies on the NUL that ends a source's text, and on no locale.
#include "dsl/syntax/lexer.h"

#include "dialect/support/containers.h"
#include "dsl/limits.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

static const char *const spellings[TOKEN_KIND_COUNT] = {
#define X(id, spelling) [TOKEN_##id] = (spelling),
    KEYWORDS(X) SYMBOLS(X)
#undef X
};

static const char digits[] = "0123456789";
static const char name_characters[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

typedef struct {
  Arena *arena;
  Diagnostics *diagnostics;
  locale_t c_locale;
  const char *next;
  Position position;
  TokenKind previous;
} Lexer;

const char *token_spelling(TokenKind kind) {
  return spellings[kind];
}

static bool is_one_of(char c, const char *set) {
  return c && strchr(set, c);
}

static void advance(Lexer *lexer, size_t count) {
  for (; count > 0; count--, lexer->next++) {
    if (*lexer->next == '\n')
      lexer->position = (Position){lexer->position.source, lexer->position.line + 1, 1};
    else if (!is_utf8_continuation(lexer->next[1]))
      lexer->position.column++;
  }
}

static void skip_blanks(Lexer *lexer) {
  static const char no_break_space[] = "\xC2\xA0"; // comes with text pasted from a web page
  for (;;) {
    if (is_one_of(*lexer->next, " \t\n\f\v"))
      advance(lexer, 1);
    else if (strncmp(lexer->next, no_break_space, 2) == 0)
      advance(lexer, 2);
    else if (*lexer->next == '#')
      advance(lexer, strcspn(lexer->next, "\n"));
    else
      return;
  }
}

static Token take(Lexer *lexer, TokenKind kind, size_t length) {
  Token token = {.kind = kind,
                 .position = lexer->position,
                 .text = spellings[kind] ? spellings[kind]
                                         : arena_string(lexer->arena, lexer->next, length)};
  advance(lexer, length);
  token.width = lexer->position.column - token.position.column;
  return token;
}

static Token invalid(Lexer *lexer, Token token, const char *what) {
  report(lexer->diagnostics, SEVERITY_ERROR, token.position, "%s '%s'", what, token.text);
  token.kind = TOKEN_INVALID;
  return token;
}

// How much of a fraction and an exponent follows the digits at `text`.
static size_t real_suffix_length(const char *text) {
  const char *end = text;
  if (end[0] == '.' && end[1] != '.') // `0..n` holds no float
    end += 1 + strspn(end + 1, digits);
  if (is_one_of(*end, "eE")) {
    size_t sign = is_one_of(end[1], "+-");
    size_t count = strspn(end + 1 + sign, digits);
    end += count ? 1 + sign + count : 0;
  }
  return (size_t)(end - text);
}

static Token lex_number(Lexer *lexer) {
  const char *start = lexer->next;
  int base = 10;
  size_t length = strspn(start, digits);
  TokenKind kind = TOKEN_INTEGER;
  if (start[0] == '0' && is_one_of(start[1], "xXbB")) {
    base = is_one_of(start[1], "xX") ? 16 : 2;
    length = 2 + strspn(start + 2, base == 16 ? "0123456789abcdefABCDEF" : "01");
  } else if (lexer->previous != TOKEN_DOT) { // nor does `p.0.1`
    size_t suffix = real_suffix_length(start + length);
    kind = suffix ? TOKEN_REAL : kind;
    length += suffix;
    if (start[length] == 'j') {
      kind = TOKEN_IMAGINARY;
      length++;
    }
  }
  size_t excess = strspn(start + length, name_characters);
  Token token = take(lexer, kind, length + excess);
  if (excess || (base != 10 && length == 2))
    return invalid(lexer, token, "malformed number");
  if (kind != TOKEN_INTEGER) {
    token.real = strtod_l(token.text, NULL, lexer->c_locale);
    return token;
  }
  errno = 0;
  token.integer = strtoull(token.text + (base == 10 ? 0 : 2), NULL, base);
  if (errno != ERANGE)
    return token;
  if (base != 10 || !token.position.source->is_classic)
    return invalid(lexer, token, "64 bits cannot hold the integer");
  return (Token){TOKEN_REAL, token.position, token.width, token.text,
                 .real = strtod_l(token.text, NULL, lexer->c_locale)};
}

static Token lex_string(Lexer *lexer) {
  const char *start = lexer->next;
  size_t length = 1;
  while (start[length] && start[length] != '\n' && start[length] != start[0])
    length += start[length] == '\\' && is_one_of(start[length + 1], "\\\"'nt") ? 2 : 1;
  if (start[length] != start[0])
    return invalid(lexer, take(lexer, TOKEN_STRING, length), "no closing quote ends the string");

  char *contents = arena_alloc(lexer->arena, length);
  for (size_t i = 1, used = 0; i < length; i++) {
    char c = start[i];
    if (c == '\\' && is_one_of(start[i + 1], "\\\"'nt")) {
      c = start[++i];
      if (is_one_of(c, "nt"))
        c = c == 'n' ? '\n' : '\t';
    }
    contents[used++] = c;
  }
  Token token = take(lexer, TOKEN_STRING, length + 1);
  token.text = contents;
  return token;
}

static Token lex_token(Lexer *lexer) {
  const char *start = lexer->next;
  if (!*start)
    return take(lexer, TOKEN_END, 0);
  bool may_have_field = lexer->previous == TOKEN_NAME || lexer->previous == TOKEN_INTEGER ||
                        lexer->previous == TOKEN_CLOSE_PAREN ||
                        lexer->previous == TOKEN_CLOSE_BRACKET;
  bool starts_fraction = start[0] == '.' && is_one_of(start[1], digits) &&
                         !(may_have_field && !is_one_of(start[-1], " \t\n"));
  if (is_one_of(*start, digits) || starts_fraction)
    return lex_number(lexer);
  if (is_one_of(*start, "\"'"))
    return lex_string(lexer);

  size_t word = strspn(start, name_characters);
  for (int kind = TOKEN_AND; kind < TOKEN_KIND_COUNT; kind++) {
    if (spellings[kind][0] != *start)
      continue;
    size_t length = strlen(spellings[kind]);
    if ((!word || word == length) && strncmp(start, spellings[kind], length) == 0)
      return take(lexer, (TokenKind)kind, length);
  }
  if (word)
    return take(lexer, TOKEN_NAME, word);
  size_t length = 1;
  while (is_utf8_continuation(start[length]))
    length++;
  return invalid(lexer, take(lexer, TOKEN_INVALID, length), "unexpected character");
}

static bool is_soft_keyword(TokenKind kind) {
  return kind >= TOKEN_AND && kind <= TOKEN_XOR && kind != TOKEN_DEF && kind != TOKEN_VAR &&
         kind != TOKEN_RETURN;
}

// The original reserves only `def`, `var` and `return`. Any other keyword is a name throughout a
// classic file that gives it to a variable, a function or a parameter.
static void release_keywords(Token *tokens) {
  bool is_declared[TOKEN_KIND_COUNT] = {0};
  bool in_signature = false;
  for (ptrdiff_t i = 1; i < arrlen(tokens); i++) {
    TokenKind before = tokens[i - 1].kind;
    in_signature = before == TOKEN_DEF || (in_signature && before != TOKEN_CLOSE_PAREN);
    is_declared[tokens[i].kind] |=
        before == TOKEN_VAR || before == TOKEN_DEF ||
        (in_signature && (before == TOKEN_OPEN_PAREN || before == TOKEN_COMMA));
  }
  for (ptrdiff_t i = 0; i < arrlen(tokens); i++)
    if (is_soft_keyword(tokens[i].kind) && is_declared[tokens[i].kind])
      tokens[i].kind = TOKEN_NAME;
}

Token *tokenize(Arena *arena, Diagnostics *diagnostics, const Source *source) {
  Lexer lexer = {.arena = arena,
                 .diagnostics = diagnostics,
                 .c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0),
                 .next = source->text,
                 .position = {source, 1, 1}};
  Token *tokens = NULL;
  do {
    skip_blanks(&lexer);
    if (arrlen(tokens) == MAX_TOKENS && *lexer.next) {
      report(diagnostics, SEVERITY_ERROR, lexer.position, "a program has at most %d tokens",
             MAX_TOKENS);
      arrsetlen(tokens, 0); // the parser would only complain that the file ends
      lexer.next = "";
    }
    Token token = lex_token(&lexer);
    arrput(tokens, token);
    lexer.previous = token.kind;
  } while (lexer.previous != TOKEN_END);
  freelocale(lexer.c_locale);
  if (source->is_classic)
    release_keywords(tokens);
  return tokens;
}
