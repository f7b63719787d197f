// One loop each way for each kind of PCM, with its scale as a constant. A code is `zero + unit *
// x`.
#include "lib/files/pcm.h"

#include "lib/files/vectors.h"

#include <math.h>

#define PLAIN_VALUE(code) (*(code))
#define PLAIN_SET(code, value) (*(code) = (value))

// X(name, part, is mid-rise, C type, getter, setter, a real that holds codes exactly, zero, unit)
#define KINDS(X)                                                                                   \
  X(i8, DSP_PART_I8, false, int8_t, PLAIN_VALUE, PLAIN_SET, float, 0, 0x1p7)                       \
  X(u8, DSP_PART_U8, false, uint8_t, PLAIN_VALUE, PLAIN_SET, double, 128, 0x1p7)                   \
  X(mid_rise, DSP_PART_U8, true, uint8_t, PLAIN_VALUE, PLAIN_SET, double, 127.5, 127.5)            \
  X(i16, DSP_PART_I16, false, int16_t, PLAIN_VALUE, PLAIN_SET, float, 0, 0x1p15)                   \
  X(i24, DSP_PART_I24, false, DspInt24, dsp_int24_value, dsp_int24_set, float, 0, 0x1p23)          \
  X(i32, DSP_PART_I32, false, int32_t, PLAIN_VALUE, PLAIN_SET, double, 0, 0x1p31)

// `encode` returns how many values lay outside [-1, 1].
#define X(name, part, is_mid_rise, Code, get, set, Real, zero, unit)                               \
  DSP_WIDEST_VECTORS static void decode_##name(const void *codes, float *restrict values,          \
                                               size_t count) {                                     \
    for (size_t i = 0; i < count; i++)                                                             \
      values[i] = ((float)get((const Code *)codes + i) - (float)(zero)) / (float)(unit);           \
  }                                                                                                \
  DSP_WIDEST_VECTORS static uint32_t encode_##name(const float *restrict values, void *codes,      \
                                                   size_t count) {                                 \
    const Real lowest = (Real)((zero) - (unit));                                                   \
    const Real highest = (Real)((zero) + (unit) - !(is_mid_rise));                                 \
    uint32_t outside = 0;                                                                          \
    for (size_t i = 0; i < count; i++) {                                                           \
      outside += !(fabsf(values[i]) <= 1);                                                         \
      Real code = (Real)(zero) + ((Real)(unit) * (isnan(values[i]) ? 0 : values[i]));              \
      code = code > lowest ? code : lowest;                                                        \
      code = code < highest ? code : highest;                                                      \
      set((Code *)codes + i, (int32_t)_Generic(code, float: rintf, double: rint)(code));           \
    }                                                                                              \
    return outside;                                                                                \
  }
KINDS(X)
#undef X

typedef struct {
  DspPart part;
  bool is_mid_rise;
  void (*decode)(const void *codes, float *values, size_t count);
  uint32_t (*encode)(const float *values, void *codes, size_t count);
} Kind;

static const Kind kinds[] = {
#define X(name, part, is_mid_rise, ...) {part, is_mid_rise, decode_##name, encode_##name},
    KINDS(X)
#undef X
};

static const Kind *find_kind(DspEncoding encoding) {
  for (size_t i = 0; encoding.is_full_scale && i < sizeof kinds / sizeof kinds[0]; i++) {
    if (kinds[i].part == encoding.part && kinds[i].is_mid_rise == encoding.is_mid_rise)
      return &kinds[i];
  }
  return NULL;
}

static uint32_t count_clipped_pairs(const float *values, size_t count) {
  uint32_t clipped = 0;
  for (size_t i = 0; i < count; i++)
    clipped += !((fabsf(values[2 * i]) <= 1) & (fabsf(values[(2 * i) + 1]) <= 1));
  return clipped;
}

bool dsp_pcm_convert(DspConversion *conversion, const void *source, void *target, size_t count) {
  bool decodes = conversion->to.part == DSP_PART_F32;
  bool is_complex = conversion->to.is_complex;
  const Kind *kind = find_kind(decodes ? conversion->from : conversion->to);
  if (!kind || conversion->from.is_complex != is_complex ||
      (!decodes && conversion->from.part != DSP_PART_F32))
    return false;
  size_t value_count = is_complex ? 2 * count : count;
  if (decodes) {
    kind->decode(source, target, value_count);
  } else {
    uint32_t outside = kind->encode(source, target, value_count);
    conversion->clipped += is_complex && outside > 0 ? count_clipped_pairs(source, count) : outside;
  }
  return true;
}
