// What the command line says about all the tables and pictures of a job. Zeros say nothing.
#ifndef DSP_FILES_OPTIONS_H
#define DSP_FILES_OPTIONS_H

#include "lib/pictures/probe.h"

#include <stdbool.h>

typedef enum {
  DSP_VIEW_BY_SHAPE,
  DSP_VIEW_WAVEFORM,
  DSP_VIEW_HEAT_MAP,
  DSP_VIEW_SPECTRUM,
  DSP_VIEW_SPECTROGRAM,
  DSP_VIEW_RESPONSE,
  DSP_VIEW_CONSTELLATION,
} DspView;

typedef struct {
  char decimal_mark;
  int64_t skipped_lines;
  long double time_unit; // the first column is time, in units of so many seconds
  bool has_no_time;      // the first column is a signal

  DspView view;
  DspProbe probe;  // what the program has been given, if the view is its response
  char title[160]; // may be cut inside a character
} DspFileOptions;

#endif
