// Converts samples between encodings. A chunk is widened to doubles, scaled, checked and narrowed,
// so that each type needs two short loops that vectorise instead of a loop for every other type.
#include "lib/files/encoding.h"

#include "lib/files/pcm.h"
#include "lib/files/vectors.h"

#include <byteswap.h>
#include <float.h>
#include <math.h>
#include <string.h>

// Samples converted at a time: the doubles stay in the first-level cache.
enum { CHUNK = 512 };

// X(part, name, C type, is an integer, lowest value, least value that is too high)
#define WRITABLE_PARTS(X)                                                                          \
  X(DSP_PART_BIT, "a bit or bool", uint8_t, true, 0, 2)                                            \
  X(DSP_PART_I8, "i8", int8_t, true, -0x1p7, 0x1p7)                                                \
  X(DSP_PART_I16, "i16", int16_t, true, -0x1p15, 0x1p15)                                           \
  X(DSP_PART_I32, "i32", int32_t, true, -0x1p31, 0x1p31)                                           \
  X(DSP_PART_I64, "i64", int64_t, true, -0x1p63, 0x1p63)                                           \
  X(DSP_PART_U8, "u8", uint8_t, true, 0, 0x1p8)                                                    \
  X(DSP_PART_U16, "u16", uint16_t, true, 0, 0x1p16)                                                \
  X(DSP_PART_U32, "u32", uint32_t, true, 0, 0x1p32)                                                \
  X(DSP_PART_U64, "u64", uint64_t, true, 0, 0x1p64)                                                \
  X(DSP_PART_F32, "f32", float, false, -FLT_MAX, 0x1.ffffffp127)                                   \
  X(DSP_PART_F64, "f64", double, false, -DBL_MAX, INFINITY)

typedef struct {
  const char *name;
  size_t size;
  bool is_integer;
  double lowest;
  double limit;
} PartInfo;

static const PartInfo parts[] = {
    [DSP_PART_I24] = {"24 bits", sizeof(DspInt24), true, -0x1p23, 0x1p23},
    [DSP_PART_HALF] = {.size = sizeof(uint16_t)},
    [DSP_PART_EXTENDED] = {.size = sizeof(long double)},
#define X(part, name, type, is_integer, lowest, limit)                                             \
  [part] = {name, sizeof(type), is_integer, lowest, limit},
    WRITABLE_PARTS(X)
#undef X
};

DspEncoding dsp_encoding_of(DspElement element) {
  static const DspPart part_of[DSP_ELEMENT_COUNT] = {
      [DSP_BOOL] = DSP_PART_BIT, [DSP_BIT] = DSP_PART_BIT,  [DSP_I8] = DSP_PART_I8,
      [DSP_I16] = DSP_PART_I16,  [DSP_I32] = DSP_PART_I32,  [DSP_I64] = DSP_PART_I64,
      [DSP_U8] = DSP_PART_U8,    [DSP_U16] = DSP_PART_U16,  [DSP_U32] = DSP_PART_U32,
      [DSP_U64] = DSP_PART_U64,  [DSP_F32] = DSP_PART_F32,  [DSP_F64] = DSP_PART_F64,
      [DSP_CF32] = DSP_PART_F32, [DSP_CF64] = DSP_PART_F64,
  };
  return (DspEncoding){.part = part_of[element],
                       .is_complex = dsp_element_info(element)->category == DSP_COMPLEX};
}

static size_t parts_per_sample(DspEncoding encoding) {
  return encoding.is_complex ? 2 : 1;
}

size_t dsp_encoding_size(DspEncoding encoding) {
  return parts[encoding.part].size * parts_per_sample(encoding);
}

static void reverse_each(unsigned char *bytes, size_t size, size_t count) {
  for (size_t i = 0; i < count; i++, bytes += size) {
    for (size_t low = 0, high = size - 1; low < high; low++, high--) {
      unsigned char byte = bytes[low];
      bytes[low] = bytes[high];
      bytes[high] = byte;
    }
  }
}

#define SWAP_EACH(bits)                                                                            \
  for (size_t i = 0; i < count; i++)                                                               \
  ((uint##bits##_t *)values)[i] = bswap_##bits(((uint##bits##_t *)values)[i])

DSP_WIDEST_VECTORS static void swap_bytes(void *values, size_t size, size_t count) {
  switch (size) {
  case sizeof(uint16_t): SWAP_EACH(16); break;
  case sizeof(uint32_t): SWAP_EACH(32); break;
  case sizeof(uint64_t): SWAP_EACH(64); break;
  default: reverse_each(values, size, count); break;
  }
}

// IEEE 754 binary16: a sign, 5 bits of exponent and 10 of fraction.
static double half_value(uint16_t bits) {
  int exponent = (bits >> 10) & 0x1f;
  int fraction = bits & 0x3ff;
  double magnitude = ldexp(fraction + 0x400, exponent - 25);
  if (exponent == 0)
    magnitude = ldexp(fraction, -24);
  if (exponent == 0x1f)
    magnitude = fraction ? NAN : INFINITY;
  return bits & 0x8000 ? -magnitude : magnitude;
}

#define X(part, name, type, is_integer, lowest, limit)                                             \
  DSP_WIDEST_VECTORS static void widen_##part(const void *source, double *values, size_t count) {  \
    for (size_t i = 0; i < count; i++)                                                             \
      values[i] = (double)((const type *)source)[i];                                               \
  }                                                                                                \
  DSP_WIDEST_VECTORS static void narrow_##part(const double *values, void *target, size_t count) { \
    for (size_t i = 0; i < count; i++)                                                             \
      ((type *)target)[i] = (type)values[i];                                                       \
  }
