// The array is [outer, rows, inner]. It is kept as chunks of that form with fewer rows, so each
// index of `outer` has one piece in each chunk.
#include "lib/files/spool.h"

#include "lib/files/bytes.h"
#include "lib/files/staging.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 23 };

struct DspSpool {
  DspFile file; // holds the full chunks; its descriptor is -1 until there is one
  DspSubject subject;
  DspArray layout;
  int32_t axis;
  int64_t outer, inner;
  int64_t rows, chunk_rows;
  int64_t position; // elements so far of the row that is being appended
  char *chunk;      // the latest
};

static size_t piece_bytes(const DspSpool *spool) {
  return (size_t)(spool->chunk_rows * spool->inner) * dsp_element_size(spool->layout.element);
}

DspSpool *dsp_spool_create(const DspArray *layout, const DspSubject *subject) {
  DspSpool model = {.subject = *subject, .layout = *layout, .outer = 1, .inner = 1};
  for (; layout->shape[model.axis] != DSP_DYNAMIC; model.axis++)
    model.outer *= layout->shape[model.axis];
  for (int32_t axis = model.axis + 1; axis < layout->rank; axis++)
    model.inner *= layout->shape[axis];
  int64_t row_bytes = model.outer * model.inner * (int64_t)dsp_element_size(layout->element);
  model.chunk_rows = (CHUNK_BYTES / (row_bytes + 1)) + 1;
  model.chunk = calloc((size_t)model.outer + 1, piece_bytes(&model) + 1);
  DspSpool *spool = model.chunk ? malloc(sizeof *spool) : NULL;
  if (!spool) {
    free(model.chunk);
    DSP_REPORT_ERROR(subject, "out of memory");
    return NULL;
  }
  *spool = model;
  spool->file = (DspFile){.subject = &spool->subject, .descriptor = -1};
  return spool;
}

void dsp_spool_destroy(DspSpool *spool) {
  if (!spool)
    return;
  if (spool->file.descriptor >= 0)
    close(spool->file.descriptor);
  free(spool->chunk);
  free(spool);
}

static bool end_row(DspSpool *spool) {
  spool->position = 0;
  if (++spool->rows % spool->chunk_rows != 0)
    return true;
  if (spool->file.descriptor < 0)
    spool->file.descriptor = dsp_scratch_open(&spool->subject);
  return spool->file.descriptor >= 0 &&
         dsp_file_write_bytes(&spool->file, spool->chunk,
                              (size_t)spool->outer * piece_bytes(spool));
}

static bool append_elements(DspSpool *spool, const char *elements, int64_t count) {
  size_t size = dsp_element_size(spool->layout.element);
  int64_t row_size = spool->outer * spool->inner;
  // Each turn copies to one column of the pieces, or to one row of one piece.
  for (int64_t run = 0; count > 0; count -= run, elements += (size_t)run * size) {
    bool is_column = spool->inner == 1;
    int64_t offset = spool->position % spool->inner;
    run = dsp_least(count, is_column ? row_size - spool->position : spool->inner - offset);
    char *piece = spool->chunk + ((size_t)(spool->position / spool->inner) * piece_bytes(spool));
    offset += spool->rows % spool->chunk_rows * spool->inner;
    dsp_copy_strided(piece + ((size_t)offset * size), is_column ? (size_t)spool->chunk_rows : 1,
                     elements, 1, (size_t)run, size);
    spool->position += run;
    if (spool->position == row_size && !end_row(spool))
      return false;
  }
  return true;
}

typedef struct {
  DspSpool *spool;
  int64_t channel_count;
} Appending;

static bool append_frames(void *context, const void *samples, int64_t frames) {
  const Appending *appending = context;
  return append_elements(appending->spool, samples, frames * appending->channel_count);
}

bool dsp_spool_append(DspSpool *spool, const DspSignal *rows) {
  if (spool->outer * spool->inner == 0)
    spool->rows += rows->channel.shape[0];
  return dsp_signal_interleave(rows, append_frames, &(Appending){spool, rows->channel_count},
                               &spool->subject);
}

DspArray dsp_spool_layout(const DspSpool *spool) {
  DspArray layout = spool->layout;
  layout.shape[spool->axis] = spool->rows;
  return layout;
}

// The chunk has room for one more piece, through which those on disk pass.
bool dsp_spool_visit(const DspSpool *spool, DspFrameVisitor *visit, void *context) {
  size_t size = piece_bytes(spool);
  char *spare = spool->chunk + ((size_t)spool->outer * size);
  for (int64_t i = 0; size > 0 && i < spool->outer; i++) {
    for (int64_t chunk = 0; chunk < spool->rows / spool->chunk_rows; chunk++) {
      off_t place = ((chunk * spool->outer) + i) * (off_t)size;
      if (pread(spool->file.descriptor, spare, size, place) != (ssize_t)size)
        return DSP_FAILURE(&spool->subject, "cannot read a temporary file: %s", strerror(errno));
      if (!visit(context, spare, spool->chunk_rows * spool->inner))
        return false;
    }
    if (!visit(context, spool->chunk + ((size_t)i * size),
               spool->rows % spool->chunk_rows * spool->inner))
      return false;
  }
  return true;
}
