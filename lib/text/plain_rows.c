// The short way through the rows that long files are made of: bare numbers between delimiters, read
// in one pass where they lie in the buffer. Any other row is left, untouched, to rows.c.
#include "lib/text/table.h"

#include <float.h>
#include <math.h>

static const char *skip_spaces(const char *c, char delimiter) {
  while (*c == ' ' || (*c == '\t' && delimiter != '\t'))
    c++;
  return c;
}

// Returns the end of a cell that holds no number that is wanted.
static const char *skip_words(const char *c, char delimiter) {
  while (*c != delimiter && *c != '"' && *c != '#' && *c != '%' && *c != '/' &&
         (unsigned char)*c >= ' ')
    c++;
  return c;
}

// Returns the start of the next line, or NULL.
static const char *skip_line_end(const char *c, char delimiter) {
  c += *c == delimiter && delimiter != DSP_NO_DELIMITER;
  c += *c == '\r';
  return *c == '\n' ? c + 1 : NULL;
}

static bool store(const DspElementInfo *element, const DspNumber *number, DspTablePart *part) {
  if (element->category <= DSP_INTEGER)
    return dsp_table_store_integer(element, number, part);
  part->real = number->value;
  return fabs(number->value) <= FLT_MAX;
}

// Returns the start of the next line, or NULL if this one is not plain or not all there.
static const char *scan_row(const DspTable *table, const DspElementInfo *element, const char *c,
                            DspTablePart *parts, DspNumber *time) {
  char delimiter = table->delimiter;
  for (int64_t i = 0;;) {
    DspColumnRole role = table->columns[i].role;
    DspNumber number;
    DspNumber *target = i == table->time_column ? time : &number;
    c = skip_spaces(c, delimiter);
    if (role == DSP_COLUMN_SIGNAL || target == time || delimiter == DSP_ANY_BLANKS)
      c = dsp_number_scan(c, table->mark, target);
    else if (role == DSP_COLUMN_SKIPPED)
      c = skip_words(c, delimiter);
    if (!c || (role == DSP_COLUMN_SIGNAL && !store(element, target, parts++)))
      return NULL;
    const char *next = skip_spaces(c, delimiter);
    if (++i == table->width)
      return skip_line_end(next, delimiter);
    if (delimiter == DSP_ANY_BLANKS ? next == c : *next++ != delimiter)
      return NULL;
    c = next;
  }
}

int64_t dsp_table_read_plain_rows(DspTable *table, DspLines *lines, DspTablePart *parts,
                                  int64_t most) {
  const DspElementInfo *element = dsp_element_info(table->file->layout.element);
  bool has_time = table->time_column >= 0;
  if ((element->category == DSP_COMPLEX && !table->pairs_columns) ||
      (has_time && table->columns[table->time_column].kind == DSP_CELL_STAMP))
    return 0;
  DspLine pending = dsp_lines_pending(lines);
  int64_t count = 0;
  for (; count < most; count++) {
    DspNumber time = {0};
    const char *next =
        scan_row(table, element, pending.text.begin, parts + (count * table->signal_count), &time);
    if (!next)
      break;
    if (has_time)
      dsp_timing_add_number(&table->timing, &time, pending.number);
    pending.text.begin = next;
    pending.number++;
  }
  dsp_lines_resume_at(lines, &pending);
  return count;
}