WRITABLE_PARTS(X)
#undef X

static void widen(DspPart part, const void *source, double *values, size_t count) {
  switch (part) {
#define X(part, name, type, is_integer, lowest, limit)                                             \
  case part: widen_##part(source, values, count); break;
    WRITABLE_PARTS(X)
#undef X
  case DSP_PART_I24:
    for (size_t i = 0; i < count; i++)
      values[i] = dsp_int24_value((const DspInt24 *)source + i);
    break;
  case DSP_PART_HALF:
    for (size_t i = 0; i < count; i++)
      values[i] = half_value(((const uint16_t *)source)[i]);
    break;
  case DSP_PART_EXTENDED:
    for (size_t i = 0; i < count; i++)
      values[i] = (double)((const long double *)source)[i];
    break;
  }
}

static void narrow(DspPart part, const double *values, void *target, size_t count) {
  switch (part) {
#define X(part, name, type, is_integer, lowest, limit)                                             \
  case part: narrow_##part(values, target, count); break;
    WRITABLE_PARTS(X)
#undef X
  case DSP_PART_I24:
    for (size_t i = 0; i < count; i++)
      dsp_int24_set((DspInt24 *)target + i, (int32_t)values[i]);
    break;
  default: break;
  }
}

static void add_imaginary_parts(double *values, size_t count) {
  for (size_t i = count; i-- > 0;) {
    values[2 * i] = values[i];
    values[(2 * i) + 1] = 0;
  }
}

// A full-scale integer is `zero + unit * x`.
typedef struct {
  double zero;
  double unit;
} Scale;

static Scale scale_of(DspEncoding encoding) {
  const PartInfo *part = &parts[encoding.part];
  double top = encoding.is_mid_rise ? part->limit - 1 : part->limit;
  return (Scale){.zero = (top + part->lowest) / 2, .unit = (top - part->lowest) / 2};
}

DSP_WIDEST_VECTORS static void normalise(DspEncoding from, double *values, size_t count) {
  Scale scale = scale_of(from);
  for (size_t i = 0; i < count; i++)
    values[i] = (values[i] - scale.zero) / scale.unit;
}

// Exactly 1 has no code either, but is too common to count.
static int64_t count_clipped(DspEncoding to, const double *values, size_t count) {
  size_t step = parts_per_sample(to);
  int64_t clipped = 0;
  for (size_t i = 0; i < count; i++)
    clipped += !(fabs(values[i * step]) <= 1 && fabs(values[(i * step) + step - 1]) <= 1);
  return clipped;
}

DSP_WIDEST_VECTORS static void quantise(DspEncoding to, double *values, size_t count) {
  // Adding and subtracting this rounds to nearest even, and unlike rint() vectorises everywhere.
  const double rounder = 0x1.8p52;
  Scale scale = scale_of(to);
  double lowest = parts[to.part].lowest;
  double highest = parts[to.part].limit - 1;
  for (size_t i = 0; i < count; i++) {
    double code = scale.zero + (scale.unit * (isnan(values[i]) ? 0 : values[i]));
    code = code < lowest ? lowest : code;
    code = code > highest ? highest : code;
    values[i] = (code + rounder) - rounder;
  }
}

static bool holds(const PartInfo *part, double value) {
  if (part->is_integer)
    return value >= part->lowest && value < part->limit && value == trunc(value);
  return !isfinite(value) || fabs(value) < part->limit;
}

// Whether a value can fail to fit. Floats may round, so only their range matters.
static bool needs_checking(DspPart from, DspPart to) {
  if (!parts[from].is_integer)
    return parts[to].is_integer || (to == DSP_PART_F32 && from != DSP_PART_F32);
  return parts[from].lowest < parts[to].lowest || parts[from].limit > parts[to].limit;
}

// A quick look, which vectorises, for what nearly always holds.
DSP_WIDEST_VECTORS static bool all_below(double limit, const double *values, size_t count) {
  int64_t others = 0;
  for (size_t i = 0; i < count; i++)
    others += fabs(values[i]) >= limit;
  return others == 0;
}

