// Text files as a format. Rows are parsed once, onto a tape from which the samples are served. The
// length and the rate are needed first, so that is done at the start, except for a pipe that has no
// column of time: its rows are parsed as they arrive.
#include "lib/files/bytes.h"
#include "lib/files/signal.h"
#include "lib/files/tape.h"
#include "lib/text/time_column.h"

#include <stdlib.h>

enum {
  HEAD_BYTES = 1 << 18,    // wide rows show their form in fewer lines
  LEAST_HEAD_ROWS = 2,     // that a pipe is waited for without limit
  AMPLE_HEAD_ROWS = 16,    // that it is waited for at all
  PATIENCE = 500,          // in milliseconds, between the two
  BATCH_BYTES = 1 << 14,   // of plain rows, parsed at a time
  ARRIVAL_BYTES = 1 << 18, // parsed ahead from a pipe
};

typedef struct {
  DspTable table;
  DspLines *lines;
  int64_t next_in_head;
  bool has_ended;
  DspTablePart *batch;
  int64_t batch_rows;
  size_t row_bytes;
  DspSubject tape_subject; // has no path, since an input's folder is not ours to write in
  DspTape tape;
  int64_t served; // bytes of the tape
} Text;

// numpy and gnuplot allow a comment after the numbers of a row.
static void cut_comment(DspLine *line) {
  const char *mark = memchr(line->text.begin, '#', dsp_span_size(line->text));
  if (mark && mark > line->text.begin + 1 && (mark[-1] == ' ' || mark[-1] == '\t') &&
      mark + 1 < line->text.end && mark[1] == ' ' && dsp_starts_numerically(line->text) &&
      !dsp_span_holds(line->text, '"'))
    line->text.end = mark - 1;
}

static DspLineStatus next_line(Text *text, DspLine *line) {
  DspLineStatus status;
  do
    status = dsp_lines_next(text->lines, line);
  while (status == DSP_LINE_READ &&
         (line->number <= text->table.file->format->options->skipped_lines ||
          dsp_line_is_blank(line->text)));
  if (status == DSP_LINE_READ)
    cut_comment(line);
  return status;
}

static bool head_suffices(const Text *text, int64_t rows, size_t bytes) {
  if (text->table.head_count == DSP_HEAD_LINES)
    return true;
  return rows >= LEAST_HEAD_ROWS &&
         ((bytes > HEAD_BYTES && rows >= AMPLE_HEAD_ROWS) ||
          !dsp_lines_are_ready(text->lines, rows < AMPLE_HEAD_ROWS ? PATIENCE : 0));
}

static bool read_head(Text *text) {
  DspTable *table = &text->table;
  int64_t rows = 0;
  for (size_t bytes = 0; !head_suffices(text, rows, bytes);) {
    DspLine line;
    DspLineStatus status = next_line(text, &line);
    if (status != DSP_LINE_READ)
      return status == DSP_LINES_ENDED;
    char *copy = strndup(line.text.begin, dsp_span_size(line.text));
    if (!copy)
      return DSP_NO_MEMORY(table->file->subject);
    table->head[table->head_count++] = (DspLine){dsp_span_of(copy), line.number};
    rows += dsp_starts_numerically(line.text);
    bytes += dsp_span_size(line.text);
  }
  return true;
}

// Takes a batch of plain rows, or else one line of any kind.
static bool parse_some(Text *text) {
  DspTable *table = &text->table;
  int64_t rows = text->next_in_head < table->head_count
                     ? 0
                     : dsp_table_read_plain_rows(table, text->lines, text->batch, text->batch_rows);
  if (rows > 0)
    return dsp_tape_append(&text->tape, text->batch, (size_t)rows * text->row_bytes);
  DspLine line;
  DspLineStatus status = DSP_LINE_READ;
  if (text->next_in_head < table->head_count)
    line = table->head[text->next_in_head++];
  else
    status = next_line(text, &line);
  text->has_ended = status != DSP_LINE_READ;
  if (text->has_ended)
    return status == DSP_LINES_ENDED;
  return dsp_line_is_comment(line.text) ||
         (dsp_table_read_row(table, &line, text->batch) &&
          dsp_tape_append(&text->tape, text->batch, text->row_bytes));
}

