// Fits a file's shape to a parameter, and moves its samples into place block by block, so that the
// signal is never in memory twice. Memory grows with the samples that arrive, not with a header.
#include "lib/files/load.h"

#include "lib/files/format.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  MAX_CHANNELS = 65535, // as in WAV; an empty file can declare any number at no cost
  USUAL_CHANNELS = 64,  // more than this, with fewer samples, suggests a transposed array
  MAX_SAMPLE_SIZE = 2 * sizeof(long double),
};

typedef struct {
  DspFile file;
  DspSignal *signal;
  DspConversion conversion;
  int64_t file_channels; // 1 unless the file's last axis is taken apart
  int64_t first_channel; // of those that the signal keeps
  int64_t length;        // elements in each channel so far
  int64_t capacity;
  char *block;   // samples as the codec gives them
  char *scratch; // one channel of a block
} Loader;

// Takes the last axis off the signal's shape, to be treated as channels.
static bool split_channels(Loader *loader) {
  DspArray *channel = &loader->signal->channel;
  if (channel->rank < 2)
    return true;
  loader->file_channels = channel->shape[--channel->rank];
  if (loader->file_channels < 1 || loader->file_channels > MAX_CHANNELS)
    return DSP_FAILURE(loader->file.subject,
                       "has %jd channels; the layout must be [samples, channels]",
                       (intmax_t)loader->file_channels);
  if (loader->file_channels > USUAL_CHANNELS && channel->shape[0] != DSP_DYNAMIC &&
      channel->shape[0] < loader->file_channels)
    DSP_REPORT_WARNING(loader->file.subject, "is read as %jd channels of %jd samples each",
                       (intmax_t)loader->file_channels, (intmax_t)channel->shape[0]);
  return true;
}

static bool select_channel(Loader *loader, const char *selector) {
  char *end = NULL;
  loader->first_channel = strtoll(selector, &end, 10);
  if (end == selector || *end || loader->first_channel < 0 ||
      loader->first_channel >= loader->file_channels)
    return DSP_FAILURE(loader->file.subject, "has no channel '%s': it has %jd, numbered from 0",
                       selector, (intmax_t)loader->file_channels);
  return true;
}

static bool create_channels(Loader *loader, const DspArray *type, const char *selector) {
  DspSignal *signal = loader->signal;
  signal->channel = loader->file.layout;
  signal->rate = loader->file.rate;
  bool runs_per_channel = type->rank == 1 && signal->channel.rank == 2;
  if ((selector || runs_per_channel) && !split_channels(loader))
    return false;
  if (selector && !select_channel(loader, selector))
    return false;
  return dsp_signal_create(signal, selector ? 1 : (int32_t)loader->file_channels,
                           loader->file.subject);
}

// Doubling costs no memory beyond the samples: large blocks are remapped rather than copied, and
// their untouched pages are not resident.
static bool make_room(Loader *loader, int64_t more) {
  if (loader->capacity > 0 && loader->length + more <= loader->capacity)
    return true;
  loader->capacity = (2 * loader->length) + more;
  return dsp_signal_reserve(loader->signal, loader->capacity, loader->file.subject);
}

static bool append_frames(Loader *loader, int64_t frames) {
  const DspSignal *signal = loader->signal;
  size_t source_size = dsp_encoding_size(loader->conversion.from);
  size_t offset = (size_t)loader->length * dsp_encoding_size(loader->conversion.to);
  for (int32_t i = 0; i < signal->channel_count; i++) {
    const char *samples = loader->block + ((size_t)(loader->first_channel + i) * source_size);
    if (loader->file_channels > 1) {
      dsp_copy_strided(loader->scratch, 1, samples, (size_t)loader->file_channels, (size_t)frames,
                       source_size);
      samples = loader->scratch;
    }
    if (!dsp_conversion_apply(&loader->conversion, samples,
                              (char *)signal->channel_data[i] + offset, (size_t)frames))
      return false;
  }
  loader->length += frames;
  return true;
}

// Samples to read at a time: whole frames, even where the channels stay interleaved.
static int64_t block_samples(const Loader *loader) {
  const DspFile *file = &loader->file;
  int64_t frame = file->format->codec->is_audio ? file->layout.shape[1] : loader->file_channels;
  return dsp_block_frames(frame) * frame;
}

static bool read_row_major(Loader *loader) {
  DspFile *file = &loader->file;
  int64_t wanted = block_samples(loader);
  for (;;) {
    int64_t count = file->format->codec->read(file, loader->block, wanted);
    int64_t frames = count / loader->file_channels;
    if (count < 0 || !make_room(loader, frames) || !append_frames(loader, frames))
      return false;
    if (count < wanted)
      return true;
  }
}

// Where the element at `position` in column-major order belongs in row-major order.
static int64_t row_major_offset(const DspArray *array, int64_t position) {
  int64_t offset = 0;
  for (int32_t axis = 0; axis < array->rank; axis++) {
    offset = (offset * array->shape[axis]) + (position % array->shape[axis]);
    position /= array->shape[axis];
  }
  return offset;
}

