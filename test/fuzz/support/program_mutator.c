// Replaces a word, a line or a bracketed group of a program by another, from itself or from the
// library. Changes of single bytes seldom get past the parser, to the checker.
#include "dialect/support/containers.h"
#include "dsl/program.h"
#include "test/fuzz/support/target.h"

#include <ctype.h>
#include <string.h>

typedef struct {
  const char *begin, *end;
} Piece;

// The piece at `place` or after it, which is empty if there is none.
typedef Piece Finder(Piece text, const char *place);

static const char *const edge_values[] = {
    "0",     "1",   "2",    "-1",    "65536", "2147483648", "9223372036854775807",
    "1e308", "0.5", "2j",   "true",  "none",  "\"\"",       "[]",
    "[[1]]", "u8",  "cf64", "[1, 2]"};

static bool is_in_word(char c) {
  return isalnum((unsigned char)c) || c == '_';
}

static bool is_in_line(char c) {
  return c != '\n';
}

static Piece find_run(Piece text, const char *place, bool (*belongs)(char)) {
  while (place < text.end && !belongs(*place))
    place++;
  Piece run = {place, place};
  while (run.begin > text.begin && belongs(run.begin[-1]))
    run.begin--;
  while (run.end < text.end && belongs(*run.end))
    run.end++;
  return run;
}

static Piece find_word(Piece text, const char *place) {
  return find_run(text, place, is_in_word);
}

static Piece find_line(Piece text, const char *place) {
  return find_run(text, place, is_in_line);
}

// With the name before it, as in a call.
static Piece find_group(Piece text, const char *place) {
  while (place < text.end && *place != '(' && *place != '[')
    place++;
  Piece group = {place, place};
  while (group.begin > text.begin && is_in_word(group.begin[-1]))
    group.begin--;
  for (int depth = 0; group.end < text.end && (depth > 0 || group.end == place); group.end++)
    depth += (*group.end == '(' || *group.end == '[') - (*group.end == ')' || *group.end == ']');
  return group;
}

static size_t size_of(Piece piece) {
  return (size_t)(piece.end - piece.begin);
}

static Piece pick_piece(Finder *find, Piece text, unsigned *seed) {
  return find(text, text.begin + pick(seed, size_of(text) + 1));
}

static Piece pick_library_file(unsigned *seed) {
  size_t count = 1;
  while (dsp_library_files[count].name)
    count++;
  const EmbeddedFile *file = &dsp_library_files[pick(seed, count)];
  return (Piece){(const char *)file->data, (const char *)file->data + file->size};
}

// What could stand where `find` has found a piece.
static Piece pick_replacement(Finder *find, Piece text, unsigned *seed) {
  const char *value = edge_values[pick(seed, COUNT_OF(edge_values))];
  if (find != find_line && pick(seed, 3) == 0)
    return (Piece){value, value + strlen(value)};
  if (find == find_word && pick(seed, 3) == 0)
    return pick_piece(find_group, text, seed);
  if (pick(seed, 3) > 0)
    return pick_piece(find, text, seed);
  Piece borrowed = pick_piece(find == find_line ? find : find_group, pick_library_file(seed), seed);
  return find == find_word ? find_word(borrowed, borrowed.begin) : borrowed;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
  static Finder *const finders[] = {find_word, find_word, find_group, find_line, NULL};
  Finder *find = finders[pick(&seed, COUNT_OF(finders))];
  if (!find)
    return LLVMFuzzerMutate(data, size, most);
  Arena arena = {0};
  const char *copy = arena_copy(&arena, data, size);
  Piece text = {copy, copy + size};
  Piece old = pick_piece(find, text, &seed);
  Piece new = pick_replacement(find, text, &seed);
  if (size - size_of(old) + size_of(new) <= most) {
    uint8_t *end = mempcpy(data + (old.begin - text.begin), new.begin, size_of(new));
    size = (size_t)((uint8_t *)mempcpy(end, old.end, (size_t)(text.end - old.end)) - data);
  }
  arena_free(&arena);
  return size;
}
