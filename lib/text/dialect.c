// Finds the delimiter and a typical row. It looks at the end of the head, where titles are over.
#include "lib/text/table.h"

enum { SAMPLE_ROWS = 32 };

typedef struct {
  int64_t cells, numbers, words;
  int64_t digits;       // of the numbers
  bool has_stray_marks; // a comma or a semicolon that is in no number
} Census;

static int64_t count_digits(DspSpan text) {
  int64_t count = 0;
  for (const char *c = text.begin; c < text.end; c++)
    count += dsp_is_digit(*c);
  return count;
}

static Census take_census(DspSpan line, char delimiter) {
  Census census = {0};
  DspCells cells = {.rest = line, .delimiter = delimiter};
  for (DspSpan cell; dsp_cells_next(&cells, &cell); census.cells++) {
    DspCellKind kind = dsp_cell_kind(cell);
    census.numbers += dsp_is_numeric(kind);
    census.words += kind == DSP_CELL_WORDS;
    census.has_stray_marks |=
        kind == DSP_CELL_WORDS && (dsp_span_holds(cell, ',') || dsp_span_holds(cell, ';'));
    census.digits += dsp_is_numeric(kind) ? count_digits(cell) : 0;
  }
  return census;
}

// Gives the last rows that hold numbers, the latest first, and returns their count.
static int sample_rows(const DspTable *table, char delimiter, DspSpan *rows, Census *censuses) {
  int count = 0;
  for (int64_t left = table->head_count; left > 0 && count < SAMPLE_ROWS; left--) {
    rows[count] = table->head[left - 1].text;
    if (dsp_line_is_comment(rows[count]))
      continue;
    censuses[count] = take_census(rows[count], delimiter);
    if (censuses[count].numbers > 0)
      count++;
    else if (count > 0)
      break;
  }
  return count;
}

// The right delimiter leaves the greatest share of each line's digits in cells that are numbers.
// A line that starts with words may be a title, and counts for less.
static double score(const DspTable *table, char delimiter, int64_t first) {
  double shares = 0;
  for (int64_t i = first; i < table->head_count; i++) {
    DspSpan line = table->head[i].text;
    Census census = take_census(line, delimiter);
    bool divides = census.cells > 1 || delimiter == DSP_NO_DELIMITER;
    bool is_prose = delimiter == DSP_ANY_BLANKS && census.has_stray_marks;
    bool splits_decimals = delimiter == ',' && table->file->format->options->decimal_mark == ',' &&
                           !dsp_span_holds(line, '"');
    if (!divides || is_prose || splits_decimals || dsp_line_is_comment(line) || census.numbers == 0)
      continue;
    double share = (double)(1 + census.digits) / (double)(1 + count_digits(line));
    shares += dsp_starts_numerically(line) ? share : share / 4;
  }
  return shares;
}

static char best_delimiter(const DspTable *table, int64_t first) {
  static const char delimiters[] = {';', '\t', ',', '|', DSP_ANY_BLANKS, DSP_NO_DELIMITER};
  char best = DSP_NO_DELIMITER;
  double most = 0;
  for (size_t i = 0; i < sizeof delimiters; i++) {
    double shares = score(table, delimiters[i], first);
    if (shares > most) {
      most = shares;
      best = delimiters[i];
    }
  }
  // A long footer hides the rows.
  return most == 0 && first > 0 ? best_delimiter(table, 0) : best;
}

// Rows such as "1,5" are one number or two.
typedef struct {
  const DspLine *example; // NULL unless all rows are such
  const DspLine *above;   // the last line before them, or NULL
  bool has_leading_zero;  // as in "1,05", which no one writes for 1 and 5
} CommaRows;

static CommaRows find_comma_rows(const DspTable *table) {
  CommaRows rows = {0};
  for (const DspLine *line = table->head; line < table->head + table->head_count; line++) {
    DspSpan cell = dsp_cell_at(line->text, DSP_NO_DELIMITER, 0);
    if (dsp_cell_kind(cell) != DSP_CELL_NUMBER) {
      bool is_row = take_census(cell, ',').words == 0;
      if (is_row)
        return (CommaRows){0};
      rows.above = rows.example ? rows.above : line;
      continue;
    }
    const char *comma = memchr(cell.begin, ',', dsp_span_size(cell));
    if (!comma || dsp_span_holds(line->text, '"'))
      continue;
    rows.example = rows.example ? rows.example : line;
    rows.has_leading_zero |= comma + 2 < cell.end && comma[1] == '0' && dsp_is_digit(comma[2]);
  }
  return rows;
}

static bool wants_several_columns(const DspFile *file) {
  if (file->selector)
    return file->selector[0] != '0' && dsp_is_digit(file->selector[0]);
  return (file->type->rank == 2 && file->type->shape[1] != 1) ||
         dsp_element_info(file->type->element)->category == DSP_COMPLEX;
}

static bool settle_commas(DspTable *table) {
  CommaRows rows = find_comma_rows(table);
  if (!rows.example)
    return true;
  char mark = table->file->format->options->decimal_mark;
  bool is_named = rows.above && !dsp_line_is_comment(rows.above->text) &&
                  rows.above[1].number == rows.above->number + 1;
  bool has_two_names = rows.above && dsp_cell_count(rows.above->text, ',') == 2;
  if (!mark && (has_two_names || wants_several_columns(table->file)) && !rows.has_leading_zero)
    mark = '.';
  else if (!mark && (is_named || rows.has_leading_zero))
    mark = ',';
  table->delimiter = mark == '.' ? ',' : DSP_NO_DELIMITER;
  return mark || dsp_line_fail(table->file->subject, rows.example, rows.example->text.begin,
                               "ambiguous commas: '%.*s' is one number with --decimal comma, and "
                               "several columns with --decimal point",
                               DSP_QUOTED(rows.example->text));
}

// The commonest count of numbers wins, then the fewest words, then the earliest row.
static bool find_typical_row(DspTable *table) {
  DspSpan rows[SAMPLE_ROWS];
  Census censuses[SAMPLE_ROWS];
  int count = sample_rows(table, table->delimiter, rows, censuses);
  int best = 0;
  for (int i = 0, most = 0; i < count; i++) {
    int alike = 0;
    for (int k = 0; k < count; k++)
      alike += censuses[k].numbers == censuses[i].numbers;
    if (alike > most || (alike == most && censuses[i].words <= censuses[best].words)) {
      most = alike;
      best = i;
    }
  }
  if (count > 0)
    table->typical = rows[best];
  return count > 0;
}

static bool fail_numberless(const DspTable *table) {
  if (table->head_count < 1)
    return DSP_FAILURE(table->file->subject, "is empty: it holds no numbers");
  const DspLine *last = &table->head[table->head_count - 1];
  return dsp_line_fail(
      table->file->subject, last, last->text.begin, "there is no row of numbers up to here%s",
      table->head_count == DSP_HEAD_LINES ? "; pass over a longer heading with --skip-lines N"
                                          : "");
}

bool dsp_table_find_dialect(DspTable *table) {
  table->delimiter =
      best_delimiter(table, table->head_count > SAMPLE_ROWS ? table->head_count - SAMPLE_ROWS : 0);
  if ((table->delimiter == ',' || table->delimiter == DSP_NO_DELIMITER) && !settle_commas(table))
    return false;
  if (!find_typical_row(table))
    return fail_numberless(table);
  // Only a title had blanks.
  if (table->delimiter == DSP_ANY_BLANKS && dsp_cell_count(table->typical, DSP_ANY_BLANKS) == 1)
    table->delimiter = DSP_NO_DELIMITER;
  return true;
}