static bool check_values(const DspConversion *conversion, const double *values, size_t count) {
  if (!needs_checking(conversion->from.part, conversion->to.part))
    return true;
  const PartInfo *part = &parts[conversion->to.part];
  if (!part->is_integer && all_below(part->limit, values, count))
    return true;
  for (size_t i = 0; i < count; i++) {
    if (!holds(part, values[i]))
      return DSP_FAILURE(conversion->subject, "the value %.15g cannot be represented as %s",
                         values[i], part->name);
  }
  return true;
}

static bool convert_through_doubles(DspConversion *conversion, const void *source, void *target,
                                    size_t count) {
  DspEncoding from = conversion->from;
  DspEncoding to = conversion->to;
  bool from_fractions = from.is_full_scale || !parts[from.part].is_integer;
  bool to_fractions = to.is_full_scale || !parts[to.part].is_integer;
  double values[2 * CHUNK];

  widen(from.part, source, values, count * parts_per_sample(from));
  if (from.is_full_scale && to_fractions)
    normalise(from, values, count * parts_per_sample(from));
  if (to.is_complex && !from.is_complex)
    add_imaginary_parts(values, count);

  size_t part_count = count * parts_per_sample(to);
  if (to.is_full_scale && (from_fractions || conversion->always_scales)) {
    conversion->clipped += count_clipped(to, values, count);
    quantise(to, values, part_count);
  } else if (!check_values(conversion, values, part_count)) {
    return false;
  }
  narrow(to.part, values, target, part_count);
  return true;
}

// Between i64 and u64, whose values a double would round.
static bool change_signedness(const DspConversion *conversion, const uint64_t *source,
                              uint64_t *target, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (source[i] > INT64_MAX) {
      bool is_negative = conversion->from.part == DSP_PART_I64;
      return DSP_FAILURE(conversion->subject, "the value %s%ju cannot be represented as %s",
                         is_negative ? "-" : "", (uintmax_t)(is_negative ? -source[i] : source[i]),
                         parts[conversion->to.part].name);
    }
    target[i] = source[i];
  }
  return true;
}

static bool is_long_integer(DspEncoding encoding) {
  return encoding.part == DSP_PART_I64 || encoding.part == DSP_PART_U64;
}

static bool has_same_values(DspEncoding from, DspEncoding to) {
  return from.part == to.part && from.is_complex == to.is_complex &&
         from.is_mid_rise == to.is_mid_rise;
}

static bool convert_in_host_order(DspConversion *conversion, const void *source, void *target,
                                  size_t count) {
  DspEncoding from = conversion->from;
  DspEncoding to = conversion->to;
  if (has_same_values(from, to)) {
    memcpy(target, source, count * dsp_encoding_size(to));
    return true;
  }
  if (is_long_integer(from) && is_long_integer(to))
    return change_signedness(conversion, source, target, count);
  return dsp_pcm_convert(conversion, source, target, count) ||
         convert_through_doubles(conversion, source, target, count);
}

static bool convert_chunk(DspConversion *conversion, const void *source, void *target,
                          size_t count) {
  DspEncoding from = conversion->from;
  DspEncoding to = conversion->to;
  long double unswapped[2 * CHUNK];
  if (from.is_swapped) {
    source = memcpy(unswapped, source, count * dsp_encoding_size(from));
    swap_bytes(unswapped, parts[from.part].size, count * parts_per_sample(from));
  }
  if (!convert_in_host_order(conversion, source, target, count))
    return false;
  if (to.is_swapped)
    swap_bytes(target, parts[to.part].size, count * parts_per_sample(to));
  return true;
}

bool dsp_conversion_check(const DspConversion *conversion) {
  if (conversion->from.is_complex && !conversion->to.is_complex)
    return DSP_FAILURE(conversion->subject, "complex values cannot be represented as %s",
                       parts[conversion->to.part].name);
  return true;
}

bool dsp_conversion_is_copy(const DspConversion *conversion) {
  return has_same_values(conversion->from, conversion->to) &&
         conversion->from.is_swapped == conversion->to.is_swapped;
}

bool dsp_conversion_apply(DspConversion *conversion, const void *source, void *target,
                          size_t count) {
  size_t source_size = dsp_encoding_size(conversion->from);
  size_t target_size = dsp_encoding_size(conversion->to);
  for (size_t done = 0; done < count; done += CHUNK) {
    size_t chunk = count - done < CHUNK ? count - done : CHUNK;
    if (!convert_chunk(conversion, (const char *)source + (done * source_size),
                       (char *)target + (done * target_size), chunk))
      return false;
  }
  return true;
}

bool dsp_convert_scalar(DspElement from, const void *source, DspElement to, void *target,
                        const DspSubject *subject) {
  DspConversion conversion = {
      .from = dsp_encoding_of(from), .to = dsp_encoding_of(to), .subject = subject};
  return dsp_conversion_check(&conversion) && dsp_conversion_apply(&conversion, source, target, 1);
}
