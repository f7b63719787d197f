// How a sample is stored, in a file or in memory, and conversion from one encoding to another.
#ifndef DSP_FILES_ENCODING_H
#define DSP_FILES_ENCODING_H

#include "include/dspopt/element.h"
#include "lib/files/report.h"

#include <stdint.h>

#define DSP_HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

// The type of a real sample, or of each part of a complex one.
typedef enum {
  DSP_PART_BIT, // a byte that holds 0 or 1
  DSP_PART_I8,
  DSP_PART_I16,
  DSP_PART_I24, // three bytes
  DSP_PART_I32,
  DSP_PART_I64,
  DSP_PART_U8,
  DSP_PART_U16,
  DSP_PART_U32,
  DSP_PART_U64,
  DSP_PART_F32,
  DSP_PART_F64,
  DSP_PART_HALF,     // only read
  DSP_PART_EXTENDED, // the host's long double; only read
} DspPart;

typedef struct {
  DspPart part;
  bool is_complex;
  bool is_swapped;    // the byte order is not the host's
  bool is_full_scale; // integers whose range stands for [-1, 1)
  bool is_mid_rise;   // and whose 0 lies between two codes, so that it stands for [-1, 1]
} DspEncoding;

DspEncoding dsp_encoding_of(DspElement element);
size_t dsp_encoding_size(DspEncoding encoding);

// Full-scale integers are scaled when they meet floats or each other, and then saturate. All else
// is converted by value, and a value that the target cannot hold is an error.
typedef struct {
  DspEncoding from;
  DspEncoding to;
  const DspSubject *subject;
  bool always_scales; // even a plain integer is an amplitude, not a code of a full-scale target
  int64_t clipped;    // how many samples have saturated so far
} DspConversion;

// Checks what the encodings alone decide: complex samples never become real ones.
bool dsp_conversion_check(const DspConversion *conversion);

// Whether it would leave every byte as it is.
bool dsp_conversion_is_copy(const DspConversion *conversion);

// Converts `count` samples of a conversion that has passed the check.
bool dsp_conversion_apply(DspConversion *conversion, const void *source, void *target,
                          size_t count);

// Converts one value to an element of the language, checks included.
bool dsp_convert_scalar(DspElement from, const void *source, DspElement to, void *target,
                        const DspSubject *subject);

#endif
