// Rates and times as SDF3 spells them: "1;0,18*32" is 1 once, and then 0 and eighteen times 32 for
// ever.
#ifndef DSP_FLOW_PHASES_TEXT_H
#define DSP_FLOW_PHASES_TEXT_H

#include "lib/flow/graph.h"

// These return NULL, or else what is wrong with the text.
const char *parse_count(const char *text, int64_t *count);
const char *parse_sequence(Arena *arena, const char *text, FlowSequence *sequence);

// With every value multiplied by `scale`. NULL if that overflows.
const char *sequence_text(Arena *arena, const FlowSequence *sequence, int64_t scale);

#endif
