// What the names and the units of columns say. They are in UTF-8, or else in Latin-1.
#ifndef DSP_TEXT_LABELS_H
#define DSP_TEXT_LABELS_H

#include "lib/text/span.h"

// From no match to the best.
typedef enum {
  DSP_MATCH_NONE,
  DSP_MATCH_WITHOUT_UNIT, // "ch1" for "CH1 (V)"
  DSP_MATCH_ANY_CASE,
  DSP_MATCH_EXACT,
} DspMatch;

DspMatch dsp_label_match(DspSpan label, const char *name);

// Whether the label is one of the words, in any letter case. `words` has a space after each.
bool dsp_label_is_among(DspSpan label, const char *words);

// "Time (s)", "timestamp" and "Zeit" do.
bool dsp_label_names_time(DspSpan label);
// So do "t", "rise time" and "X [ms]", but they may well name a signal.
bool dsp_label_hints_at_time(DspSpan label);

// The length of the unit of time that the label ends in, as "t/ms" does; 0 if there is none.
long double dsp_label_seconds(DspSpan label);

// What stands in brackets; empty if nothing does.
DspSpan dsp_label_unit(DspSpan label);

// Whether a spreadsheet or a statistics package puts this where a value is missing.
bool dsp_label_is_placeholder(DspSpan label);

#endif
