// Reads rows from a file whose first axis varies fastest. Its last axis varies slowest, so the
// channels come one after another.
#include "lib/files/reader_state.h"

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
static void scatter_columns(const DspReader *reader, char *data, int64_t position, int64_t count) {
  const DspArray *channel = &reader->signal->channel;
  size_t size = dsp_element_size(channel->element);
  int64_t height = channel->shape[0];
  for (int64_t done = 0; done < count;) {
    int64_t run = dsp_least(height - ((position + done) % height), count - done);
    dsp_copy_strided(data + ((size_t)row_major_offset(channel, position + done) * size),
                     (size_t)(reader->length / height), reader->scratch + ((size_t)done * size), 1,
                     (size_t)run, size);
    done += run;
  }
}

static bool read_channel(DspReader *reader, int32_t channel) {
  DspFile *file = &reader->file;
  int64_t height = reader->signal->channel.shape[0];
  int64_t file_height = file->layout.shape[0];
  for (int64_t position = 0, count = 0; position < reader->length; position += count) {
    int64_t column = (((reader->first_channel + channel) * reader->length) + position) / height;
    int64_t row = position % height;
    // Only whole columns adjoin in the file.
    count = dsp_least(reader->block_samples,
                      height == file_height ? reader->length - position : height - row);
    if (!file->format->codec->seek(file, (column * file_height) + reader->rows_read + row) ||
        file->format->codec->read(file, reader->block, count) < 0 ||
        !dsp_conversion_apply(&reader->conversion, reader->block, reader->scratch, (size_t)count))
      return false;
    scatter_columns(reader, reader->signal->channel_data[channel], position, count);
  }
  return true;
}

bool dsp_reader_read_columns(DspReader *reader) {
  bool ok = true;
  for (int32_t i = 0; ok && i < reader->signal->channel_count; i++)
    ok = read_channel(reader, i);
  return ok;
}
