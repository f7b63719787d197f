// Reads a row, and holds it to the form of the table.
#include "lib/text/table.h"

#include <math.h>

static const DspElementInfo *element_of(const DspTable *table) {
  return dsp_element_info(table->file->layout.element);
}

// Integers do not pass through doubles, which would round those of 64 bits.
DspEncoding dsp_table_encoding(const DspTable *table) {
  const DspElementInfo *element = element_of(table);
  if (element->category <= DSP_INTEGER)
    return dsp_encoding_of(element->is_signed ? DSP_I64 : DSP_U64);
  return dsp_encoding_of(element->category == DSP_COMPLEX ? DSP_CF64 : DSP_F64);
}

bool dsp_table_store_integer(const DspElementInfo *element, const DspNumber *number,
                             DspTablePart *part) {
  uint64_t magnitude = number->significand;
  if (number->exponent != 0) {
    long double value = fabsl(dsp_number_extended(number));
    if (value != truncl(value) || value > UINT64_MAX)
      return false;
    magnitude = (uint64_t)value;
  }
  uint64_t highest = UINT64_MAX >> (64 - element->bits + element->is_signed);
  bool is_negative = number->value < 0;
  part->integer = is_negative ? -magnitude : magnitude;
  return number->is_exact && magnitude - is_negative <= highest &&
         (element->is_signed || !is_negative);
}

static bool store(const DspElementInfo *element, const DspNumber *number, DspTablePart *part) {
  if (element->category <= DSP_INTEGER)
    return dsp_table_store_integer(element, number, part);
  part->real = number->value;
  return element->bits == 64 || isinf(number->value) || !isinf((float)number->value);
}

static bool fail_words(const DspTable *table, const DspLine *line, DspSpan cell) {
  return dsp_line_fail(table->file->subject, line, cell.begin,
                       "'%.*s' is not a number; pick a column of numbers with FILE:COLUMN",
                       DSP_QUOTED(cell));
}

// Moves `next` past what it stores.
static bool read_sample(DspTable *table, const DspLine *line, DspSpan cell, DspTablePart **next) {
  const DspElementInfo *element = element_of(table);
  bool takes_complex = element->category == DSP_COMPLEX && !table->pairs_columns;
  DspNumber real;
  DspNumber imaginary = {0};
  bool is_complex = !dsp_is_digit(cell.end[-1]) && dsp_number_read_complex(cell, &real, &imaginary);
  if (!is_complex && !dsp_table_read_number(table, line, cell, &real))
    return false;
  DspTablePart *parts = *next;
  *next += takes_complex ? 2 : 1;
  return ((takes_complex || !is_complex) && store(element, &real, &parts[0]) &&
          (!takes_complex || store(element, &imaginary, &parts[1]))) ||
         dsp_line_fail(table->file->subject, line, cell.begin,
                       "the value %.*s cannot be represented as %s", DSP_QUOTED(cell),
                       element->name);
}

static bool read_time(DspTable *table, const DspLine *line, DspSpan cell) {
  DspStamp stamp;
  DspNumber number;
  if (table->columns[table->time_column].kind == DSP_CELL_STAMP) {
    if (dsp_stamp_read(cell, &stamp)) {
      dsp_timing_add_stamp(&table->timing, &stamp, line->number);
      return true;
    }
  } else if (!dsp_table_read_number(table, line, cell, &number)) {
    return false;
  } else if (isfinite(number.value)) {
    dsp_timing_add_number(&table->timing, &number, line->number);
    return true;
  }
  return dsp_line_fail(table->file->subject, line, cell.begin, "'%.*s' is not a time",
                       DSP_QUOTED(cell));
}

static bool read_cell(DspTable *table, const DspLine *line, DspSpan cell, int64_t index,
                      DspTablePart **next) {
  const DspSubject *subject = table->file->subject;
  DspColumnRole role = index < table->width ? table->columns[index].role : DSP_COLUMN_BLANK;
  bool is_time = index == table->time_column;
  if (dsp_span_is_empty(cell))
    return (role != DSP_COLUMN_SIGNAL && !is_time) ||
           dsp_line_fail(subject, line, cell.begin, "the cell is empty, where a number is needed");
  if (role == DSP_COLUMN_BLANK)
    return dsp_line_fail(subject, line, cell.begin, "'%.*s' is in a column that other rows lack",
                         DSP_QUOTED(cell));
  if (is_time && !read_time(table, line, cell))
    return false;
  if (role != DSP_COLUMN_SIGNAL)
    return true;
  if (table->columns[index].kind != DSP_CELL_NUMBER && dsp_cell_kind(cell) != DSP_CELL_NUMBER)
    return fail_words(table, line, cell);
  return read_sample(table, line, cell, next);
}

bool dsp_table_read_row(DspTable *table, const DspLine *line, DspTablePart *parts) {
  DspCells cells = {.rest = line->text, .delimiter = table->delimiter};
  int64_t count = 0;
  for (DspSpan cell; dsp_cells_next(&cells, &cell); count++) {
    if (!read_cell(table, line, cell, count, &parts))
      return false;
  }
  // Where a cell is missing, there is no telling which: the others may have moved up.
  int64_t needed = table->delimiter == DSP_ANY_BLANKS ? table->width : table->least_width;
  for (int64_t i = count; i < table->width; i++) {
    if (i < needed || table->columns[i].role == DSP_COLUMN_SIGNAL)
      return dsp_line_fail(table->file->subject, line, line->text.end,
                           "a cell is missing or empty: the row has %jd of %jd", (intmax_t)count,
                           (intmax_t)table->width);
  }
  return true;
}
