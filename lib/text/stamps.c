//   stamp = date | [date ("T" | " ")] clock [" AM" | " PM"] [zone]
//   clock = hours ":" minutes [":" seconds]
//   zone  = "Z" | " UTC" | ("+" | "-") hours [[":"] minutes]
// strptime() knows no fractions of a second, and depends on the locale.
#include "lib/text/stamps.h"

#include "lib/text/numbers.h"

#include <time.h>

enum { MINUTE = 60, HOUR = 3600 };

// Returns the value of up to so many digits, or -1 if there is none.
static int take_field(DspSpan *text, int most_digits) {
  int value = -1;
  for (; most_digits > 0 && !dsp_span_is_empty(*text) && dsp_is_digit(*text->begin); most_digits--)
    value = (value < 0 ? 0 : 10 * value) + (*text->begin++ - '0');
  return value;
}

static bool take_date(DspSpan *text, DspStamp *stamp) {
  DspSpan rest = *text;
  int first = take_field(&rest, 4);
  if (first < 0 || dsp_span_is_empty(rest) || !strchr("-/.", *rest.begin))
    return false;
  const char separator[] = {*rest.begin++, '\0'};
  int second = take_field(&rest, 2);
  int third = second > 0 && dsp_span_take(&rest, separator) ? take_field(&rest, 4) : -1;
  if (third < 0)
    return false;
  stamp->has_date = first >= 1000;
  if (stamp->has_date)
    stamp->seconds =
        timegm(&(struct tm){.tm_year = first - 1900, .tm_mon = second - 1, .tm_mday = third});
  *text = rest;
  return true;
}

bool dsp_is_date(DspSpan text) {
  return take_date(&text, &(DspStamp){0}) && dsp_span_is_empty(text);
}

static bool take_seconds(DspSpan *text, DspStamp *stamp) {
  DspSpan digits = {text->begin, text->begin};
  while (digits.end < text->end && (dsp_is_digit(*digits.end) || strchr(".,", *digits.end)))
    digits.end++;
  DspNumber seconds;
  if (!dsp_number_read(digits, &seconds))
    return false;
  stamp->seconds += dsp_number_extended(&seconds);
  stamp->exponent = seconds.exponent;
  text->begin = digits.end;
  return true;
}

static bool take_clock(DspSpan *text, DspStamp *stamp) {
  int hours = take_field(text, 3);
  int minutes = hours >= 0 && dsp_span_take(text, ":") ? take_field(text, 2) : -1;
  if (minutes < 0 || (dsp_span_take(text, ":") && !take_seconds(text, stamp)))
    return false;
  dsp_span_take(text, " ");
  if (dsp_span_take(text, "AM") || dsp_span_take(text, "am"))
    hours %= 12;
  else if (dsp_span_take(text, "PM") || dsp_span_take(text, "pm"))
    hours = (hours % 12) + 12;
  stamp->seconds += (hours * HOUR) + (minutes * MINUTE);
  stamp->has_clock = true;
  return true;
}

static bool take_zone(DspSpan *text, DspStamp *stamp) {
  if (dsp_span_is_empty(*text) || dsp_span_take(text, "Z") || dsp_span_take(text, "UTC"))
    return true;
  bool is_east = dsp_span_take(text, "+");
  int hours = is_east || dsp_span_take(text, "-") ? take_field(text, 2) : -1;
  dsp_span_take(text, ":");
  int minutes = take_field(text, 2);
  int offset = (hours * HOUR) + (minutes > 0 ? minutes * MINUTE : 0);
  stamp->seconds -= is_east ? offset : -offset;
  return hours >= 0;
}

bool dsp_stamp_read(DspSpan text, DspStamp *stamp) {
  *stamp = (DspStamp){0};
  if (take_date(&text, stamp) && !dsp_span_take(&text, "T") && !dsp_span_take(&text, " "))
    return dsp_span_is_empty(text);
  return take_clock(&text, stamp) && take_zone(&text, stamp) && dsp_span_is_empty(text);
}
