// Fits a file's shape to a parameter, and moves its samples into place block by block, so that the
// signal is never in memory twice. Memory grows with the samples that arrive, not with a header.
#include "lib/files/bytes.h"
#include "lib/files/reader_state.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  USUAL_CHANNELS = 64, // more than this, with fewer samples, suggests a transposed array
  MAX_SAMPLE_SIZE = 2 * sizeof(long double),
};

// Takes the last axis off the signal's shape, to be treated as channels.
static bool split_channels(DspReader *reader) {
  DspArray *channel = &reader->signal->channel;
  if (channel->rank < 2)
    return true;
  reader->file_channels = channel->shape[--channel->rank];
  if (reader->file_channels < 1 || reader->file_channels > DSP_MAX_CHANNELS)
    return DSP_FAILURE(&reader->subject, "has %jd channels; the layout must be [samples, channels]",
                       (intmax_t)reader->file_channels);
  if (reader->file_channels > USUAL_CHANNELS && channel->shape[0] != DSP_DYNAMIC &&
      channel->shape[0] < reader->file_channels)
    DSP_REPORT_WARNING(&reader->subject, "is read as %jd channels of %jd samples each",
                       (intmax_t)reader->file_channels, (intmax_t)channel->shape[0]);
  return true;
}

static bool select_channel(DspReader *reader, const char *selector) {
  char *end = NULL;
  reader->first_channel = strtoll(selector, &end, 10);
  if (end == selector || *end || reader->first_channel < 0 ||
      reader->first_channel >= reader->file_channels)
    return DSP_FAILURE(&reader->subject, "has no channel '%s': it has %jd, numbered from 0",
                       selector, (intmax_t)reader->file_channels);
  return true;
}

static bool create_channels(DspReader *reader, const char *selector) {
  DspSignal *signal = reader->signal;
  signal->channel = reader->file.layout;
  signal->rate = reader->file.rate;
  signal->rate_uncertainty = reader->file.rate_uncertainty;
  bool runs_per_channel = reader->type->rank == 1 && signal->channel.rank == 2;
  if ((selector || runs_per_channel) && !split_channels(reader))
    return false;
  if (selector && !select_channel(reader, selector))
    return false;
  return dsp_signal_create(signal, selector ? 1 : (int32_t)reader->file_channels, &reader->subject);
}

static bool create_blocks(DspReader *reader) {
  const DspFile *file = &reader->file;
  int64_t frame = file->format->codec->has_channels ? file->layout.shape[1] : reader->file_channels;
  reader->block_samples = dsp_block_frames(frame) * frame;
  size_t size = (size_t)reader->block_samples * MAX_SAMPLE_SIZE;
  reader->block = malloc(size);
  reader->scratch = malloc(size);
  return (reader->block && reader->scratch) || DSP_NO_MEMORY(&reader->subject);
}

static bool start(DspReader *reader, const char *selector) {
  DspFile *file = &reader->file;
  file->takes_iq =
      dsp_encoding_of(file->layout.element).is_complex && reader->type->rank < 2 && !selector;
  file->type = reader->type;
  file->selector = selector;
  if (!file->format->codec->start_reading(file) ||
      !create_channels(reader, file->format->codec->takes_selector ? NULL : selector))
    return false;
  reader->conversion = (DspConversion){.from = file->encoding,
                                       .to = dsp_encoding_of(file->layout.element),
                                       .subject = &reader->subject};
  return dsp_conversion_check(&reader->conversion) && create_blocks(reader);
}

