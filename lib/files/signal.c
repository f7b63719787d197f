// The memory, shapes and interleaving of signals.
#include "lib/files/signal.h"

#include "lib/files/pages.h"
#include "lib/files/vectors.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_SAMPLES = 32768 };

bool dsp_signal_create(DspSignal *signal, int32_t channel_count, const DspSubject *subject) {
  signal->channel_data = (void **)calloc((size_t)channel_count, sizeof(void *));
  if (!signal->channel_data)
    return DSP_NO_MEMORY(subject);
  signal->channel_count = channel_count;
  return true;
}

bool dsp_signal_reserve(DspSignal *signal, int64_t count, const DspSubject *subject) {
  // An empty channel still gets a valid pointer.
  size_t room = count > 0 ? (size_t)count : 1;
  for (int32_t i = 0; i < signal->channel_count; i++) {
    void *data =
        reallocarray(signal->channel_data[i], room, dsp_element_size(signal->channel.element));
    if (!data)
      return DSP_NO_MEMORY(subject);
    dsp_prefer_huge_pages(data);
    signal->channel_data[i] = data;
  }
  signal->channel.data = signal->channel_data[0];
  return true;
}

void dsp_signal_release(DspSignal *signal) {
  for (int32_t i = 0; i < signal->channel_count; i++)
    free(signal->channel_data[i]);
  free((void *)signal->channel_data);
  *signal = (DspSignal){0};
}

DspArray dsp_signal_layout(const DspSignal *signal) {
  DspArray layout = signal->channel;
  if (signal->channel_count > 1)
    layout.shape[layout.rank++] = signal->channel_count;
  return layout;
}

int64_t dsp_block_frames(int64_t channel_count) {
  return (BLOCK_SAMPLES + channel_count - 1) / channel_count;
}

static inline void copy_each(char *target, size_t target_stride, const char *source,
                             size_t source_stride, size_t count, size_t size) {
  for (size_t i = 0; i < count; i++)
    memcpy(target + (i * target_stride * size), source + (i * source_stride * size), size);
}

DSP_WIDEST_VECTORS static void take_every_other(uint32_t *restrict target, const uint32_t *source,
                                                size_t count) {
  for (size_t i = 0; i < count; i++)
    target[i] = source[2 * i];
}

DSP_WIDEST_VECTORS static void make_pairs(uint32_t *restrict target, const uint32_t *left,
                                          const uint32_t *right, size_t count) {
  for (size_t i = 0; i < count; i++) {
    target[2 * i] = left[i];
    target[(2 * i) + 1] = right[i];
  }
}

void dsp_copy_strided(void *target, size_t target_stride, const void *source, size_t source_stride,
                      size_t count, size_t size) {
  if (size == sizeof(uint32_t) && target_stride == 1 && source_stride == 2) { // stereo f32
    take_every_other(target, source, count);
    return;
  }
  // With a constant size, each memcpy becomes a single move.
  switch (size) {
  case 1: copy_each(target, target_stride, source, source_stride, count, 1); break;
  case 2: copy_each(target, target_stride, source, source_stride, count, 2); break;
  case 4: copy_each(target, target_stride, source, source_stride, count, 4); break;
  case 8: copy_each(target, target_stride, source, source_stride, count, 8); break;
  default: copy_each(target, target_stride, source, source_stride, count, size); break;
  }
}

// A single channel is in order already, and needs no copy into `block`.
static const void *gather_frames(const DspSignal *signal, int64_t first, int64_t frames,
                                 char *block) {
  size_t size = dsp_element_size(signal->channel.element);
  size_t channels = (size_t)signal->channel_count;
  size_t offset = (size_t)first * size;
  if (channels == 1)
    return (const char *)signal->channel_data[0] + offset;
  if (channels == 2 && size == sizeof(uint32_t)) {
    make_pairs((uint32_t *)block, (const uint32_t *)signal->channel_data[0] + first,
               (const uint32_t *)signal->channel_data[1] + first, (size_t)frames);
    return block;
  }
  for (size_t i = 0; i < channels; i++)
    dsp_copy_strided(block + (i * size), channels, (const char *)signal->channel_data[i] + offset,
                     1, (size_t)frames, size);
  return block;
}

bool dsp_signal_interleave(const DspSignal *signal, DspFrameVisitor *visit, void *context,
                           const DspSubject *subject) {
  int64_t step = dsp_block_frames(signal->channel_count);
  char *block = reallocarray(NULL, (size_t)(step * signal->channel_count),
                             dsp_element_size(signal->channel.element));
  if (!block)
    return DSP_NO_MEMORY(subject);
  int64_t total = dsp_array_count(&signal->channel);
  bool ok = true;
  for (int64_t first = 0; ok && first < total; first += step) {
    int64_t frames = dsp_least(total - first, step);
    ok = visit(context, gather_frames(signal, first, frames, block), frames);
  }
  free(block);
  return ok;
}

int64_t dsp_array_count(const DspArray *array) {
  int64_t count = 1;
  for (int32_t axis = 0; axis < array->rank; axis++)
    count *= array->shape[axis];
  return count;
}

int64_t dsp_array_bytes(const DspArray *array) {
  return dsp_array_count(array) * (int64_t)dsp_element_size(array->element);
}

int64_t dsp_row_size(const DspArray *array) {
  int64_t size = 1;
  for (int32_t axis = 1; axis < array->rank; axis++)
    size *= array->shape[axis] == DSP_DYNAMIC ? 0 : array->shape[axis];
  return size;
}

int64_t dsp_row_bytes(const DspArray *array) {
  return dsp_row_size(array) * (int64_t)dsp_element_size(array->element);
}

bool dsp_array_fit(DspArray *array, const DspArray *type, const DspSubject *subject) {
  if (type->rank == 0 && dsp_array_count(array) == 1)
    array->rank = 0;
  if (array->rank != type->rank)
    return DSP_FAILURE(subject, "wrong rank: expected %s, but got %s", dsp_array_type(type).text,
                       dsp_array_type(array).text);
  for (int32_t axis = 0; axis < type->rank; axis++) {
    if (type->shape[axis] != DSP_DYNAMIC && type->shape[axis] != array->shape[axis])
      return DSP_FAILURE(subject, "wrong length: expected %s, but got %s",
                         dsp_array_type(type).text, dsp_array_type(array).text);
  }
  return true;
}

DspArrayType dsp_array_type(const DspArray *array) {
  DspArrayType type;
  char *end = stpcpy(type.text, dsp_element_info(array->element)->name);
  for (int32_t axis = 0; axis < array->rank; axis++) {
    end = stpcpy(end, axis == 0 ? "[" : ", ");
    if (array->shape[axis] != DSP_DYNAMIC)
      end += sprintf(end, "%" PRId64, array->shape[axis]);
    else if (array->rank > 1)
      end = stpcpy(end, "?");
  }
  if (array->rank > 0)
    stpcpy(end, "]");
  return type;
}
