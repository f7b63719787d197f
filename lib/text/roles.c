// Decides which columns are the signal: the one that is asked for, or all that follow time.
#include "lib/text/labels.h"
#include "lib/text/table.h"
#include "lib/text/time_column.h"

#include <stdio.h>
#include <stdlib.h>

static bool fail_unknown(const DspTable *table) {
  enum { MOST_LISTED = 20 };
  char *names = NULL;
  size_t size = 0;
  FILE *list = open_memstream(&names, &size);
  if (!list)
    return DSP_NO_MEMORY(table->file->subject);
  for (int64_t i = 0; table->has_names && i < table->width && i < MOST_LISTED; i++)
    fprintf(list, "%s'%.*s'", i > 0 ? ", " : ": ", DSP_QUOTED(table->columns[i].name));
  fclose(list);
  DSP_REPORT_ERROR(table->file->subject, "has no column '%s'; it has %jd, numbered from 0%s",
                   table->file->selector, (intmax_t)table->width, names);
  free(names);
  return false;
}

// The column that the selector names best, or -1; `rival` is another that it names as well.
static int64_t find_by_name(const DspTable *table, int64_t *rival) {
  int64_t found = -1;
  int best = 0;
  for (int64_t i = 0; i < table->width; i++) {
    const DspColumn *column = &table->columns[i];
    // What passed for units may be short names under a title.
    int match = 2 * (int)dsp_label_match(column->name, table->file->selector);
    match = match > 0 ? match : dsp_label_match(column->unit, table->file->selector) > 0;
    if (match > best) {
      best = match;
      found = i;
      *rival = -1;
    } else if (match > 0 && match == best) {
      *rival = i;
    }
  }
  return found;
}

static bool find_selected(const DspTable *table, int64_t *selected) {
  const DspSubject *subject = table->file->subject;
  const char *selector = table->file->selector;
  int64_t rival = -1;
  int64_t named = find_by_name(table, &rival);
  char *end = NULL;
  *selected = strtoll(selector, &end, 10);
  if (dsp_is_digit(*selector) && !*end && *selected < table->width) {
    if (named >= 0 && named != *selected)
      DSP_REPORT_WARNING(subject, "'%s' is taken as a number; the column of that name is %jd",
                         selector, (intmax_t)named);
    else if (named < 0 && *selected == table->time_column)
      DSP_REPORT_WARNING(subject, "column %s is time; columns are numbered from 0", selector);
    return true;
  }
  *selected = named;
  if (rival >= 0)
    return DSP_FAILURE(subject,
                       "'%s' is ambiguous: it names the columns %jd and %jd; give a number",
                       selector, (intmax_t)named, (intmax_t)rival);
  return named >= 0 || fail_unknown(table);
}

// Some oscilloscopes keep their settings beside the samples: in the row of units, or in columns
// on the left that soon run out.
static bool holds_settings(const DspTable *table, const DspColumn *column) {
  DspSpan corner = dsp_cell_at(table->head[table->first_row].text, table->delimiter, 0);
  return column->kind == DSP_CELL_EMPTY &&
         (dsp_cell_kind(column->unit) == DSP_CELL_NUMBER ||
          (table->columns[0].kind == DSP_CELL_EMPTY && dsp_cell_kind(corner) == DSP_CELL_WORDS));
}

static void take_all_from(DspTable *table, int64_t first) {
  for (int64_t i = 0; i < table->width; i++) {
    DspColumn *column = &table->columns[i];
    if (holds_settings(table, column))
      continue;
    if (column->kind == DSP_CELL_EMPTY && dsp_span_is_empty(column->name))
      column->role = DSP_COLUMN_BLANK;
    else if (i >= first && i != table->time_column)
      column->role = DSP_COLUMN_SIGNAL;
    table->signal_count += column->role == DSP_COLUMN_SIGNAL;
  }
}

static bool holds_quadrature(const DspTable *table) {
  const DspArray *type = table->file->type;
  if (table->signal_count != 2 || type->rank > 1 ||
      dsp_element_info(type->element)->category != DSP_COMPLEX)
    return false;
  DspCells cells = {.rest = table->typical, .delimiter = table->delimiter};
  for (DspSpan cell; dsp_cells_next(&cells, &cell);) {
    if (dsp_number_read_complex(cell, &(DspNumber){0}, &(DspNumber){0}))
      return false;
  }
  return true;
}

bool dsp_table_assign_roles(DspTable *table) {
  int64_t first_signal = 0;
  if (!dsp_table_find_time(table, &first_signal))
    return false;
  if (!table->file->selector) {
    take_all_from(table, first_signal);
    table->pairs_columns = holds_quadrature(table);
    return table->signal_count > 0 ||
           DSP_FAILURE(table->file->subject, "holds nothing but time; see --time");
  }
  int64_t selected = 0;
  if (!find_selected(table, &selected))
    return false;
  table->columns[selected].role = DSP_COLUMN_SIGNAL;
  table->signal_count = 1;
  return true;
}
