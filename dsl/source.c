// Reads source text into one canonical form.
#include "dsl/source.h"

#include "dialect/support/containers.h"
#include "dsl/limits.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

enum { EXCERPT_CONTEXT = 120, LINES_PER_MARK = 64 };

static bool has_ending(const char *name, const char *ending) {
  const char *dot = strrchr(name, '.');
  return dot && strcasecmp(dot, ending) == 0;
}

static size_t most_bytes(const char *name) {
  return (size_t)(has_ending(name, ".xml") ? MAX_XML_MIB : MAX_SOURCE_MIB) << 20;
}

static void mark_lines(Arena *arena, Source *source) {
  const char **marks = NULL;
  int number = 0;
  for (const char *line = source->text; line; line = strchr(line, '\n')) {
    line += number > 0;
    if (number++ % LINES_PER_MARK == 0)
      arrput(marks, line);
  }
  source->mark_count = (int)arrlen(marks);
  source->marks = (const char **)arena_copy(arena, (void *)marks, arrlenu(marks) * sizeof *marks);
  arrfree(marks);
}

Source *source_from_text(Arena *arena, const char *name, const char *text, size_t length,
                         const char **problem) {
  if (length > most_bytes(name)) {
    *problem = arena_format(arena, "it is larger than %zu MiB", most_bytes(name) >> 20);
    return NULL;
  }
  if (length && memchr(text, '\0', length)) {
    *problem = "it is binary or UTF-16; save a program as UTF-8";
    return NULL;
  }
  static const char mark[] = "\xEF\xBB\xBF";
  size_t start = length >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
  char *clean = arena_alloc(arena, length + 1);
  size_t used = 0;
  for (size_t i = start; i < length; i++) {
    if (text[i] != '\r')
      clean[used++] = text[i];
    else if (i + 1 == length || text[i + 1] != '\n')
      clean[used++] = '\n';
  }
  Source source = {arena_format(arena, "%s", name), clean, used,
                   .is_classic = has_ending(name, ".py"), .is_xml = has_ending(name, ".xml")};
  mark_lines(arena, &source);
  return arena_copy(arena, &source, sizeof source);
}

Source *source_from_stream(Arena *arena, const char *name, FILE *stream, const char **problem) {
  enum { CHUNK = 1 << 16 };
  char *text = NULL;
  size_t length = 0;
  while (!feof(stream) && !ferror(stream) && length <= most_bytes(name)) {
    arrsetlen(text, length + CHUNK);
    length += fread(text + length, 1, CHUNK, stream);
  }
  Source *source = NULL;
  if (ferror(stream))
    *problem = strerror(errno);
  else
    source = source_from_text(arena, name, text, length, problem);
  arrfree(text);
  return source;
}

Source *source_from_file(Arena *arena, const char *path, const char **problem) {
  FILE *file = fopen(path, "rb");
  if (!file) {
    *problem = strerror(errno);
    return NULL;
  }
  Source *source = source_from_stream(arena, path, file, problem);
  fclose(file);
  return source;
}

static const char *skip_characters(const char *text, const char *end, int count) {
  for (; count > 0 && text < end; count--)
    for (text++; text < end && is_utf8_continuation(*text);)
      text++;
  return text;
}

// The last line stands for any beyond it.
static const char *find_line(const Source *source, int wanted) {
  int mark = (wanted - 1) / LINES_PER_MARK;
  mark = mark > 0 && mark < source->mark_count ? mark : 0;
  const char *line = mark ? source->marks[mark] : source->text;
  for (int number = 1 + mark * LINES_PER_MARK; number < wanted && strchr(line, '\n'); number++)
    line = strchr(line, '\n') + 1;
  return line;
}

const char *source_excerpt(Arena *arena, Position position) {
  const char *line = find_line(position.source, position.line);
  const char *end = line + strcspn(line, "\n");
  const char *caret = skip_characters(line, end, position.column - 1);
  line = skip_characters(line, end, position.column - 1 - EXCERPT_CONTEXT);
  end = skip_characters(caret, end, EXCERPT_CONTEXT);

  // Tabs are repeated, so that the caret lines up at any tab width.
  char *indent = arena_alloc(arena, (size_t)(caret - line) + 1);
  size_t used = 0;
  for (const char *c = line; c < caret; c++)
    if (!is_utf8_continuation(*c))
      indent[used++] = *c == '\t' ? '\t' : ' ';
  return arena_format(arena, "%.*s\n%s^\n", (int)(end - line), line, indent);
}
