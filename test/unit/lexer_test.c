// Where tokens begin and end, and what they hold.
#include "dialect/support/containers.h"
#include "dsl/syntax/lexer.h"
#include "test/unit/unit.h"

#include <string.h>

static void ignore(void *user, Severity severity, Position position, const char *message) {
  (void)user, (void)severity, (void)position, (void)message;
}

// The tokens last as long as the arena.
static const Token *lex(Arena *arena, const char *text) {
  const char *problem = NULL;
  const Source *source = source_from_text(arena, "test.dsp", text, strlen(text), &problem);
  assert_non_null(source);
  Diagnostics diagnostics = {.sink = ignore};
  Token *tokens = tokenize(arena, &diagnostics, source);
  const Token *kept = arena_copy(arena, tokens, (size_t)arrlen(tokens) * sizeof *tokens);
  arrfree(tokens);
  diagnostics_free(&diagnostics);
  return kept;
}

// The tokens as they are written, with a space between each two.
static const char *split(Arena *arena, const char *text) {
  const Token *token = lex(arena, text);
  const char *joined = token->text;
  while ((++token)->kind != TOKEN_END)
    joined = arena_format(arena, "%s %s", joined, token->text);
  return joined;
}

static void every_keyword_and_symbol_is_one_token(void **state) {
  for (TokenKind kind = TOKEN_AND; kind < TOKEN_KIND_COUNT; kind++)
    assert_int_equal(lex(*state, token_spelling(kind))->kind, kind);
}

static void the_longest_token_wins(void **state) {
  assert_string_equal(split(*state, "a>>>b>>c>=d//-e"), "a >>> b >> c >= d // - e");
  assert_int_equal(lex(*state, "format")->kind, TOKEN_NAME);
}

static void ranges_and_fields_hold_no_floats(void **state) {
  assert_string_equal(split(*state, "0..n"), "0 .. n");
  assert_string_equal(split(*state, "p.0.1"), "p . 0 . 1");
  assert_string_equal(split(*state, "1.*.5"), "1. * .5");
}

static void numbers_have_their_values(void **state) {
  const Token *tokens = lex(*state, "0x1f 0b101 010 18446744073709551615 2.5e-3 2j");
  assert_int_equal(tokens[0].integer, 31);
  assert_int_equal(tokens[1].integer, 5);
  assert_int_equal(tokens[2].integer, 10);
  assert_int_equal(tokens[3].integer, UINT64_MAX);
  assert_true(tokens[4].kind == TOKEN_REAL && tokens[4].real == 2.5e-3);
  assert_true(tokens[5].kind == TOKEN_IMAGINARY && tokens[5].real == 2);
}

static void a_string_holds_its_contents(void **state) {
  assert_string_equal(lex(*state, "\"a \\\"b\\\"\\n\"")->text, "a \"b\"\n");
  assert_string_equal(lex(*state, "'# no comment'")->text, "# no comment");
}

static void positions_count_lines_and_characters(void **state) {
  const Token *tokens = lex(*state, "\xEF\xBB\xBFx # a comment\r\n'µs' y");
  assert_int_equal(tokens[0].position.column, 1);
  assert_int_equal(tokens[1].width, 4);
  assert_int_equal(tokens[2].position.line, 2);
  assert_int_equal(tokens[2].position.column, 6);
}

static void lexing_goes_on_after_a_fault(void **state) {
  const Token *tokens = lex(*state, "1e+ $ x");
  assert_int_equal(tokens[0].kind, TOKEN_INVALID);
  assert_int_equal(tokens[2].kind, TOKEN_INVALID);
  assert_string_equal(tokens[3].text, "x");
}

static int open_arena(void **state) {
  static Arena arena;
  *state = &arena;
  return 0;
}

static int close_arena(void **state) {
  arena_free(*state);
  return 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_keyword_and_symbol_is_one_token),
      cmocka_unit_test(the_longest_token_wins),
      cmocka_unit_test(ranges_and_fields_hold_no_floats),
      cmocka_unit_test(numbers_have_their_values),
      cmocka_unit_test(a_string_holds_its_contents),
      cmocka_unit_test(positions_count_lines_and_characters),
      cmocka_unit_test(lexing_goes_on_after_a_fault),
  };
  return cmocka_run_group_tests(tests, open_arena, close_arena);
}
