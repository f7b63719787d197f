// A table in a text file. Its form is worked out from its first lines, the head: dialect.c finds
// the delimiter and a typical row, heading.c the names and the first row, notation.c the decimal
// mark, and time_column.c and roles.c what each column is. Then rows.c holds every row to that
// form.
#ifndef DSP_TEXT_TABLE_H
#define DSP_TEXT_TABLE_H

#include "lib/text/cells.h"
#include "lib/text/lines.h"
#include "lib/text/timing.h"

enum { DSP_HEAD_LINES = 1024 };

typedef enum {
  DSP_COLUMN_SKIPPED,
  DSP_COLUMN_BLANK, // what doubled or trailing delimiters make; it must stay empty
  DSP_COLUMN_SIGNAL,
} DspColumnRole;

typedef struct {
  DspSpan name, unit; // either may be empty
  DspCellKind kind;   // in the typical row
  DspColumnRole role;
} DspColumn;

typedef struct {
  const DspFile *file;
  DspLine head[DSP_HEAD_LINES]; // without blank lines; it owns their text
  int64_t head_count;

  char delimiter;
  char mark;         // the decimal mark; 0 until a number shows it
  DspSpan typical;   // a row that has the usual cells
  int64_t first_row; // in the head
  bool has_names;

  DspColumn *columns;
  int64_t width;
  int64_t least_width; // up to the last column of numbers
  int64_t signal_count;
  bool pairs_columns; // the two of the signal are I and Q

  int64_t time_column;   // -1 if there is none
  long double time_unit; // in seconds
  bool is_time_guessed;  // from its values alone
  DspTiming timing;
} DspTable;

bool dsp_table_find_dialect(DspTable *table);
bool dsp_table_find_heading(DspTable *table);
bool dsp_table_assign_roles(DspTable *table);

// Sets the decimal mark, if the options or a number of the head leave no doubt about it.
void dsp_table_find_mark(DspTable *table);

// Reads a cell in the table's notation.
bool dsp_table_read_number(DspTable *table, const DspLine *line, DspSpan cell, DspNumber *number);

// A real sample, or a part of a complex one.
typedef union {
  double real;
  uint64_t integer; // in two's complement
} DspTablePart;

// The encoding of the samples that rows give.
DspEncoding dsp_table_encoding(const DspTable *table);

// Adds a row's time to the timing, and stores its samples.
bool dsp_table_read_row(DspTable *table, const DspLine *line, DspTablePart *parts);

// The same for up to `most` of the lines that are buffered, as long as they are plain. Returns how
// many it read.
int64_t dsp_table_read_plain_rows(DspTable *table, DspLines *lines, DspTablePart *parts,
                                  int64_t most);

// Fails, without a report, unless the element can hold the number.
bool dsp_table_store_integer(const DspElementInfo *element, const DspNumber *number,
                             DspTablePart *part);

// The codec's other half.
bool dsp_text_accepts(const DspFormat *format, const DspArray *type, const DspSubject *subject);
bool dsp_text_start_writing(DspFile *file);
bool dsp_text_write(DspFile *file, const void *samples, int64_t count);

#endif
