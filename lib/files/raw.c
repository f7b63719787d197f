// Raw files: samples and nothing else, in the encoding that the ending names.
#include "lib/files/bytes.h"
#include "lib/files/signature.h"

#include <stdlib.h>

typedef struct {
  bool has_started;
} Raw;

static bool start_reading(DspFile *file) {
  file->encoding = file->format->encoding;
  file->layout.rank = 1;
  file->layout.shape[0] = DSP_DYNAMIC;
  file->stored_size = dsp_encoding_size(file->encoding);
  file->sample_count = dsp_file_bytes_left(file) / (int64_t)file->stored_size;
  return dsp_file_create_state(file, sizeof(Raw));
}

static int64_t read_samples(DspFile *file, void *samples, int64_t count) {
  int64_t size = (int64_t)dsp_encoding_size(file->encoding);
  int64_t bytes = dsp_file_read_bytes(file, samples, (size_t)(count * size));
  Raw *raw = file->state;
  if (bytes < 0 || (file->format->is_assumed && !raw->has_started &&
                    !dsp_check_assumed_raw(file, samples, (size_t)bytes)))
    return -1;
  raw->has_started = true;
  if (bytes % size != 0) {
    DSP_REPORT_ERROR(file->subject,
                     "ends in a partial element: its size is not a multiple of %jd bytes",
                     (intmax_t)size);
    return -1;
  }
  return bytes / size;
}

static bool accepts(const DspFormat *format, const DspArray *type, const DspSubject *subject) {
  DspConversion conversion = {
      .from = dsp_encoding_of(type->element), .to = format->encoding, .subject = subject};
  return dsp_conversion_check(&conversion);
}

static bool start_writing(DspFile *file) {
  file->encoding = file->format->encoding;
  return true;
}

static bool finish(DspFile *file) {
  free(file->state);
  return true;
}

const DspCodec dsp_raw_codec = {
    .start_reading = start_reading,
    .read = read_samples,
    .accepts = accepts,
    .start_writing = start_writing,
    .write = dsp_file_write_samples,
    .finish = finish,
    .is_shapeless = true,
};
