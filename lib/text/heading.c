// Divides the head into titles, names, units and rows. A row with a fault must never pass for a
// title, or it would be lost without a word.
#include "lib/text/labels.h"
#include "lib/text/table.h"

#include <stdlib.h>

// How a line compares with the typical row, in the columns where that has numbers.
typedef struct {
  int64_t expected, numbers;
  int64_t faults; // placeholders, and numbers with something stuck to them
  DspSpan first;  // the cell of the first such column
} Likeness;

// As "n/a", "1.5x" and "about 1.5" are, unlike "10 kHz" and "Channel 1".
static bool is_spoilt_number(DspSpan cell) {
  DspSpan wide = cell;
  if (dsp_span_take(&wide, "\xef\xbc")) // full-width forms, whose digits are U+FF10 to U+FF19
    return !dsp_span_is_empty(wide) && (unsigned char)*wide.begin < 0x9a;
  if (!dsp_span_holds(cell, ' '))
    return dsp_label_is_placeholder(cell) || dsp_starts_numerically(cell);
  for (int word = 0; word < 2 && dsp_cell_count(cell, DSP_ANY_BLANKS) == 2; word++) {
    DspNumber number;
    if (dsp_number_read(dsp_cell_at(cell, DSP_ANY_BLANKS, word), &number) && number.mark)
      return true;
  }
  return false;
}

static Likeness compare(const DspTable *table, DspSpan line) {
  Likeness likeness = {0};
  DspCells typical = {.rest = table->typical, .delimiter = table->delimiter};
  DspCells cells = {.rest = line, .delimiter = table->delimiter};
  for (DspSpan usual, cell; dsp_cells_next(&typical, &usual);) {
    if (!dsp_cells_next(&cells, &cell))
      cell = (DspSpan){line.end, line.end};
    DspCellKind kind = dsp_cell_kind(usual);
    if (!dsp_is_numeric(kind))
      continue;
    bool is_first = likeness.expected++ == 0;
    likeness.first = is_first ? cell : likeness.first;
    if (dsp_cell_kind(cell) == kind)
      likeness.numbers++;
    else if (is_first && dsp_cell_kind(cell) == DSP_CELL_WORDS)
      likeness.faults += is_spoilt_number(cell);
  }
  return likeness;
}

static bool is_full_row(const DspTable *table, DspSpan line) {
  Likeness likeness = compare(table, line);
  return !dsp_line_is_comment(line) && likeness.numbers == likeness.expected;
}

// Whether the line has a cell for each column. Blanks divide the words of any title, though.
static bool spans_table(const DspTable *table, DspSpan line) {
  int64_t count = dsp_cell_count(dsp_line_uncommented(line), table->delimiter);
  if (table->delimiter == DSP_ANY_BLANKS || dsp_line_is_comment(line))
    return count == table->width;
  return count >= table->least_width;
}

// "x-axis,1,2" and pandas' ",0,1" number their channels.
static bool has_numbers_for_names(const DspTable *table, int64_t index) {
  DspSpan line = table->head[index].text;
  DspSpan first = dsp_cell_at(line, table->delimiter, 0);
  if (dsp_label_hints_at_time(first) || dsp_label_names_time(first))
    return dsp_cell_kind(dsp_cell_at(line, table->delimiter, 1)) == DSP_CELL_NUMBER;
  DspSpan below = table->head[index + 1].text;
  return index == 0 && dsp_span_is_empty(first) &&
         dsp_label_is_among(dsp_cell_at(line, table->delimiter, 1), "0 ") &&
         dsp_label_is_among(dsp_cell_at(below, table->delimiter, 0), "0 ");
}

static bool could_be_names(const DspTable *table, int64_t index) {
  if (index < 0 || !spans_table(table, table->head[index].text))
    return false;
  DspSpan line = dsp_line_uncommented(table->head[index].text);
  if (table->width > 1 && dsp_cell_kind(dsp_cell_at(line, table->delimiter, 1)) == DSP_CELL_STAMP)
    return false;
  return compare(table, line).numbers == 0 || has_numbers_for_names(table, index);
}

// Whether a line that comes before the first full row is a row too.
static bool is_faulty_row(const DspTable *table, int64_t index) {
  const DspLine *line = &table->head[index];
  Likeness likeness = compare(table, line->text);
  if (dsp_cell_count(line->text, table->delimiter) == 0)
    return true;
  if (likeness.faults > 0)
    return spans_table(table, line->text);
  if (likeness.numbers == 0 || has_numbers_for_names(table, index))
    return false;
  if (dsp_cell_kind(likeness.first) != DSP_CELL_WORDS)
    return table->delimiter != DSP_ANY_BLANKS || spans_table(table, line->text) ||
           dsp_cell_count(line->text, table->delimiter) == likeness.numbers;
  // "Gain,10" is a setting, unless it stands between the names and the rows.
  if (!spans_table(table, line->text) || line[1].number > line->number + 1)
    return false;
  if (could_be_names(table, index - 1) && !dsp_line_is_comment(line[-1].text))
    return true;
  DSP_REPORT_WARNING(table->file->subject,
                     "line %jd is taken for a heading, although it holds numbers; "
                     "--skip-lines %jd confirms that",
                     (intmax_t)line->number, (intmax_t)line->number);
  return false;
}

// The last line before this one that is no comment, or -1.
static int64_t line_above(const DspTable *table, int64_t index) {
  do
    index--;
  while (index >= 0 && dsp_line_is_comment(table->head[index].text));
  return index;
}

