// Interleaves and converts a signal block by block, and hands the blocks to a codec.
#include "lib/files/save.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  DspFile file;
  DspConversion conversion;
  int64_t channel_count;
  int64_t frame_size; // the codec takes multiples of this many samples
  int64_t pending;    // converted samples at the start of the block that make no whole frame yet
  char *block;
} Saver;

static bool write_frames(void *context, const void *samples, int64_t frames) {
  Saver *saver = context;
  size_t size = dsp_encoding_size(saver->conversion.to);
  int64_t count = frames * saver->channel_count;
  if (!dsp_conversion_apply(&saver->conversion, samples,
                            saver->block + ((size_t)saver->pending * size), (size_t)count))
    return false;
  count += saver->pending;
  saver->pending = count % saver->frame_size;
  count -= saver->pending;
  if (!saver->file.format->codec->write(&saver->file, saver->block, count))
    return false;
  memmove(saver->block, saver->block + ((size_t)count * size), (size_t)saver->pending * size);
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

static bool write_samples(Saver *saver, const DspSignal *signal) {
  const DspFile *file = &saver->file;
  saver->conversion = (DspConversion){.from = source_encoding(file),
                                      .to = file->encoding,
                                      .subject = file->subject,
                                      .always_scales = file->format->codec->is_audio};
  bool has_frames = file->format->codec->is_audio && file->layout.rank == 2;
  saver->frame_size = has_frames ? file->layout.shape[1] : 1;
  int64_t room =
      (dsp_block_frames(saver->channel_count) * saver->channel_count) + saver->frame_size;
  saver->block = calloc((size_t)room, dsp_encoding_size(file->encoding));
  if (!saver->block)
    return DSP_NO_MEMORY(file->subject);
  bool ok = dsp_signal_interleave(signal, write_frames, saver, file->subject);
  free(saver->block);
  if (ok && saver->conversion.clipped > 0)
    DSP_REPORT_WARNING(file->subject, "clipped %jd of the samples to [-1, 1]",
                       (intmax_t)saver->conversion.clipped);
  return ok;
}

bool dsp_signal_save(const DspSignal *signal, const DspFormat *format, int descriptor,
                     const DspSubject *subject) {
  Saver saver = {.file = {.format = format,
                          .subject = subject,
                          .descriptor = descriptor,
                          .layout = dsp_signal_layout(signal),
                          .rate = signal->rate},
                 .channel_count = signal->channel_count};
  const DspCodec *codec = format->codec;
  if (!codec->accepts(format, &saver.file.layout, subject))
    return false;
  bool ok = codec->start_writing(&saver.file) && write_samples(&saver, signal);
  return (!codec->finish || codec->finish(&saver.file)) && ok;
}
