// A name or a stamp settles what a column is. Without either, its values must leave no doubt.
#include "lib/text/time_column.h"

#include "lib/text/labels.h"

#include <math.h>

// A signal seldom rises for so many rows on end.
enum { TELLING_ROWS = 8 };
// Finding a column's trend takes a pass over the head, so only this many columns of a kind get one.
enum { MOST_TRENDS = 64 };

static const char remedy[] = "give --time s (or ms, us, ns) if it is time, and --time none if not";

// What a column does in the head.
typedef struct {
  DspTiming timing;
  int64_t rises;
  int64_t steady; // rises that are about as long as the one before
} Trend;

static Trend trend_of(const DspTable *table, int64_t column) {
  Trend trend = {0};
  long double former_step = 0;
  for (int64_t i = table->first_row; i < table->head_count; i++) {
    DspNumber number;
    if (dsp_line_is_comment(table->head[i].text) ||
        !dsp_number_read(dsp_cell_at(table->head[i].text, table->delimiter, column), &number))
      continue;
    long double step =
        trend.timing.count > 0 ? dsp_number_extended(&number) - trend.timing.last : 0;
    trend.rises += step > 0;
    trend.steady += step > 0 && fabsl(step - former_step) <= step / 4;
    former_step = step;
    dsp_timing_add_number(&trend.timing, &number, table->head[i].number);
  }
  return trend;
}

static bool rises_evenly(const Trend *trend) {
  const DspTiming *timing = &trend->timing;
  if (!dsp_timing_advances(timing) || timing->shortest.length == 0)
    return false;
  return !dsp_timing_odd_step(timing) ||
         (trend->rises >= TELLING_ROWS && 5 * trend->steady >= 4 * (trend->rises - 1));
}

static bool counts_rows(const DspTable *table, int64_t index) {
  const DspColumn *column = &table->columns[index];
  bool is_named_so = dsp_span_is_empty(column->name) ||
                     dsp_label_is_among(column->name, "index idx sample samples no no. nr nr. ") ||
                     dsp_label_is_among(column->unit, "sequence ") ||
                     (dsp_label_is_among(column->name, "n i k id row scan ") &&
                      dsp_label_names_time(column[1].name));
  if (!table->has_names || !is_named_so || index >= MOST_TRENDS)
    return false;
  DspTiming timing = trend_of(table, index).timing;
  return timing.shortest.length == 1 && timing.longest.length == 1;
}

// Whether a column is empty, numbers the rows, or has a date that the next completes.
static bool only_leads(const DspTable *table, int64_t index) {
  const DspColumn *column = &table->columns[index];
  return (column->kind == DSP_CELL_EMPTY && dsp_span_is_empty(column->name)) ||
         (column->kind == DSP_CELL_STAMP && column[1].kind == DSP_CELL_STAMP) ||
         counts_rows(table, index);
}

static void choose(DspTable *table, int64_t index, long double unit) {
  table->time_column = index;
  table->time_unit = unit;
}

// Rigol's oscilloscopes number the rows, and put the step under the name "Increment".
static void choose_by_increment(DspTable *table) {
  for (int64_t i = 0; i < table->width; i++) {
    DspNumber step;
    if (dsp_label_is_among(table->columns[i].name, "increment ") &&
        dsp_number_read(table->columns[i].unit, &step) && step.value > 0)
      choose(table, 0, dsp_number_extended(&step));
  }
}

static void choose_stamps(DspTable *table, int64_t index) {
  DspStamp stamp;
  if (dsp_stamp_read(dsp_cell_at(table->typical, table->delimiter, index), &stamp) &&
      (stamp.has_date || stamp.has_clock))
    choose(table, index, 1);
  else
    DSP_REPORT_WARNING(
        table->file->subject,
        "the times of column %jd are not like 2024-01-31 12:00:00, so the file gives "
        "no sample rate; give fs=HZ",
        (intmax_t)index);
}

// Loggers count whole milliseconds, and spreadsheets the days since 1900.
static bool suggests_other_unit(const DspTiming *timing) {
  enum { YEAR_1990 = 32874, YEAR_2100 = 73051 };
  return (timing->finest_exponent >= 0 && timing->shortest.length > 1) ||
         (timing->first > YEAR_1990 && timing->first < YEAR_2100);
}