// Returns a descriptor, or -1.
static int open_input(const DspSubject *subject) {
  if (dsp_path_is_standard(subject->path))
    return dsp_descriptor_copy(STDIN_FILENO, subject);
  struct stat status;
  bool is_directory = stat(subject->path, &status) == 0 && S_ISDIR(status.st_mode);
  int descriptor = is_directory ? -1 : open(subject->path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    DSP_REPORT_ERROR(subject, "cannot open: %s", strerror(is_directory ? EISDIR : errno));
  return descriptor;
}

DspReader *dsp_reader_open(DspSignal *signal, const DspArray *type, DspFormat format,
                           const char *selector, const DspSubject *subject) {
  size_t path_size = strlen(subject->path) + 1;
  DspReader *reader = malloc(sizeof *reader + path_size);
  if (!reader) {
    DSP_REPORT_ERROR(subject, "out of memory");
    return NULL;
  }
  *reader = (DspReader){.file = {.format = &reader->format,
                                 .subject = &reader->subject,
                                 .descriptor = open_input(subject),
                                 .layout = {.element = type->element}},
                        .format = format,
                        .subject = *subject,
                        .type = type,
                        .signal = signal,
                        .file_channels = 1};
  reader->subject.path = memcpy(reader->path, subject->path, path_size);
  if (reader->file.descriptor >= 0 && start(reader, selector))
    return reader;
  dsp_reader_close(reader);
  return NULL;
}

void dsp_reader_close(DspReader *reader) {
  if (!reader)
    return;
  if (reader->format.codec->finish)
    reader->format.codec->finish(&reader->file);
  if (reader->file.descriptor >= 0)
    close(reader->file.descriptor);
  free(reader->block);
  free(reader->scratch);
  free(reader);
}

void dsp_reader_count_into(DspReader *reader, _Atomic int64_t *count) {
  reader->count = count;
}

int64_t dsp_reader_length(const DspReader *reader) {
  return dsp_file_bytes_left(&reader->file) == DSP_DYNAMIC
             ? DSP_DYNAMIC
             : reader->file.sample_count / reader->file_channels;
}

// Doubling costs no memory beyond the samples: large blocks are remapped rather than copied, and
// their untouched pages are not resident.
static bool make_room(DspReader *reader, int64_t more) {
  if (reader->capacity > 0 && reader->length + more <= reader->capacity)
    return true;
  reader->capacity = (2 * reader->length) + more;
  return dsp_signal_reserve(reader->signal, reader->capacity, &reader->subject);
}

static char *end_of_channel(const DspReader *reader, int32_t channel) {
  return (char *)reader->signal->channel_data[channel] +
         ((size_t)reader->length * dsp_encoding_size(reader->conversion.to));
}

// The other channels are not converted, since they may hold values that the parameter cannot.
static bool append_one_channel(DspReader *reader, int64_t frames) {
  size_t size = dsp_encoding_size(reader->conversion.from);
  const char *samples = reader->block + ((size_t)reader->first_channel * size);
  if (reader->file_channels > 1) {
    dsp_copy_strided(reader->scratch, 1, samples, (size_t)reader->file_channels, (size_t)frames,
                     size);
    samples = reader->scratch;
  }
  return dsp_conversion_apply(&reader->conversion, samples, end_of_channel(reader, 0),
                              (size_t)frames);
}

static bool append_all_channels(DspReader *reader, int64_t frames) {
  size_t size = dsp_encoding_size(reader->conversion.to);
  size_t channels = (size_t)reader->file_channels;
  bool is_copy = dsp_conversion_is_copy(&reader->conversion);
  if (!is_copy && !dsp_conversion_apply(&reader->conversion, reader->block, reader->scratch,
                                        (size_t)frames * channels))
    return false;
  const char *samples = is_copy ? reader->block : reader->scratch;
  for (size_t i = 0; i < channels; i++)
    dsp_copy_strided(end_of_channel(reader, (int32_t)i), 1, samples + (i * size), channels,
                     (size_t)frames, size);
  return true;
}

// Returns how many samples of the file it has appended, or -1.
static int64_t append_block(DspReader *reader, int64_t wanted) {
  DspFile *file = &reader->file;
  if (!make_room(reader, wanted / reader->file_channels))
    return -1;
  if (reader->file_channels == 1 && dsp_conversion_is_copy(&reader->conversion))
    return file->format->codec->read(file, end_of_channel(reader, 0), wanted);
  int64_t count = file->format->codec->read(file, reader->block, wanted);
  bool keeps_several = reader->signal->channel_count > 1;
  return count >= 0 && (keeps_several ? append_all_channels
                                      : append_one_channel)(reader, count / reader->file_channels)
             ? count
             : -1;
}

static void count_frames(const DspReader *reader, int64_t frames) {
  if (reader->count)
    *reader->count += frames * reader->signal->channel_count;
}

// Appends so many samples of the file, or all that are left.
static bool read_row_major(DspReader *reader, int64_t samples) {
  while (samples > 0 && !reader->has_ended) {
    int64_t wanted = dsp_least(samples, reader->block_samples);
    int64_t count = append_block(reader, wanted);
    if (count < 0)
      return false;
    reader->length += count / reader->file_channels;
    count_frames(reader, count / reader->file_channels);
    reader->has_ended = count < wanted;
    samples -= count;
  }
  return true;
}

static bool read_column_major(DspReader *reader, int64_t most) {
  DspArray *channel = &reader->signal->channel;
  channel->shape[0] = dsp_least(most, reader->file.layout.shape[0] - reader->rows_read);
  if (!make_room(reader, dsp_array_count(channel)))
    return false;
  reader->length = dsp_array_count(channel);
  count_frames(reader, reader->length);
  return dsp_reader_read_columns(reader);
}

// Supplies the axes that the file does not record, if what has been read suits them.
static void adopt_axes(const DspReader *reader) {
  const DspArray *type = reader->type;
  DspArray *channel = &reader->signal->channel;
  const DspCodec *codec = reader->format.codec;
  int64_t row = dsp_row_size(type);
  if (codec->is_shapeless && channel->rank == 1 && type->rank > 1 && row > 0 &&
      reader->length % row == 0) {
    memcpy(channel->shape, type->shape, sizeof channel->shape);
    channel->rank = type->rank;
    channel->shape[0] = DSP_DYNAMIC;
  } else if (codec->has_channels && type->rank == 2 && channel->rank == 1) {
    channel->shape[channel->rank++] = 1;
  }
}

bool dsp_reader_read_all(DspReader *reader) {
  if (!(reader->file.is_column_major ? read_column_major : read_row_major)(reader, INT64_MAX))
    return false;
  adopt_axes(reader);
  DspArray *channel = &reader->signal->channel;
  int64_t row = dsp_row_size(channel);
  if (channel->shape[0] == DSP_DYNAMIC && row > 0)
    channel->shape[0] = reader->length / row;
  return dsp_array_fit(channel, reader->type, &reader->subject);
}

static bool read_arrived_rows(DspReader *reader, int64_t most) {
  int64_t row = dsp_row_size(reader->type);
  if (row == 0)
    return DSP_FAILURE(&reader->subject, "cannot be read as items that hold nothing");
  int64_t row_samples = row * reader->file_channels;
  const DspCodec *codec = reader->format.codec;
  int64_t arrived =
      codec->await ? codec->await(&reader->file) : dsp_file_await_samples(&reader->file);
  int64_t rows = dsp_least(most, arrived / row_samples);
  if (arrived < 0 || !read_row_major(reader, (rows > 0 ? rows : 1) * row_samples))
    return false;
  reader->signal->channel.shape[0] = reader->length / row;
  return reader->length % row == 0 ||
         DSP_FAILURE(&reader->subject, "ends in a partial item: it has %jd of the %jd numbers",
                     (intmax_t)(reader->length % row), (intmax_t)row);
}

bool dsp_reader_read_rows(DspReader *reader, int64_t most) {
  DspArray *channel = &reader->signal->channel;
  reader->length = 0;
  adopt_axes(reader);
  if (!dsp_array_fit(channel, reader->type, &reader->subject) ||
      !(reader->file.is_column_major ? read_column_major : read_arrived_rows)(reader, most))
    return false;
  reader->rows_read += channel->shape[0];
  return true;
}
