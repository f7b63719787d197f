// Reads a picture's samples back, as complex doubles whatever their type.
#include "lib/pictures/picture.h"

#include "lib/files/signal.h"

enum { BLOCK = 2048 };

bool dsp_picture_read(const DspPicture *picture, int64_t first, int64_t stride, int64_t count,
                      double complex *values) {
  DspConversion conversion = {.from = picture->file->encoding,
                              .to = dsp_encoding_of(DSP_CF64),
                              .subject = picture->file->subject};
  size_t size = dsp_encoding_size(conversion.from);
  double complex stored[BLOCK];
  double complex picked[BLOCK];
  for (int64_t done = 0, run = 0; done < count; done += run) {
    run = dsp_least(count - done, ((BLOCK - 1) / stride) + 1);
    if (!dsp_tape_read(&picture->tape, (first + (done * stride)) * (int64_t)size, stored,
                       (size_t)(((run - 1) * stride) + 1) * size))
      return false;
    dsp_copy_strided(picked, 1, stored, (size_t)stride, (size_t)run, size);
    if (!dsp_conversion_apply(&conversion, picked, values + done, (size_t)run))
      return false;
  }
  return true;
}

bool dsp_picture_visit(const DspPicture *picture, DspSampleVisitor *visit, void *context) {
  double complex values[BLOCK];
  int64_t total = picture->length * picture->channels;
  for (int64_t first = 0; first < total; first += BLOCK) {
    int64_t count = dsp_least(total - first, BLOCK);
    if (!dsp_picture_read(picture, first, 1, count, values))
      return false;
    for (int64_t i = 0; i < count; i++)
      visit(context, first + i, values[i]);
  }
  return true;
}
