#include "test/fuzz/support/signals.h"

#include "lib/files/reader.h"
#include "test/fuzz/support/target.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { ROWS_AT_A_TIME = 7 };

typedef struct {
  DspArray type;
  const char *selector;
  bool is_piped;
} Way;

#define ARRAY(type, axes, ...)                                                                     \
  {                                                                                                \
    .element = (type), .rank = (axes), .shape = { __VA_ARGS__ }                                    \
  }
#define VECTOR(type) ARRAY(type, 1, DSP_DYNAMIC)

static const Way ways[WAY_COUNT] = {
    {.type = VECTOR(DSP_F32)},
    {.type = VECTOR(DSP_F64), .is_piped = true},
    {.type = VECTOR(DSP_CF32)},
    {.type = VECTOR(DSP_I16)},
    {.type = VECTOR(DSP_U64)},
    {.type = VECTOR(DSP_BIT)},
    {.type = VECTOR(DSP_F32), .selector = "1"},
    {.type = VECTOR(DSP_I64), .selector = "ch1"},
    {.type = {.element = DSP_F64}},
    {.type = ARRAY(DSP_U8, 1, 4)},
    {.type = ARRAY(DSP_F64, 2, DSP_DYNAMIC, DSP_DYNAMIC)},
    {.type = ARRAY(DSP_I32, 2, DSP_DYNAMIC, 2), .is_piped = true},
    {.type = ARRAY(DSP_CF64, 3, DSP_DYNAMIC, 2, 2)},
};

typedef struct {
  const char *path;
  const uint8_t *data;
  size_t size;
  DspFormat format;
  const Way *way;
} Input;

static bool has_error;

static void note_error(const void *context, const DspMessage *message) {
  (void)context;
  has_error |= strcmp(message->severity, "error") == 0;
}

static DspReader *open_path(const Input *input, const char *path, DspSignal *signal) {
  return dsp_reader_open(signal, &input->way->type, input->format, input->way->selector,
                         &(DspSubject){"fuzz", path, "x", .listener = note_error});
}

static DspReader *open_input(const Input *input, DspSignal *signal) {
  if (!input->way->is_piped || input->size > PIPE_BUF) // more might not fit in a pipe
    return open_path(input, input->path, signal);
  int ends[2];
  REQUIRE(pipe(ends) == 0 && write(ends[1], input->data, input->size) == (ssize_t)input->size);
  close(ends[1]);
  char path[sizeof "/dev/fd/2147483647"];
  snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
  DspReader *reader = open_path(input, path, signal);
  close(ends[0]);
  return reader;
}

static size_t channel_bytes(const DspSignal *signal) {
  return (size_t)dsp_array_bytes(&signal->channel);
}

static void compare_with_rows(const Input *input, const DspSignal *whole) {
  DspSignal rows = {0};
  DspReader *reader = open_input(input, &rows);
  REQUIRE(reader && rows.channel_count == whole->channel_count);
  size_t done = 0;
  do {
    REQUIRE(dsp_reader_read_rows(reader, ROWS_AT_A_TIME));
    size_t size = channel_bytes(&rows);
    REQUIRE(done + size <= channel_bytes(whole));
    for (int32_t i = 0; size > 0 && i < rows.channel_count; i++)
      REQUIRE(memcmp(rows.channel_data[i], (char *)whole->channel_data[i] + done, size) == 0);
    done += size;
  } while (rows.channel.shape[0] > 0);
  REQUIRE(done == channel_bytes(whole));
  dsp_reader_close(reader);
  dsp_signal_release(&rows);
}

void read_signal(const char *name, const uint8_t *data, size_t size,
                 const DspFileOptions *options) {
  Input input = {write_scratch(name, data, size), data, size, *dsp_format_of(name),
                 &ways[size % WAY_COUNT]};
  input.format.options = options;
  DspSignal whole = {0};
  has_error = false;
  DspReader *reader = open_input(&input, &whole);
  bool is_read = reader && dsp_reader_read_all(reader);
  dsp_reader_close(reader);
  REQUIRE(is_read != has_error);
  const DspArray *type = &input.way->type;
  if (is_read && type->shape[0] == DSP_DYNAMIC && dsp_row_size(type) > 0)
    compare_with_rows(&input, &whole);
  dsp_signal_release(&whole);
}
