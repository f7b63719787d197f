// A piece of a line of text.
#ifndef DSP_TEXT_SPAN_H
#define DSP_TEXT_SPAN_H

#include <stdbool.h>
#include <string.h>

typedef struct {
  const char *begin, *end;
} DspSpan;

static inline DspSpan dsp_span_of(const char *text) {
  return (DspSpan){text, text + strlen(text)};
}

static inline size_t dsp_span_size(DspSpan span) {
  return (size_t)(span.end - span.begin);
}

static inline bool dsp_span_is_empty(DspSpan span) {
  return span.begin == span.end;
}

static inline bool dsp_span_holds(DspSpan span, char mark) {
  return !dsp_span_is_empty(span) && memchr(span.begin, mark, dsp_span_size(span));
}

// Removes a prefix, if the span has it.
static inline bool dsp_span_take(DspSpan *span, const char *prefix) {
  size_t size = strlen(prefix);
  bool found = dsp_span_size(*span) >= size && memcmp(span->begin, prefix, size) == 0;
  if (found)
    span->begin += size;
  return found;
}

// Unlike those of <ctype.h>, these do not depend on the locale.
static inline bool dsp_is_digit(char c) {
  return c >= '0' && c <= '9';
}

static inline bool dsp_is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (unsigned char)c > 0x7f;
}

// The arguments of "%.*s", cut to what suits a message.
#define DSP_QUOTED(span) (dsp_span_size(span) < 60 ? (int)dsp_span_size(span) : 60), (span).begin

#endif
