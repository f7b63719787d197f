// The words that instruments and people head their columns with.
#include "lib/text/labels.h"

#include <locale.h>
#include <stdlib.h>
#include <strings.h>
#include <wchar.h>

enum { LONGEST_LABEL = 255 };

static const char time_words[] = "time times timestamp timestamps datetime date elapsed zeit "
                                 "zeitstempel uhrzeit temps tiempo tempo tijd tid czas x-axis ";

static const struct {
  const char *spellings;
  long double seconds;
} units[] = {
    {"s sec secs second seconds sekunden ", 1},
    {"ms msec millis millisecond milliseconds ", 1e-3L},
    // The micro sign, in UTF-8 and in Latin-1, and the letter mu.
    {"us usec micros microsecond microseconds \xc2\xb5s \xb5s \xce\xbcs ", 1e-6L},
    {"ns nsec nanosecond nanoseconds ", 1e-9L},
    {"ps picosecond picoseconds ", 1e-12L},
    {"min mins minute minutes ", 60},
    {"h hr hour hours ", 3600},
    {"day days ", 86400},
};

// Needs a locale of UTF-8. What is not valid there is Latin-1, whose bytes are their code points.
static void widen(DspSpan label, wchar_t wide[LONGEST_LABEL + 1]) {
  const char *source = label.begin;
  size_t count = mbsnrtowcs(wide, &source, dsp_span_size(label), LONGEST_LABEL, &(mbstate_t){0});
  if (count == (size_t)-1 || source != label.end) {
    for (count = 0; count < dsp_span_size(label) && count < LONGEST_LABEL; count++)
      wide[count] = (unsigned char)label.begin[count];
  }
  wide[count] = L'\0';
}

static DspMatch match_wide(wchar_t *label, const wchar_t *name) {
  if (wcscmp(label, name) == 0)
    return DSP_MATCH_EXACT;
  if (wcscasecmp(label, name) == 0)
    return DSP_MATCH_ANY_CASE;
  size_t length = wcscspn(label, L"([/");
  while (length > 0 && label[length - 1] == L' ')
    length--;
  label[length] = L'\0';
  return wcscasecmp(label, name) == 0 ? DSP_MATCH_WITHOUT_UNIT : DSP_MATCH_NONE;
}

DspMatch dsp_label_match(DspSpan label, const char *name) {
  if (dsp_span_is_empty(label))
    return DSP_MATCH_NONE;
  locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
  locale_t former = uselocale(unicode);
  wchar_t wide_label[LONGEST_LABEL + 1];
  wchar_t wide_name[LONGEST_LABEL + 1];
  widen(label, wide_label);
  widen(dsp_span_of(name), wide_name);
  DspMatch match = match_wide(wide_label, wide_name);
  uselocale(former);
  if (unicode)
    freelocale(unicode);
  return match;
}

bool dsp_label_is_among(DspSpan label, const char *words) {
  for (size_t size = 0; *words; words += size + 1) {
    size = strcspn(words, " ");
    if (size == dsp_span_size(label) && strncasecmp(label.begin, words, size) == 0)
      return true;
  }
  return false;
}

// Takes the next run of letters; an empty one at the end.
static DspSpan take_word(DspSpan *text) {
  while (!dsp_span_is_empty(*text) && !dsp_is_letter(*text->begin))
    text->begin++;
  const char *begin = text->begin;
  while (!dsp_span_is_empty(*text) && dsp_is_letter(*text->begin))
    text->begin++;
  return (DspSpan){begin, text->begin};
}

bool dsp_label_names_time(DspSpan label) {
  return dsp_label_is_among(label, time_words) || dsp_label_is_among(take_word(&label), time_words);
}

bool dsp_label_hints_at_time(DspSpan label) {
  DspSpan rest = label;
  for (DspSpan word = take_word(&rest); !dsp_span_is_empty(word); word = take_word(&rest)) {
    if (dsp_label_is_among(word, time_words) || dsp_label_is_among(word, "t ts "))
      return true;
  }
  return dsp_label_seconds(label) > 0;
}

long double dsp_label_seconds(DspSpan label) {
  // "m/s" is a speed, and "hh:mm:ss" no unit.
  DspSpan rest = label;
  DspSpan first = take_word(&rest);
  if (dsp_span_holds(dsp_label_unit(label), '/') ||
      (dsp_span_holds(label, '/') && !dsp_label_names_time(label) &&
       !dsp_label_is_among(first, "t ")))
    return 0;
  DspSpan last = first;
  for (DspSpan word = first; !dsp_span_is_empty(word); word = take_word(&rest))
    last = word;
  for (size_t i = 0; i < sizeof units / sizeof units[0]; i++) {
    if (dsp_label_is_among(last, units[i].spellings))
      return units[i].seconds;
  }
  return 0;
}

DspSpan dsp_label_unit(DspSpan label) {
  for (const char *c = label.begin; c != label.end; c++) {
    if ((*c == '(' && label.end[-1] == ')') || (*c == '[' && label.end[-1] == ']'))
      return (DspSpan){c + 1, label.end - 1};
  }
  return (DspSpan){label.end, label.end};
}

bool dsp_label_is_placeholder(DspSpan label) {
  return dsp_label_is_among(label, "na n/a n.a. null none missing error err ovl ? ") ||
         (dsp_span_size(label) > 1 && *label.begin == '#');
}
