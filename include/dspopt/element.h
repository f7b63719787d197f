// The language's scalar types. Free of MLIR, so that the compiler and the runtime share one list.
#ifndef DSPOPT_ELEMENT_H
#define DSPOPT_ELEMENT_H

#include <stdbool.h>
#include <stddef.h>

// Shapes are held in fixed-size arrays everywhere.
enum { DSP_MAX_RANK = 16 };

// In the order of promotion: a value converts implicitly to its own category or a later one.
typedef enum { DSP_LOGICAL, DSP_INTEGER, DSP_REAL, DSP_COMPLEX } DspCategory;

// X(enumerator, name, category, bits of one component, is signed, C type of one component)
#define DSP_ELEMENTS(X)                                                                            \
  X(DSP_BOOL, "bool", DSP_LOGICAL, 1, false, "bool")                                               \
  X(DSP_BIT, "bit", DSP_INTEGER, 1, false, "uint8_t")                                              \
  X(DSP_I8, "i8", DSP_INTEGER, 8, true, "int8_t")                                                  \
  X(DSP_I16, "i16", DSP_INTEGER, 16, true, "int16_t")                                              \
  X(DSP_I32, "i32", DSP_INTEGER, 32, true, "int32_t")                                              \
  X(DSP_I64, "i64", DSP_INTEGER, 64, true, "int64_t")                                              \
  X(DSP_U8, "u8", DSP_INTEGER, 8, false, "uint8_t")                                                \
  X(DSP_U16, "u16", DSP_INTEGER, 16, false, "uint16_t")                                            \
  X(DSP_U32, "u32", DSP_INTEGER, 32, false, "uint32_t")                                            \
  X(DSP_U64, "u64", DSP_INTEGER, 64, false, "uint64_t")                                            \
  X(DSP_F32, "f32", DSP_REAL, 32, true, "float")                                                   \
  X(DSP_F64, "f64", DSP_REAL, 64, true, "double")                                                  \
  X(DSP_CF32, "cf32", DSP_COMPLEX, 32, true, "float")                                              \
  X(DSP_CF64, "cf64", DSP_COMPLEX, 64, true, "double")

typedef enum {
#define DSP_ROW(id, name, category, bits, is_signed, c_type) id,
  DSP_ELEMENTS(DSP_ROW)
#undef DSP_ROW
} DspElement;

enum { DSP_ELEMENT_COUNT = DSP_CF64 + 1 };

typedef struct {
  const char *name;
  DspCategory category;
  int bits;
  bool is_signed;
  const char *c_type;
} DspElementInfo;

static inline const DspElementInfo *dsp_element_info(DspElement element) {
  static const DspElementInfo table[] = {
#define DSP_ROW(id, ...) {__VA_ARGS__},
      DSP_ELEMENTS(DSP_ROW)
#undef DSP_ROW
  };
  return &table[element];
}

// Bytes in memory: a bool or a bit takes one, and a complex number is its two parts.
static inline size_t dsp_element_size(DspElement element) {
  const DspElementInfo *info = dsp_element_info(element);
  size_t component = ((size_t)info->bits + 7) / 8;
  return info->category == DSP_COMPLEX ? 2 * component : component;
}

#endif