// Between blanks, "2024 10 runs" has the numbers of a row, and then some words.
static bool starts_rows(const DspTable *table, DspSpan line) {
  return is_full_row(table, line) &&
         (table->delimiter != DSP_ANY_BLANKS ||
          dsp_cell_kind(dsp_cell_at(line, DSP_ANY_BLANKS, table->width)) != DSP_CELL_WORDS ||
          line.begin == table->typical.begin);
}

static void find_first_row(DspTable *table) {
  int64_t first = 0;
  while (!starts_rows(table, table->head[first].text))
    first++;
  for (int64_t above = line_above(table, first); above >= 0 && is_faulty_row(table, above);
       above = line_above(table, above))
    first = above;
  table->first_row = first;
}

static bool could_be_units(const DspTable *table, DspSpan line) {
  enum { LONGEST_SYMBOL = 5 };
  DspCells cells = {.rest = dsp_line_uncommented(line), .delimiter = table->delimiter};
  bool are_symbols = true;
  for (DspSpan cell; dsp_cells_next(&cells, &cell);) {
    if (dsp_label_names_time(cell) || dsp_label_is_among(cell, "t "))
      return false;
    if (dsp_label_is_among(cell, "s ms second seconds sequence volt volts "))
      return true;
    are_symbols &= dsp_span_size(cell) <= LONGEST_SYMBOL || strchr("([", *cell.begin);
  }
  return are_symbols;
}

// The line of the names, or -1. Those in a comment count only if there are no others.
static int64_t find_names(const DspTable *table, int64_t *units) {
  int64_t last = line_above(table, table->first_row);
  int64_t before = last >= 0 ? line_above(table, last) : -1;
  if (!could_be_names(table, last) && !could_be_names(table, before)) {
    last = table->first_row - 1;
    before = last - 1;
  }
  if (could_be_names(table, before) && could_be_units(table, table->head[last].text) &&
      table->head[last].number == table->head[before].number + 1) {
    *units = last;
    return before;
  }
  return could_be_names(table, last) ? last : -1;
}

static DspCells cells_of(const DspTable *table, int64_t index) {
  DspSpan line = index >= 0 ? dsp_line_uncommented(table->head[index].text) : dsp_span_of("");
  return (DspCells){.rest = line, .delimiter = table->delimiter};
}

static DspSpan next_or_empty(DspCells *cells) {
  DspSpan cell;
  return dsp_cells_next(cells, &cell) ? cell : dsp_span_of("");
}

// Names with blanks in them cannot be told apart, but the unit of time must not be lost.
static void name_time_alone(DspTable *table) {
  DspCells cells = cells_of(table, table->first_row - 1);
  DspSpan first = next_or_empty(&cells);
  if (table->delimiter == DSP_ANY_BLANKS && dsp_label_names_time(first) &&
      dsp_label_seconds(first) > 0)
    table->columns[0].name = first;
}

static bool create_columns(DspTable *table, int64_t names_line, int64_t units_line) {
  DspCells typical = {.rest = table->typical, .delimiter = table->delimiter};
  DspCells names = cells_of(table, names_line);
  DspCells units = cells_of(table, units_line);
  int64_t name_count = dsp_cell_count(names.rest, table->delimiter);
  table->width = name_count > table->width ? name_count : table->width;
  table->has_names = names_line >= 0;
  table->columns = calloc((size_t)table->width, sizeof(DspColumn));
  if (!table->columns)
    return DSP_NO_MEMORY(table->file->subject);
  for (int64_t i = 0; i < table->width; i++)
    table->columns[i] = (DspColumn){.name = next_or_empty(&names),
                                    .unit = next_or_empty(&units),
                                    .kind = dsp_cell_kind(next_or_empty(&typical))};
  if (!table->has_names)
    name_time_alone(table);
  return true;
}

// Too few names are the one sign of commas that serve as decimal marks and as delimiters.
static bool check_unnamed(const DspTable *table) {
  int64_t above = line_above(table, table->first_row);
  if (above < 0 || table->delimiter == DSP_ANY_BLANKS)
    return true;
  const DspLine *line = &table->head[above];
  int64_t count = dsp_cell_count(line->text, table->delimiter);
  if (count < 2 || count >= table->least_width || compare(table, line->text).numbers > 0)
    return true;
  const DspLine *row = &table->head[table->first_row];
  if (dsp_label_hints_at_time(dsp_cell_at(line->text, table->delimiter, 0)))
    return dsp_line_fail(table->file->subject, row,
                         dsp_cell_at(row->text, table->delimiter, count).begin,
                         "the rows have %jd cells, but line %jd names %jd; if it is only a title, "
                         "give --skip-lines %jd",
                         (intmax_t)table->least_width, (intmax_t)line->number, (intmax_t)count,
                         (intmax_t)line->number);
  if (row->number == line->number + 1)
    DSP_REPORT_WARNING(table->file->subject,
                       "line %jd has fewer cells than the rows, and is taken for a title; "
                       "--skip-lines %jd confirms that",
                       (intmax_t)line->number, (intmax_t)line->number);
  return true;
}

bool dsp_table_find_heading(DspTable *table) {
  table->width = dsp_cell_count(table->typical, table->delimiter);
  DspCells cells = {.rest = table->typical, .delimiter = table->delimiter};
  DspSpan cell;
  for (int64_t count = 1; dsp_cells_next(&cells, &cell); count++)
    table->least_width = dsp_is_numeric(dsp_cell_kind(cell)) ? count : table->least_width;
  find_first_row(table);
  int64_t units = -1;
  int64_t names = find_names(table, &units);
  return (names >= 0 || check_unnamed(table)) && create_columns(table, names, units);
}