// Moves converted elements from the scratch block to their rows, a run of the first axis at a time.
static void scatter_columns(const Loader *loader, char *data, int64_t position, int64_t count) {
  const DspArray *channel = &loader->signal->channel;
  size_t size = dsp_element_size(channel->element);
  int64_t height = channel->shape[0];
  for (int64_t done = 0; done < count;) {
    int64_t run = height - ((position + done) % height);
    run = run < count - done ? run : count - done;
    dsp_copy_strided(data + ((size_t)row_major_offset(channel, position + done) * size),
                     (size_t)(loader->length / height), loader->scratch + ((size_t)done * size), 1,
                     (size_t)run, size);
    done += run;
  }
}

// Reads the next channel into `data`, or skips it if that is NULL.
static bool read_column_major_channel(Loader *loader, void *data) {
  DspFile *file = &loader->file;
  int64_t step = block_samples(loader);
  for (int64_t position = 0; position < loader->length; position += step) {
    int64_t count = loader->length - position < step ? loader->length - position : step;
    if (file->format->codec->read(file, loader->block, count) < 0)
      return false;
    if (!data)
      continue;
    if (!dsp_conversion_apply(&loader->conversion, loader->block, loader->scratch, (size_t)count))
      return false;
    scatter_columns(loader, data, position, count);
  }
  return true;
}

// The last axis varies slowest, so the channels come one after another.
static bool read_column_major(Loader *loader) {
  DspSignal *signal = loader->signal;
  loader->length = dsp_array_count(&signal->channel);
  bool ok = dsp_signal_reserve(signal, loader->length, loader->file.subject);
  for (int64_t i = 0; ok && i < loader->first_channel; i++)
    ok = read_column_major_channel(loader, NULL);
  for (int32_t i = 0; ok && i < signal->channel_count; i++)
    ok = read_column_major_channel(loader, signal->channel_data[i]);
  return ok;
}

static bool read_samples(Loader *loader) {
  loader->conversion = (DspConversion){.from = loader->file.encoding,
                                       .to = dsp_encoding_of(loader->file.layout.element),
                                       .subject = loader->file.subject};
  if (!dsp_conversion_check(&loader->conversion))
    return false;
  size_t size = (size_t)block_samples(loader) * MAX_SAMPLE_SIZE;
  char *buffers = malloc(2 * size);
  if (!buffers)
    return DSP_NO_MEMORY(loader->file.subject);
  loader->block = buffers;
  loader->scratch = buffers + size;
  bool ok = loader->file.is_column_major ? read_column_major(loader) : read_row_major(loader);
  free(buffers);
  return ok;
}

// The elements under one index of the first axis, or 0 unless their number is fixed.
static int64_t row_size(const DspArray *array) {
  int64_t size = 1;
  for (int32_t axis = 1; axis < array->rank; axis++)
    size *= array->shape[axis] == DSP_DYNAMIC ? 0 : array->shape[axis];
  return size;
}

// Completes the shape, now that the number of samples is known.
static bool settle_shape(const Loader *loader, const DspArray *type) {
  DspArray *channel = &loader->signal->channel;
  const DspCodec *codec = loader->file.format->codec;
  int64_t wanted_row = row_size(type);
  if (codec->is_shapeless && type->rank > 1 && wanted_row > 0 && loader->length % wanted_row == 0) {
    memcpy(channel->shape, type->shape, sizeof channel->shape);
    channel->rank = type->rank;
    channel->shape[0] = DSP_DYNAMIC;
  } else if (codec->is_audio && type->rank == 2 && channel->rank == 1) {
    channel->shape[channel->rank++] = 1;
  }
  int64_t row = row_size(channel);
  if (channel->shape[0] == DSP_DYNAMIC && row > 0)
    channel->shape[0] = loader->length / row;
  return dsp_array_fit(channel, type, loader->file.subject);
}

// Returns a descriptor, or -1.
static int open_input(const DspSubject *subject) {
  struct stat status;
  bool is_directory = stat(subject->path, &status) == 0 && S_ISDIR(status.st_mode);
  int descriptor = is_directory ? -1 : open(subject->path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    DSP_REPORT_ERROR(subject, "cannot open: %s", strerror(is_directory ? EISDIR : errno));
  return descriptor;
}

bool dsp_signal_load(DspSignal *signal, const DspArray *type, const char *selector,
                     const DspSubject *subject) {
  // libsndfile knows many more formats than the table lists, and tells them by their content.
  static const DspFormat other_audio = {.codec = &dsp_audio_codec};
  const DspFormat *format = dsp_format_of(subject->path);
  Loader loader = {.file = {.format = format ? format : &other_audio,
                            .subject = subject,
                            .descriptor = open_input(subject),
                            .layout = {.element = type->element}},
                   .signal = signal,
                   .file_channels = 1};
  if (loader.file.descriptor < 0)
    return false;
  const DspCodec *codec = loader.file.format->codec;
  bool ok = codec->start_reading(&loader.file) && create_channels(&loader, type, selector) &&
            read_samples(&loader) && settle_shape(&loader, type);
  if (codec->finish && !codec->finish(&loader.file))
    ok = false;
  close(loader.file.descriptor);
  return ok;
}
