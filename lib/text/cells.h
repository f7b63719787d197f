// Splits a line into cells, and tells what each holds.
#ifndef DSP_TEXT_CELLS_H
#define DSP_TEXT_CELLS_H

#include "lib/text/span.h"

#include <stdint.h>

// Two delimiters are more than their character.
enum {
  DSP_ANY_BLANKS = ' ',    // a run of spaces and tabs
  DSP_NO_DELIMITER = '\n', // the line is one cell
};

// Set the first two, and leave the last false.
typedef struct {
  DspSpan rest;
  char delimiter;
  bool has_ended;
} DspCells;

// Gives the next cell, without its quotes and the blanks around it. False if there is none.
bool dsp_cells_next(DspCells *cells, DspSpan *cell);

// The cell of this index; an empty one at the line's end if there is none.
DspSpan dsp_cell_at(DspSpan line, char delimiter, int64_t index);

// The number of cells, up to the last that is not empty.
int64_t dsp_cell_count(DspSpan line, char delimiter);

typedef enum { DSP_CELL_EMPTY, DSP_CELL_WORDS, DSP_CELL_NUMBER, DSP_CELL_STAMP } DspCellKind;

DspCellKind dsp_cell_kind(DspSpan cell);

static inline bool dsp_is_numeric(DspCellKind kind) {
  return kind >= DSP_CELL_NUMBER;
}

// Whether it starts as a number does, whatever follows.
bool dsp_starts_numerically(DspSpan text);

// What follows the marks of a comment; the whole of any other line.
DspSpan dsp_line_uncommented(DspSpan line);
bool dsp_line_is_comment(DspSpan line);

// Whether it holds only delimiters and blanks, as an empty row of a spreadsheet does.
bool dsp_line_is_blank(DspSpan line);

static inline bool dsp_line_is_ignored(DspSpan line) {
  return dsp_line_is_blank(line) || dsp_line_is_comment(line);
}

#endif
