// Decimal numbers with a point or a comma, read alike in every locale.
#ifndef DSP_TEXT_NUMBERS_H
#define DSP_TEXT_NUMBERS_H

#include "lib/text/span.h"

#include <stdint.h>

typedef struct {
  double value;         // correctly rounded
  uint64_t significand; // the magnitude is this times 10^exponent, if `is_exact`
  int32_t exponent;
  bool is_exact; // finite, and no digit but zeros is left out of the significand
  char mark;     // the decimal mark that it shows, or 0
} DspNumber;

// Each fails unless the whole text has its form.
// -1.5e3, 1,5, 1.5D+03, inf or nan
bool dsp_number_read(DspSpan text, DspNumber *number);
// 1,234.5, 1.234,5, 1'234 or 1 234. Points between groups show that the mark is a comma.
bool dsp_number_read_grouped(DspSpan text, DspNumber *number);
// 1+2j, (1+2j), 1 + 2i or 2j
bool dsp_number_read_complex(DspSpan text, DspNumber *real, DspNumber *imaginary);

// Reads the start of a text that ends in a NUL, and returns where the number ends. It is quick, and
// returns NULL for all but a finite number in at most 19 digits, with the given mark or none.
const char *dsp_number_scan(const char *text, char mark, DspNumber *number);

// The value with more digits than a double holds, as a time since 1970 needs.
long double dsp_number_extended(const DspNumber *number);

#endif
