// A declaration is documented by the comment right above it, and a file by its first comment, whose
// first sentence is its title.
#include "dsl/manual.h"

#include "dialect/support/containers.h"
#include "dsl/classic.h"

#include <ctype.h>
#include <string.h>

typedef struct {
  const char *name, *signature;
  const char *text;   // each line ends in a newline
  const Source *file; // NULL for a builtin
  bool is_twin;
} Entry;

static const char introduction_file[] = "introduction.dsp";

// What dsl/gen/builtins.c defines.
static const Entry builtin_entries[] = {
    {"len", "len(x)", .text = "The length of an array's first axis, or of a tuple.\n"},
    {"print", "print(x, ...)",
     .text = "Writes numbers to standard output, with enough digits to read them back exactly.\n"},
    {"require", "require(condition, message, ...)",
     .text = "Stops with an error at the caller unless every element of the condition is true.\n"
             "Each `{}` in the message shows one of the scalars that follow it.\n"},
};

static const char *next_line(const char *line) {
  line += strcspn(line, "\n");
  return line + (*line == '\n');
}

// The comment that starts at `line`, without its marks.
static const char *comment_from(Arena *arena, const char *line) {
  const char *text = "";
  for (; *line == '#'; line = next_line(line)) {
    line += line[1] == ' ' ? 2 : 1;
    text = arena_format(arena, "%s%.*s\n", text, (int)strcspn(line, "\n"), line);
  }
  return text;
}

static const char *on_one_line(Arena *arena, const char *text, size_t length) {
  char *line = arena_alloc(arena, length + 1);
  size_t used = 0;
  for (size_t i = 0; i < length; i++) {
    if (!isspace((unsigned char)text[i]))
      line[used++] = text[i];
    else if (i + 1 < length && !isspace((unsigned char)text[i + 1]))
      line[used++] = ' ';
  }
  return line;
}

static Entry entry_of(const Program *program, const Decl *decl) {
  Position position = decl->name.position;
  const char *line = position.source->text;
  const char *comment = line;
  for (int number = 1; number < position.line; number++) {
    comment = *line == '#' || *line == '@' ? comment : next_line(line);
    line = next_line(line);
  }
  const char *name = decl->name.text;
  const char *rest = line + position.column - 1 + decl->name.width;
  size_t length = decl->kind == DECL_STRUCT ? strcspn(rest, "}") + 1 : strcspn(rest, "{;");
  Arena *arena = program->arena;
  return (Entry){name,
                 arena_format(arena, "%s%s%s", decl->kind == DECL_STREAM ? "stream " : "", name,
                              on_one_line(arena, rest, length)),
                 comment_from(arena, comment), position.source,
                 classic_twin(program, name) == decl};
}

// An stb_ds array of all that a program can name, file by file.
static Entry *public_entries(const Program *program) {
  Entry *entries = NULL;
  for (int i = 0; i < COUNT_OF(builtin_entries); i++)
    arrput(entries, builtin_entries[i]);
  for (ptrdiff_t i = 0; i < arrlen(program->library); i++)
    if (program->library[i]->name.text[0] != '_')
      arrput(entries, entry_of(program, program->library[i]));
  return entries;
}

static void write_plain(FILE *out, const Entry *entry) {
  fprintf(out, "%s%s\n", entry->signature, entry->is_twin ? ", in a classic file" : "");
  for (const char *line = entry->text; *line; line = next_line(line))
    fprintf(out, "%s%.*s\n", *line == '\n' ? "" : "  ", (int)strcspn(line, "\n"), line);
}

bool write_manual_entry(const Program *program, Suggestion *sought, FILE *out) {
  Entry *entries = public_entries(program);
  int found = 0;
  for (int twins = 0; twins < 2; twins++) {
    for (ptrdiff_t i = 0; i < arrlen(entries); i++) {
      suggestion_consider(sought, entries[i].name);
      if (entries[i].is_twin != twins || strcmp(entries[i].name, sought->unknown) != 0)
        continue;
      fputs(found++ ? "\n" : "", out);
      write_plain(out, &entries[i]);
    }
  }
  arrfree(entries);
  return found;
}

// Whether Markdown would take the character at `c` for markup.
static bool is_markup(const char *c, bool starts_line) {
  if (starts_line && strchr("+-*>", *c))
    return true;
  return (*c == '*' && c[1] != ' ') || (*c == '<' && isalpha((unsigned char)c[1]));
}

// Prose, in which only backquotes are markup.
static void write_prose(FILE *out, const char *text, const char *indent) {
  bool in_code = false;
  for (const char *c = text; *c; c++) {
    bool starts_line = c == text || c[-1] == '\n';
    in_code ^= *c == '`';
    fprintf(out, "%s%s%c", starts_line && *c != '\n' ? indent : "",
            !in_code && is_markup(c, starts_line) ? "\\" : "", *c);
  }
}

static void write_heading(Arena *arena, FILE *out, const Source *file) {
  const char *comment = comment_from(arena, file->text);
  const char *end = comment;
  while (*end && !(end[0] == '.' && isspace((unsigned char)end[1])))
    end++;
  fprintf(out, "\n## %s\n\n", on_one_line(arena, comment, (size_t)(end - comment)));
  const char *rest = end + strspn(end, ". \n");
  write_prose(out, rest, "");
  fputs(*rest ? "\n" : "", out);
}

static void write_introduction(Arena *arena, FILE *out) {
  fputs("<!-- `make docs` writes this page from the comments in dsl/std. -->\n", out);
  for (const EmbeddedFile *file = dsp_library_files; file->name; file++)
    if (strcmp(file->name, introduction_file) == 0)
      fprintf(out, "# %s", comment_from(arena, (const char *)file->data));
}

void write_manual_page(const Program *program, FILE *out) {
  write_introduction(program->arena, out);
  fputs("\n## Built into the compiler\n\n", out);
  Entry *entries = public_entries(program);
  const Source *file = NULL;
  for (ptrdiff_t i = 0; i < arrlen(entries); i++) {
    const Entry *entry = &entries[i];
    if (entry->file != file)
      write_heading(program->arena, out, entry->file);
    file = entry->file;
    fprintf(out, "- `%s`%s%s\n", entry->signature, entry->is_twin ? ", in a classic file" : "",
            entry->text[0] ? "<br>" : "");
    write_prose(out, entry->text, "  ");
  }
  arrfree(entries);
}
