// The lines of a text file. They end in LF, CR or both, and UTF-16 becomes UTF-8. Other encodings
// pass as they are, since numbers are ASCII in all of them.
#ifndef DSP_TEXT_LINES_H
#define DSP_TEXT_LINES_H

#include "lib/files/format.h"
#include "lib/text/span.h"

typedef struct {
  DspSpan text;   // without its end; a quoted cell may carry it over several lines of the file
  int64_t number; // from 1
} DspLine;

typedef struct DspLines DspLines;

// Returns NULL after a failure.
DspLines *dsp_lines_open(const DspFile *file);
void dsp_lines_close(DspLines *lines);

typedef enum { DSP_LINE_READ, DSP_LINES_ENDED, DSP_LINES_FAILED } DspLineStatus;

// The line lasts until the next call.
DspLineStatus dsp_lines_next(DspLines *lines, DspLine *line);

// All that is buffered, from the start of the next line to a NUL, for a caller that finds the ends
// of lines itself. It hands back what it has left, with the number of the line that begins there.
DspLine dsp_lines_pending(DspLines *lines);
void dsp_lines_resume_at(DspLines *lines, const DspLine *rest);

// Whether more text is there, or comes within so many milliseconds.
bool dsp_lines_are_ready(const DspLines *lines, int patience);

// Reports "FILE:LINE:COL: error: ...", with the line and a caret under `place`. Always false.
__attribute__((format(printf, 4, 5))) bool dsp_line_fail(const DspSubject *subject,
                                                         const DspLine *line, const char *place,
                                                         const char *format, ...);

#endif
