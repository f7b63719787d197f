// Cuts lines from a buffer that grows to hold the longest.
#include "lib/text/lines.h"

#include <errno.h>
#include <iconv.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
  CHUNK = 1 << 16,
  LONGEST_MARK = 3,      // a byte order mark
  LONGEST_EXCERPT = 200, // of a line in a message
};

struct DspLines {
  const DspFile *file;
  char *text; // ends in a NUL
  size_t next, size, room;
  int64_t number;    // of the latest line
  bool follows_cr;   // so an LF ends no line of its own
  bool has_ended;    // the file, if not the buffer
  iconv_t converter; // NULL unless the file is in UTF-16
  size_t raw_size;
  char raw[CHUNK]; // bytes that are not yet in `text`
};

// Takes what has arrived, so that a pipe is never waited for longer than need be.
static bool read_raw(DspLines *lines) {
  ssize_t count = 0;
  do
    count = read(lines->file->descriptor, lines->raw + lines->raw_size, CHUNK - lines->raw_size);
  while (count < 0 && errno == EINTR);
  if (count < 0)
    return DSP_FAILURE(lines->file->subject, "cannot read: %s", strerror(errno));
  lines->raw_size += (size_t)count;
  lines->has_ended = count == 0;
  return true;
}

// UTF-8 takes at most 3 bytes for 2 of UTF-16.
static bool make_room(DspLines *lines) {
  if (lines->next > 0)
    memmove(lines->text, lines->text + lines->next, lines->size - lines->next);
  lines->size -= lines->next;
  lines->next = 0;
  size_t needed = lines->size + (2 * CHUNK);
  if (needed <= lines->room)
    return true;
  char *text = realloc(lines->text, 2 * needed);
  if (!text)
    return DSP_NO_MEMORY(lines->file->subject);
  lines->text = text;
  lines->room = 2 * needed;
  return true;
}

static bool decode_raw(DspLines *lines) {
  if (!make_room(lines))
    return false;
  char *source = lines->raw;
  char *target = lines->text + lines->size;
  size_t room = lines->room - lines->size;
  if (!lines->converter) {
    target = mempcpy(target, source, lines->raw_size);
    lines->raw_size = 0;
  } else if (iconv(lines->converter, &source, &lines->raw_size, &target, &room) == (size_t)-1 &&
             (errno != EINVAL || lines->has_ended)) {
    return DSP_FAILURE(lines->file->subject, "starts as UTF-16 text, but does not go on so");
  }
  memmove(lines->raw, source, lines->raw_size);
  *target = '\0';
  lines->size = (size_t)(target - lines->text);
  return true;
}

// Without a byte order mark, UTF-16 shows in the zero half of its first character.
static bool choose_encoding(DspLines *lines) {
  DspSpan start = {lines->raw, lines->raw + lines->raw_size};
  const char *encoding = NULL;
  if (dsp_span_take(&start, "\xef\xbb\xbf") || lines->raw_size < 2)
    encoding = NULL;
  else if (dsp_span_take(&start, "\xff\xfe") || (lines->raw[0] && !lines->raw[1]))
    encoding = "UTF-16LE";
  else if (dsp_span_take(&start, "\xfe\xff") || (!lines->raw[0] && lines->raw[1]))
    encoding = "UTF-16BE";
  lines->raw_size = dsp_span_size(start);
  memmove(lines->raw, start.begin, lines->raw_size);
  iconv_t converter = encoding ? iconv_open("UTF-8", encoding) : NULL;
  if ((intptr_t)converter == -1)
    return DSP_FAILURE(lines->file->subject, "cannot convert %s: %s", encoding, strerror(errno));
  lines->converter = converter;
  return true;
}

DspLines *dsp_lines_open(const DspFile *file) {
  DspLines *lines = calloc(1, sizeof *lines);
  if (!lines) {
    DSP_REPORT_ERROR(file->subject, "out of memory");
    return NULL;
  }
  lines->file = file;
  bool ok = true;
  while (ok && lines->raw_size < LONGEST_MARK && !lines->has_ended)
    ok = read_raw(lines);
  if (ok && choose_encoding(lines) && decode_raw(lines))
    return lines;
  dsp_lines_close(lines);
  return NULL;
}

void dsp_lines_close(DspLines *lines) {
  if (!lines)
    return;
  if (lines->converter)
    iconv_close(lines->converter);
  free(lines->text);
  free(lines);
}

// How far the search for the end of a line has come.
typedef struct {
  size_t length;
  int64_t inner_ends; // of lines, inside quotes
  bool is_quoted;
} Search;

