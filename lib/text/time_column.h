// Recognises the columns that place a row in time, and are no signal.
#ifndef DSP_TEXT_TIME_COLUMN_H
#define DSP_TEXT_TIME_COLUMN_H

#include "lib/text/table.h"

// Sets the table's column of time and its unit, and gives the first column that may be signal.
bool dsp_table_find_time(DspTable *table, int64_t *first_signal);

// The rate in Hz once all rows are read, or 0.
bool dsp_table_find_rate(const DspTable *table, double *rate);

#endif
