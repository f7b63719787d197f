// Direct conversions between PCM and f32, which is what nearly every long file needs. They give
// what encoding.c gives through doubles, several times faster.
#ifndef DSP_FILES_PCM_H
#define DSP_FILES_PCM_H

#include "lib/files/encoding.h"

// Converts `count` samples in the host's byte order. Returns false, having done nothing, if it has
// no loop for these encodings.
bool dsp_pcm_convert(DspConversion *conversion, const void *source, void *target, size_t count);

// A DSP_PART_I24 in the host's byte order.
typedef struct {
  uint8_t bytes[3];
} DspInt24;

enum { DSP_INT24_LOW = DSP_HOST_IS_BIG_ENDIAN ? 2 : 0, DSP_INT24_HIGH = 2 - DSP_INT24_LOW };

static inline int32_t dsp_int24_value(const DspInt24 *code) {
  return ((int8_t)code->bytes[DSP_INT24_HIGH] * 0x10000) + (code->bytes[1] << 8) +
         code->bytes[DSP_INT24_LOW];
}

static inline void dsp_int24_set(DspInt24 *code, int32_t value) {
  code->bytes[DSP_INT24_LOW] = (uint8_t)value;
  code->bytes[1] = (uint8_t)(value >> 8);
  code->bytes[DSP_INT24_HIGH] = (uint8_t)(value >> 16);
}

#endif
