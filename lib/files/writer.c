// Interleaves and converts a signal block by block, and hands the blocks to a codec.
#include "lib/files/writer.h"

#include "lib/files/backlog.h"
#include "lib/files/staging.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// After so many samples, a file is long enough to be worth a backlog.
enum { SHORT_FILE = 1 << 20 };

struct DspWriter {
  DspFile file; // its descriptor is -1 once it is finished
  DspFormat format;
  DspSubject subject;
  DspStagedFile staged;
  DspConversion conversion;
  int64_t channel_count;
  int64_t frame_size; // the codec takes multiples of this many samples
  int64_t pending;    // converted samples at the start of the block that make no whole frame yet
  int64_t reserved;   // see dsp_reserve_ahead
  int64_t block_samples;
  char *block;
  int64_t sent;           // samples so far, which may be in the backlog
  DspBacklog *backlog;    // while there is one, the file belongs to its thread
  _Atomic int64_t *count; // may be NULL
};

static bool store_samples(void *context, const void *samples, int64_t count) {
  DspWriter *writer = context;
  if (writer->staged.target)
    writer->reserved = dsp_reserve_ahead(writer->file.descriptor, writer->reserved);
  if (!writer->format.codec->write(&writer->file, samples, count))
    return false;
  writer->file.sample_count += count;
  if (writer->count)
    *writer->count += count;
  return true;
}

// A pipe gets no backlog, since its reader may be waiting for each sample.
static bool write_samples(DspWriter *writer, const void *samples, int64_t count) {
  if (writer->staged.target && writer->sent < SHORT_FILE && writer->sent + count >= SHORT_FILE)
    writer->backlog = dsp_backlog_create(dsp_encoding_size(writer->conversion.to),
                                         writer->block_samples, store_samples, writer);
  writer->sent += count;
  return writer->backlog ? dsp_backlog_append(writer->backlog, samples, count)
                         : store_samples(writer, samples, count);
}

static bool write_frames(void *context, const void *samples, int64_t frames) {
  DspWriter *writer = context;
  size_t size = dsp_encoding_size(writer->conversion.to);
  int64_t count = frames * writer->channel_count;
  if (dsp_conversion_is_copy(&writer->conversion) && writer->pending == 0 &&
      count % writer->frame_size == 0)
    return write_samples(writer, samples, count);
  if (!dsp_conversion_apply(&writer->conversion, samples,
                            writer->block + ((size_t)writer->pending * size), (size_t)count))
    return false;
  count += writer->pending;
  writer->pending = count % writer->frame_size;
  count -= writer->pending;
  if (!write_samples(writer, writer->block, count))
    return false;
  memmove(writer->block, writer->block + ((size_t)count * size), (size_t)writer->pending * size);
  return true;
}

// In audio, the integer types that PCM comes in stand for [-1, 1); others are taken by value.
static DspEncoding source_encoding(const DspFile *file) {
  DspElement element = file->layout.element;
  DspEncoding encoding = dsp_encoding_of(element);
  encoding.is_full_scale =
      file->format->codec->is_audio &&
      (element == DSP_I8 || element == DSP_U8 || element == DSP_I16 || element == DSP_I32);
  return encoding;
}

static bool start(DspWriter *writer) {
  DspFile *file = &writer->file;
  if (!file->format->codec->start_writing(file))
    return false;
  writer->conversion = (DspConversion){.from = source_encoding(file),
                                       .to = file->encoding,
                                       .subject = file->subject,
                                       .always_scales = file->format->codec->is_audio};
  bool has_frames = file->format->codec->has_channels && file->layout.rank == 2;
  writer->frame_size = has_frames ? file->layout.shape[1] : 1;
  writer->block_samples =
      (dsp_block_frames(writer->channel_count) * writer->channel_count) + writer->frame_size;
  writer->block = calloc((size_t)writer->block_samples, dsp_encoding_size(file->encoding));
  return writer->block || DSP_NO_MEMORY(file->subject);
}

DspWriter *dsp_writer_open(const DspSignal *model, DspFormat format, const DspSubject *subject) {
  DspArray layout = dsp_signal_layout(model);
  if (!format.codec->accepts(&format, &layout, subject))
    return NULL;
  DspWriter *writer = malloc(sizeof *writer);
  if (!writer) {
    DSP_REPORT_ERROR(subject, "out of memory");
    return NULL;
  }
  *writer = (DspWriter){.file = {.format = &writer->format,
                                 .subject = &writer->subject,
                                 .layout = layout,
                                 .channel_count = model->channel_count,
                                 .rate = model->rate},
                        .format = format,
                        .subject = *subject,
                        .channel_count = model->channel_count};
  writer->file.descriptor = dsp_staged_open(&writer->staged, subject);
  if (writer->file.descriptor >= 0 && start(writer))
    return writer;
  dsp_writer_close(writer);
  return NULL;
}

void dsp_writer_count_into(DspWriter *writer, _Atomic int64_t *count) {
  writer->count = count;
}

bool dsp_writer_append(DspWriter *writer, const DspSignal *signal) {
  return dsp_signal_interleave(signal, write_frames, writer, &writer->subject);
}

bool dsp_writer_is_abandoned(const DspWriter *writer) {
  return writer->file.is_abandoned;
}

static bool close_file(DspWriter *writer) {
  DspFile *file = &writer->file;
  const DspCodec *codec = file->format->codec;
  bool ok = !codec->finish || codec->finish(file);
  dsp_release_reserve(file->descriptor, writer->reserved);
  if (close(file->descriptor) != 0 && ok)
    ok = DSP_FAILURE(file->subject, "cannot write: %s", strerror(errno));
  file->descriptor = -1;
  return ok;
}

bool dsp_writer_finish(DspWriter *writer) {
  bool is_written = dsp_backlog_close(writer->backlog);
  writer->backlog = NULL;
  if (!is_written)
    return false;
  if (writer->conversion.clipped > 0)
    DSP_REPORT_WARNING(&writer->subject, "clipped %jd of the samples to [-1, 1]",
                       (intmax_t)writer->conversion.clipped);
  return close_file(writer);
}

bool dsp_writer_commit(DspWriter *writer) {
  return dsp_staged_commit(&writer->file.companion, &writer->subject) &&
         dsp_staged_commit(&writer->staged, &writer->subject);
}

void dsp_writer_close(DspWriter *writer) {
  if (!writer)
    return;
  dsp_backlog_close(writer->backlog);
  writer->file.is_abandoned = true; // completing it could only repeat a failure
  if (writer->file.descriptor >= 0)
    close_file(writer);
  dsp_staged_discard(&writer->file.companion);
  dsp_staged_discard(&writer->staged);
  free(writer->block);
  free(writer);
}