// Returns whether the column is time, even if its unit is unknown.
static bool choose_by_name(DspTable *table, int64_t index) {
  const DspColumn *column = &table->columns[index];
  Trend trend = trend_of(table, index);
  long double seconds = dsp_label_seconds(column->unit);
  seconds = seconds > 0 ? seconds : dsp_label_seconds(column->name);
  DspSpan unit = dsp_span_is_empty(column->unit) ? dsp_label_unit(column->name) : column->unit;
  bool has_other_unit = seconds == 0 && !dsp_span_is_empty(unit);
  bool is_hinted = !has_other_unit && (seconds > 0 || dsp_label_hints_at_time(column->name));
  // Lower-case "t" is time by convention; "T" may be a temperature.
  bool is_named = dsp_label_names_time(column->name) || (is_hinted && *column->name.begin == 't');
  if (!is_named && !(is_hinted && dsp_timing_advances(&trend.timing)))
    return false;
  if (has_other_unit) {
    DSP_REPORT_WARNING(table->file->subject,
                       "'%.*s' is no known unit of time, so the file gives no sample rate; give "
                       "--time s (or ms, us, ns), or fs=HZ",
                       DSP_QUOTED(unit));
    return true;
  }
  if (seconds == 0 && suggests_other_unit(&trend.timing))
    DSP_REPORT_WARNING(table->file->subject,
                       "'%.*s' has no unit, and is taken as seconds; --time s (or ms, us, days) "
                       "settles that",
                       DSP_QUOTED(column->name));
  choose(table, index, seconds > 0 ? seconds : 1);
  return true;
}

static bool choose_by_values(DspTable *table, int64_t index) {
  const DspFile *file = table->file;
  Trend trend = trend_of(table, index);
  const DspTiming *timing = &trend.timing;
  bool is_even = rises_evenly(&trend) && (timing->count > 2 || timing->first == 0);
  if (!dsp_span_is_empty(table->columns[index].name)) {
    if (is_even && trend.rises >= TELLING_ROWS && !file->selector && file->type->rank < 2)
      DSP_REPORT_WARNING(file->subject, "'%.*s' rises evenly, but is read as a signal; %s",
                         DSP_QUOTED(table->columns[index].name), remedy);
    return true;
  }
  // Whole numbers may count rows, milliseconds or anything else, and a small matrix may well have
  // a column that rises.
  bool is_telling = trend.rises >= TELLING_ROWS;
  if (is_even && timing->finest_exponent < 0 &&
      (is_telling || (timing->first == 0 && file->type->rank < 2))) {
    choose(table, index, 1);
    table->is_time_guessed = true;
    return true;
  }
  if (file->selector && is_even && file->selector[0] != '0')
    DSP_REPORT_WARNING(file->subject, "the first column rises evenly, but gives no rate; %s",
                       remedy);
  if (file->selector || file->type->rank >= 2 || !dsp_timing_advances(timing) ||
      !(is_even || is_telling))
    return true;
  const DspLine *line = &table->head[table->first_row];
  return dsp_line_fail(file->subject, line, dsp_cell_at(line->text, table->delimiter, index).begin,
                       "ambiguous column: it has no name, and rises as time does; %s", remedy);
}

// Time that does not lead must be called so, and must advance.
static void choose_later_column(DspTable *table, int64_t first) {
  int tries = MOST_TRENDS;
  for (int64_t i = first; table->time_column < 0 && tries > 0 && i < table->width; i++) {
    if (!dsp_label_names_time(table->columns[i].name))
      continue;
    tries--;
    DspTiming timing = trend_of(table, i).timing;
    if (table->columns[i].kind == DSP_CELL_STAMP)
      choose_stamps(table, i);
    else if (dsp_timing_advances(&timing))
      choose_by_name(table, i);
  }
}

// A parameter with a place for each column takes them all.
static bool takes_every_column(const DspTable *table) {
  const DspArray *type = table->file->type;
  return !table->file->selector && type->rank == 2 && type->shape[1] == table->width;
}

bool dsp_table_find_time(DspTable *table, int64_t *first_signal) {
  const DspFileOptions *options = table->file->format->options;
  table->time_column = -1;
  if (options->has_no_time || (takes_every_column(table) && !table->has_names))
    return true;
  int64_t index = 0;
  while (index + 1 < table->least_width && only_leads(table, index))
    index++;
  *first_signal = index;
  if (index > 0)
    choose_by_increment(table);
  if (index + 1 == table->width || table->time_column >= 0)
    return true;
  const DspColumn *column = &table->columns[index];
  *first_signal = index + 1;
  if (column->kind == DSP_CELL_STAMP ||
      (column->kind == DSP_CELL_WORDS && dsp_label_names_time(column->name)))
    choose_stamps(table, index);
  else if (options->time_unit > 0)
    choose(table, index, options->time_unit);
  else if (!choose_by_name(table, index)) {
    bool ok = choose_by_values(table, index);
    *first_signal = index + table->is_time_guessed;
    choose_later_column(table, index + 1);
    return ok;
  }
  return true;
}

bool dsp_table_find_rate(const DspTable *table, double *rate) {
  if (table->is_time_guessed && !dsp_timing_advances(&table->timing))
    return DSP_FAILURE(table->file->subject,
                       "ambiguous column: the first starts as time does, but falls at line %jd; %s",
                       (intmax_t)table->timing.shortest.line, remedy);
  *rate = dsp_timing_rate(&table->timing, table->time_unit, table->file->subject);
  return true;
}