// Parses until so many bytes wait on the tape, or the text ends.
static bool parse_ahead(Text *text, int64_t bytes) {
  bool ok = true;
  while (ok && !text->has_ended && text->tape.size - text->served < bytes)
    ok = parse_some(text);
  return ok;
}

static bool parse_whole(DspFile *file, int64_t columns) {
  Text *text = file->state;
  if (!parse_ahead(text, INT64_MAX) || !dsp_table_find_rate(&text->table, &file->rate))
    return false;
  file->rate_uncertainty = dsp_timing_uncertainty(&text->table.timing);
  file->layout.shape[0] = text->tape.size / (int64_t)text->row_bytes;
  file->sample_count = file->layout.shape[0] * columns;
  // A lone row is a vector, as results are printed.
  if (file->layout.shape[0] == 1 && file->type->rank == 1 && !text->table.has_names) {
    file->layout.rank = 1;
    file->layout.shape[0] = columns;
  }
  return true;
}

static bool find_form(Text *text) {
  DspTable *table = &text->table;
  if (!read_head(text) || !dsp_table_find_dialect(table) || !dsp_table_find_heading(table))
    return false;
  dsp_table_find_mark(table);
  text->next_in_head = table->first_row;
  return dsp_table_assign_roles(table);
}

static bool start_reading(DspFile *file) {
  Text *text = dsp_file_create_state(file, sizeof(Text));
  if (!text)
    return false;
  DspTable *table = &text->table;
  table->file = file;
  text->tape_subject = *file->subject;
  text->tape_subject.path = NULL;
  text->tape.subject = &text->tape_subject;
  text->lines = dsp_lines_open(file);
  if (!text->lines || !find_form(text))
    return false;

  int64_t columns = table->pairs_columns ? 1 : table->signal_count;
  file->encoding = dsp_table_encoding(table);
  file->stored_size = dsp_encoding_size(file->encoding);
  file->layout.rank = columns > 1 || file->type->rank > 1 ? 2 : 1;
  file->layout.shape[0] = DSP_DYNAMIC;
  file->layout.shape[1] = columns;
  text->row_bytes = (size_t)columns * file->stored_size;
  text->batch_rows = 1 + (int64_t)(BATCH_BYTES / text->row_bytes);
  text->batch = calloc((size_t)text->batch_rows, text->row_bytes);
  if (!text->batch)
    return DSP_NO_MEMORY(file->subject);
  bool is_live = dsp_file_bytes_left(file) == DSP_DYNAMIC && table->time_column < 0 &&
                 table->head_count > table->first_row + 1;
  return is_live || parse_whole(file, columns);
}

static int64_t await_samples(DspFile *file) {
  Text *text = file->state;
  bool ok = parse_ahead(text, 1);
  while (ok && !text->has_ended && text->tape.size - text->served < ARRIVAL_BYTES &&
         (text->next_in_head < text->table.head_count || dsp_lines_are_ready(text->lines, 0)))
    ok = parse_some(text);
  return ok ? (text->tape.size - text->served) / (int64_t)file->stored_size : -1;
}

static int64_t read_samples(DspFile *file, void *samples, int64_t count) {
  Text *text = file->state;
  int64_t bytes = count * (int64_t)file->stored_size;
  if (!parse_ahead(text, bytes))
    return -1;
  bytes = dsp_least(bytes, text->tape.size - text->served);
  if (!dsp_tape_read(&text->tape, text->served, samples, (size_t)bytes))
    return -1;
  text->served += bytes;
  if (text->served == text->tape.size) {
    dsp_tape_erase(&text->tape);
    text->served = 0;
  }
  return bytes / (int64_t)file->stored_size;
}

static bool finish(DspFile *file) {
  Text *text = file->state;
  if (!text)
    return true;
  for (int64_t i = 0; i < text->table.head_count; i++)
    free((void *)text->table.head[i].text.begin);
  free(text->table.columns);
  dsp_lines_close(text->lines);
  dsp_tape_erase(&text->tape);
  free(text->batch);
  free(text);
  return true;
}

const DspCodec dsp_text_codec = {
    .start_reading = start_reading,
    .await = await_samples,
    .read = read_samples,
    .accepts = dsp_text_accepts,
    .start_writing = dsp_text_start_writing,
    .write = dsp_text_write,
    .finish = finish,
    .takes_selector = true,
};
