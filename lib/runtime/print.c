// Prints arrays as text that reads back exactly. Users' objects link a private copy of this file,
// so it uses nothing else of the runtime, and no heap.
#include "lib/runtime/print.h"

#include "lib/runtime/support.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NUMBER_TEXT = 40 };

static bool reads_back(const char *text, double value, bool is_single) {
  double parsed = strtod(text, NULL);
  return is_single ? (float)parsed == (float)value : parsed == value;
}

// `sign` is written before a number that has none of its own.
static void print_real(FILE *stream, double value, bool is_single, const char *sign) {
  if (isnan(value)) {
    fprintf(stream, "%snan", sign);
    return;
  }
  // %g drops trailing zeros, so nothing is gained by trying fewer digits than always survive.
  char text[MAX_NUMBER_TEXT];
  for (int digits = is_single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
    snprintf(text, sizeof text, "%.*g", digits, value);
    if (reads_back(text, value, is_single))
      break;
  }
  // The host program may have chosen a locale with a decimal comma.
  char *comma = strchr(text, ',');
  if (comma)
    *comma = '.';
  fprintf(stream, "%s%s", signbit(value) ? "" : sign, text);
}

static void print_complex(FILE *stream, double real, double imaginary, bool is_single) {
  print_real(stream, real, is_single, "");
  print_real(stream, imaginary, is_single, "+");
  fputc('j', stream);
}

void dsp_print_element(FILE *stream, DspElement element, const void *data) {
  const float *singles = data;
  const double *doubles = data;
  switch (element) {
  case DSP_BOOL:
  case DSP_BIT: fprintf(stream, "%d", *(const uint8_t *)data & 1); break;
  case DSP_I8: fprintf(stream, "%" PRId8, *(const int8_t *)data); break;
  case DSP_I16: fprintf(stream, "%" PRId16, *(const int16_t *)data); break;
  case DSP_I32: fprintf(stream, "%" PRId32, *(const int32_t *)data); break;
  case DSP_I64: fprintf(stream, "%" PRId64, *(const int64_t *)data); break;
  case DSP_U8: fprintf(stream, "%" PRIu8, *(const uint8_t *)data); break;
  case DSP_U16: fprintf(stream, "%" PRIu16, *(const uint16_t *)data); break;
  case DSP_U32: fprintf(stream, "%" PRIu32, *(const uint32_t *)data); break;
  case DSP_U64: fprintf(stream, "%" PRIu64, *(const uint64_t *)data); break;
  case DSP_F32: print_real(stream, singles[0], true, ""); break;
  case DSP_F64: print_real(stream, doubles[0], false, ""); break;
  case DSP_CF32: print_complex(stream, singles[0], singles[1], true); break;
  case DSP_CF64: print_complex(stream, doubles[0], doubles[1], false); break;
  }
}

void dsp_print_elements(int32_t element, int64_t count, const void *data) {
  for (size_t i = 0; i < (size_t)count; i++) {
    if (i > 0)
      putchar(' ');
    dsp_print_element(stdout, (DspElement)element,
                      (const char *)data + (i * dsp_element_size((DspElement)element)));
  }
}

void dsp_print(int32_t element, int32_t rank, const int64_t *shape, const void *data) {
  int64_t columns = rank > 0 ? shape[rank - 1] : 1;
  int64_t rows = 1;
  for (int32_t axis = 0; axis < rank - 1; axis++)
    rows *= shape[axis];

  const char *next = data;
  flockfile(stdout);
  for (int64_t row = 0; row < rows; row++) {
    dsp_print_elements(element, columns, next);
    next += (size_t)columns * dsp_element_size((DspElement)element);
    putchar('\n');
  }
  funlockfile(stdout);
}
