// Reads no further than a header declares, and trusts it no further than the file goes.
#include "lib/files/extent.h"

#include "lib/files/bytes.h"
#include "lib/files/signal.h"

static int64_t frame_bytes(const DspFile *file) {
  return dsp_row_size(&file->layout) * (int64_t)file->stored_size;
}

// The bytes of all the whole frames that are declared.
static int64_t usable_size(const DspExtent *extent, const DspFile *file) {
  return extent->size == DSP_DYNAMIC ? INT64_MAX
                                     : extent->size - (extent->size % frame_bytes(file));
}

void dsp_extent_measure(const DspExtent *extent, DspFile *file) {
  file->stored_size = dsp_encoding_size(file->encoding);
  int64_t bytes = dsp_least(usable_size(extent, file), dsp_file_bytes_left(file));
  file->sample_count = bytes / frame_bytes(file) * dsp_row_size(&file->layout);
}

void dsp_warn_of_cut(const DspFile *file, int64_t frames, int64_t declared_frames) {
  if (declared_frames > frames)
    DSP_REPORT_WARNING(file->subject, "is cut off: it ends after %jd of its %jd samples",
                       (intmax_t)frames, (intmax_t)declared_frames);
  else
    DSP_REPORT_WARNING(file->subject, "is cut off: it ends after %jd samples", (intmax_t)frames);
}

int64_t dsp_extent_read(DspExtent *extent, const DspFile *file, void *samples, int64_t count) {
  int64_t size = (int64_t)file->stored_size;
  int64_t wanted = dsp_least(count * size, usable_size(extent, file) - extent->done);
  int64_t bytes = dsp_file_read_bytes(file, samples, (size_t)wanted);
  if (bytes < 0)
    return -1;
  extent->done += bytes;
  if (bytes == wanted)
    return bytes / size;

  int64_t frame = frame_bytes(file);
  int64_t partial = extent->done % frame;
  bool is_padding = file->format->codec->is_audio && partial == 1 && extent->done % 2 == 0;
  if (extent->size != DSP_DYNAMIC || (partial > 0 && !is_padding))
    dsp_warn_of_cut(file, extent->done / frame, extent->size / frame);
  return (bytes - dsp_least(partial, bytes)) / size;
}
