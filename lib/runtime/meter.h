// Shows how far a long run has come, and how fast, on one line of the terminal. It has a thread of
// its own, so that the line stays alive through a long call or a silent pipe.
#ifndef DSP_RUNTIME_METER_H
#define DSP_RUNTIME_METER_H

#include <stdbool.h>
#include <stdint.h>

typedef struct DspMeter DspMeter;

// `expected` is how many samples will be read, or 0 if that is not known. Returns NULL, which the
// other functions take too, unless standard error is a terminal.
DspMeter *dsp_meter_start(const char *tool, double expected);

// The counts of samples for readers and writers to add to.
_Atomic int64_t *dsp_meter_input(DspMeter *meter);
_Atomic int64_t *dsp_meter_output(DspMeter *meter);

// If the line has been shown, a complete run leaves its totals there.
void dsp_meter_stop(DspMeter *meter, bool is_complete);

#endif
