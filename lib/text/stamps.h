// Time stamps as loggers write them: a date, a time of day, or both.
#ifndef DSP_TEXT_STAMPS_H
#define DSP_TEXT_STAMPS_H

#include "lib/text/span.h"

enum { DSP_SECONDS_PER_DAY = 86400 };

typedef struct {
  long double seconds; // since 1970 if it has a date, and otherwise since midnight
  int exponent;        // of ten, of the last digit of its seconds
  bool has_date;       // only with the year first, since 01/02/2024 names two days
  bool has_clock;
} DspStamp;

// 2024-01-31T12:00:00.250+01:00, 31.01.2024 12:00:00,250, 1/31/2024 1:05 PM, 12:00:00, 2024-01-31
bool dsp_stamp_read(DspSpan text, DspStamp *stamp);

// Whether the text is three numbers with '-', '/' or '.' between them.
bool dsp_is_date(DspSpan text);

#endif