// A quote elsewhere than at the start of a cell is an inch or a second of arc.
static bool opens_cell(const char *line, size_t place) {
  return line[0] != '#' && (place == 0 || strchr(",;\t\"", line[place - 1]));
}

// Stops at the end of the line, or at a NUL.
static void search_end(const char *line, Search *search) {
  for (;; search->length++) {
    search->length += strcspn(line + search->length, "\n\r\"");
    char mark = line[search->length];
    if (mark == '"')
      search->is_quoted = !search->is_quoted && opens_cell(line, search->length);
    else if (mark && search->is_quoted)
      search->inner_ends += mark == '\n';
    else
      return;
  }
}

static void finish_line_end(DspLines *lines) {
  if (lines->follows_cr && lines->next < lines->size) {
    lines->next += lines->text[lines->next] == '\n';
    lines->follows_cr = false;
  }
}

static bool buffer_line(DspLines *lines, Search *search) {
  for (;;) {
    finish_line_end(lines);
    search_end(lines->text + lines->next, search);
    if (lines->next + search->length < lines->size || lines->has_ended)
      return true;
    if (!read_raw(lines) || !decode_raw(lines))
      return false;
  }
}

static bool check_end(const DspLines *lines, const DspLine *line, const Search *search) {
  const DspSubject *subject = lines->file->subject;
  if (*line->text.end == '\0' && line->text.end < lines->text + lines->size)
    return DSP_FAILURE(subject, "is not text; name its format with --format %s=FORMAT",
                       subject->parameter ? subject->parameter : "NAME");
  return !search->is_quoted ||
         dsp_line_fail(subject, line, strchr(line->text.begin, '"'), "a quote is never closed");
}

DspLineStatus dsp_lines_next(DspLines *lines, DspLine *line) {
  Search search = {0};
  if (!buffer_line(lines, &search))
    return DSP_LINES_FAILED;
  if (lines->next == lines->size)
    return DSP_LINES_ENDED;
  const char *begin = lines->text + lines->next;
  *line = (DspLine){.text = {begin, begin + search.length}, .number = lines->number + 1};
  if (!check_end(lines, line, &search))
    return DSP_LINES_FAILED;
  lines->number += 1 + search.inner_ends;
  lines->follows_cr = *line->text.end == '\r';
  lines->next += search.length + (*line->text.end != '\0');
  return DSP_LINE_READ;
}

DspLine dsp_lines_pending(DspLines *lines) {
  finish_line_end(lines);
  return (DspLine){{lines->text + lines->next, lines->text + lines->size}, lines->number + 1};
}

void dsp_lines_resume_at(DspLines *lines, const DspLine *rest) {
  lines->next = (size_t)(rest->text.begin - lines->text);
  lines->number = rest->number - 1;
}

bool dsp_lines_are_ready(const DspLines *lines, int patience) {
  const char *next = lines->text + lines->next;
  struct pollfd readable = {.fd = lines->file->descriptor, .events = POLLIN};
  return lines->has_ended || strpbrk(next + (lines->follows_cr && *next == '\n'), "\n\r") ||
         poll(&readable, 1, patience) != 0;
}

static bool continues_character(char byte) {
  return (byte & 0xc0) == 0x80;
}

typedef struct {
  char text[(2 * LONGEST_EXCERPT) + sizeof "\n^\n"];
} Excerpt;

static Excerpt excerpt_of(DspSpan text, const char *place) {
  Excerpt excerpt = {""};
  if (dsp_span_size(text) > LONGEST_EXCERPT || dsp_span_holds(text, '\n'))
    return excerpt;
  char *end = mempcpy(excerpt.text, text.begin, dsp_span_size(text));
  *end++ = '\n';
  for (const char *c = text.begin; c < place; c++) {
    if (!continues_character(*c))
      *end++ = *c == '\t' ? '\t' : ' ';
  }
  memcpy(end, "^\n", sizeof "^\n");
  return excerpt;
}

bool dsp_line_fail(const DspSubject *subject, const DspLine *line, const char *place,
                   const char *format, ...) {
  intmax_t column = 1;
  for (const char *c = line->text.begin; c < place; c++)
    column += !continues_character(*c);
  char position[PATH_MAX + sizeof ":9223372036854775807:9223372036854775807"];
  snprintf(position, sizeof position, "%s:%jd:%jd", subject->path, (intmax_t)line->number, column);
  char *text = NULL;
  va_list arguments;
  va_start(arguments, format);
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (length < 0)
    return DSP_NO_MEMORY(subject);
  Excerpt excerpt = excerpt_of(line->text, place);
  dsp_send_message(subject, &(DspMessage){"error", position, text, excerpt.text});
  free(text);
  return false;
}
