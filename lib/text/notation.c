// A table has one decimal mark. "1,234" alone does not show which, and is never guessed at.
#include "lib/text/table.h"

// Semicolons come with decimal commas, and the other delimiters with points.
static bool leaves_doubt(const DspTable *table, DspSpan cell, const DspNumber *number) {
  char usual = table->delimiter == ';' ? ',' : '.';
  return number->mark != usual && dsp_number_read_grouped(cell, &(DspNumber){0});
}

static char mark_shown_by(const DspTable *table, DspSpan cell) {
  DspNumber number;
  if (!dsp_number_read(cell, &number))
    return dsp_number_read_grouped(cell, &number) ? number.mark : (char)0;
  return leaves_doubt(table, cell, &number) ? (char)0 : number.mark;
}

void dsp_table_find_mark(DspTable *table) {
  table->mark = table->file->format->options->decimal_mark;
  for (int64_t i = table->first_row; !table->mark && i < table->head_count; i++) {
    DspCells cells = {.rest = table->head[i].text, .delimiter = table->delimiter};
    if (dsp_line_is_comment(cells.rest))
      continue;
    for (DspSpan cell; !table->mark && dsp_cells_next(&cells, &cell);)
      table->mark = mark_shown_by(table, cell);
  }
}

static const char *name_of(char mark) {
  return mark == ',' ? "comma" : "point";
}

static bool fail_no_number(const DspTable *table, const DspLine *line, DspSpan cell) {
  enum { LONGEST_HEADING = 64 };
  bool may_be_heading = line->number <= LONGEST_HEADING && cell.begin == line->text.begin;
  return dsp_line_fail(table->file->subject, line, cell.begin, "'%.*s' is not a number%s",
                       DSP_QUOTED(cell),
                       may_be_heading ? "; if the table starts later, give --skip-lines N" : "");
}

// For a cell that is no plain number with the table's mark.
static bool read_unusual(DspTable *table, const DspLine *line, DspSpan cell, DspNumber *number) {
  const DspSubject *subject = table->file->subject;
  bool is_plain = dsp_number_read(cell, number);
  DspNumber grouped;
  bool is_grouped = dsp_number_read_grouped(cell, &grouped);
  if (!is_plain && !is_grouped)
    return fail_no_number(table, line, cell);
  if (!table->mark)
    table->mark = mark_shown_by(table, cell);
  if (is_plain && number->mark == table->mark)
    return true;
  if (is_plain && is_grouped && !table->file->format->options->decimal_mark)
    return dsp_line_fail(subject, line, cell.begin,
                         "'%.*s' is ambiguous: it is %.15g with --decimal %s, and %.15g with "
                         "--decimal %s",
                         DSP_QUOTED(cell), number->value, name_of(number->mark), grouped.value,
                         name_of(grouped.mark));
  if (is_grouped)
    *number = grouped;
  return !number->mark || number->mark == table->mark ||
         dsp_line_fail(subject, line, cell.begin,
                       "'%.*s' is not a number here: the file's decimal mark is a %s",
                       DSP_QUOTED(cell), name_of(table->mark));
}

bool dsp_table_read_number(DspTable *table, const DspLine *line, DspSpan cell, DspNumber *number) {
  return (dsp_number_read(cell, number) && (!number->mark || number->mark == table->mark)) ||
         read_unusual(table, line, cell, number);
}
