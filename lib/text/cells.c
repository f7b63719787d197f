// Cells as in RFC 4180, with any delimiter.
#include "lib/text/cells.h"

#include "lib/text/numbers.h"
#include "lib/text/stamps.h"

// DOS ends a file with Ctrl-Z.
static bool is_blank(char c) {
  return c == ' ' || c == '\t' || c == '\x1a';
}

static const char *skip_blanks(const char *c, const char *end, char delimiter) {
  while (c < end && is_blank(*c) && (*c != delimiter || delimiter == DSP_ANY_BLANKS))
    c++;
  return c;
}

static DspSpan trimmed(DspSpan text) {
  text.begin = skip_blanks(text.begin, text.end, DSP_ANY_BLANKS);
  while (text.end > text.begin && is_blank(text.end[-1]))
    text.end--;
  return text;
}

static const char *skip_quoted(const char *c, const char *end) {
  while (c < end && *c == '"') {
    const char *closing = memchr(c + 1, '"', (size_t)(end - c - 1));
    c = closing ? closing + 1 : end;
  }
  return c;
}

// "Time (s)" and "2024-01-31 12:00:00" are one cell each, although blanks divide the others.
static bool goes_on(DspSpan word, DspSpan rest) {
  if (dsp_span_size(rest) < 3)
    return false;
  if (dsp_is_letter(*word.begin))
    return *rest.begin == '(' || *rest.begin == '[';
  return rest.begin[2] == ':' && dsp_is_date(word);
}

static const char *end_of_words(const char *begin, const char *c, const char *end) {
  for (;;) {
    while (c < end && !is_blank(*c))
      c++;
    const char *next = skip_blanks(c, end, DSP_ANY_BLANKS);
    if (!goes_on((DspSpan){begin, c}, (DspSpan){next, end}))
      return c;
    c = next;
  }
}

bool dsp_cells_next(DspCells *cells, DspSpan *cell) {
  const char *end = cells->rest.end;
  const char *begin = skip_blanks(cells->rest.begin, end, cells->delimiter);
  if (cells->has_ended || (cells->delimiter == DSP_ANY_BLANKS && begin == end))
    return false;
  const char *c = skip_quoted(begin, end);
  if (cells->delimiter == DSP_ANY_BLANKS) {
    c = end_of_words(begin, c, end);
  } else {
    c = memchr(c, cells->delimiter, (size_t)(end - c));
    c = c ? c : end;
  }
  cells->has_ended = c == end;
  cells->rest.begin = c + !cells->has_ended;
  *cell = trimmed((DspSpan){begin, c});
  if (dsp_span_size(*cell) >= 2 && (*cell->begin == '"' || *cell->begin == '\'') &&
      cell->end[-1] == *cell->begin)
    *cell = trimmed((DspSpan){cell->begin + 1, cell->end - 1});
  return true;
}

DspSpan dsp_cell_at(DspSpan line, char delimiter, int64_t index) {
  DspCells cells = {.rest = line, .delimiter = delimiter};
  for (DspSpan cell; dsp_cells_next(&cells, &cell); index--) {
    if (index == 0)
      return cell;
  }
  return (DspSpan){line.end, line.end};
}

int64_t dsp_cell_count(DspSpan line, char delimiter) {
  DspCells cells = {.rest = line, .delimiter = delimiter};
  DspSpan cell;
  int64_t count = 0;
  for (int64_t i = 1; dsp_cells_next(&cells, &cell); i++)
    count = dsp_span_is_empty(cell) ? count : i;
  return count;
}

DspCellKind dsp_cell_kind(DspSpan cell) {
  DspNumber real;
  DspNumber imaginary;
  DspStamp stamp;
  if (dsp_span_is_empty(cell))
    return DSP_CELL_EMPTY;
  if (dsp_number_read(cell, &real) || dsp_number_read_grouped(cell, &real) ||
      dsp_number_read_complex(cell, &real, &imaginary))
    return DSP_CELL_NUMBER;
  return dsp_stamp_read(cell, &stamp) ? DSP_CELL_STAMP : DSP_CELL_WORDS;
}

bool dsp_starts_numerically(DspSpan text) {
  const char *c = text.begin;
  while (c < text.end && strchr(" \t\"+-.", *c))
    c++;
  return c < text.end && dsp_is_digit(*c);
}

// "#N/A" and "#DIV/0!" stand where a spreadsheet has no value, and skipping them would lose a row.
static bool is_spreadsheet_fault(DspSpan text) {
  if (dsp_span_take(&text, "#N/A") || dsp_span_take(&text, "#NV"))
    return true;
  const char *c = text.begin + 1;
  while (c < text.end && ((*c >= 'A' && *c <= 'Z') || *c == '/' || *c == '0'))
    c++;
  return c > text.begin + 1 && c < text.end && (*c == '!' || *c == '?');
}

DspSpan dsp_line_uncommented(DspSpan line) {
  DspSpan text = {skip_blanks(line.begin, line.end, DSP_ANY_BLANKS), line.end};
  if (dsp_span_is_empty(text) || (*text.begin == '#' && is_spreadsheet_fault(text)))
    return line;
  bool is_comment = false;
  while (dsp_span_take(&text, "#") || dsp_span_take(&text, "%") || dsp_span_take(&text, "//"))
    is_comment = true;
  return is_comment ? text : line;
}

bool dsp_line_is_comment(DspSpan line) {
  return dsp_line_uncommented(line).begin != line.begin;
}

bool dsp_line_is_blank(DspSpan line) {
  const char *c = line.begin;
  // This is how a table of one column shows an empty cell.
  if (dsp_span_size(line) == 2 && c[0] == '"' && c[1] == '"')
    return false;
  while (c < line.end && (is_blank(*c) || *c == ',' || *c == ';' || *c == '|' || *c == '"'))
    c++;
  return c == line.end;
}
