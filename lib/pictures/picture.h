// A result that is being drawn. Its samples wait on a tape until all are there. A view then reduces
// them to about as many numbers as the picture has pixels, and writes a script for gnuplot.
#ifndef DSP_PICTURES_PICTURE_H
#define DSP_PICTURES_PICTURE_H

#include "lib/files/tape.h"

#include <complex.h>
#include <stdio.h>

enum { DSP_MOST_PLOTTED_CHANNELS = 16 };

typedef struct {
  DspFile *file;
  DspTape tape;
  DspArray layout;
  int64_t length;   // of the first axis
  int64_t channels; // the elements under one index of it
  bool is_complex;
  double rate; // in Hz; 0 if unknown
  FILE *script;
} DspPicture;

// Gives `count` elements of the row-major array, from `first` on and `stride` apart.
bool dsp_picture_read(const DspPicture *picture, int64_t first, int64_t stride, int64_t count,
                      double complex *values);

typedef void DspSampleVisitor(void *context, int64_t index, double complex value);

// Visits every element, in row-major order.
bool dsp_picture_visit(const DspPicture *picture, DspSampleVisitor *visit, void *context);

// The views.
bool dsp_draw_waveform(const DspPicture *picture);
bool dsp_draw_heat_map(const DspPicture *picture);
bool dsp_draw_spectrum(const DspPicture *picture);
bool dsp_draw_spectrogram(const DspPicture *picture);
bool dsp_draw_response(const DspPicture *picture);
bool dsp_draw_constellation(const DspPicture *picture);

#endif
