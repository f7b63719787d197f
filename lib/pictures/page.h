// The page of a picture: panels one above another, and their axes.
#ifndef DSP_PICTURES_PAGE_H
#define DSP_PICTURES_PAGE_H

#include "lib/pictures/picture.h"

#include <math.h>

typedef struct {
  double low, high;
} DspRange;

#define DSP_EMPTY_RANGE ((DspRange){INFINITY, -INFINITY})

// Leaves out what is not finite.
static inline void dsp_range_include(DspRange *range, double value) {
  if (isfinite(value)) {
    range->low = value < range->low ? value : range->low;
    range->high = value > range->high ? value : range->high;
  }
}

// With a margin that keeps peaks off the frame, and at least so wide. It is never empty.
DspRange dsp_range_padded(DspRange range, double least_width);

// No lower than so many decibels under its top, where rounding would otherwise set the scale.
DspRange dsp_range_of_levels(DspRange range, double depth);

// Silence is far down, but is on the scale.
static inline double dsp_decibels(double power) {
  return isnan(power) ? power : 10 * log10(fmax(power, 1e-60));
}

// The position of index i is start + i * step.
typedef struct {
  const char *label;
  double start, step;
} DspAxis;

// In seconds and in hertz, or by the sample if the rate is unknown.
DspAxis dsp_time_axis(const DspPicture *picture);
// For the bins of a transform of this size; from the most negative if the samples are complex.
DspAxis dsp_frequency_axis(const DspPicture *picture, int64_t size);
// The number of those bins, and where in the transform each is.
int64_t dsp_bin_count(const DspPicture *picture, int64_t size);
int64_t dsp_bin_place(const DspPicture *picture, int64_t size, int64_t bin);

// Pixels that a panel's frame is sure to enclose.
enum { DSP_FRAME_WIDTH = 720 };
int dsp_frame_height(int64_t panels);

typedef enum { DSP_PAGE_WIDE, DSP_PAGE_SQUARE } DspPageShape;

void dsp_page_begin(const DspPicture *picture, DspPageShape shape, int64_t panels);

// `name` is "x", "y" or "cb", for the colours.
void dsp_page_set_axis(const DspPicture *picture, const char *name, const char *label,
                       DspRange range);

// Names the next panel after its channel, if there are several.
void dsp_page_name_channel(const DspPicture *picture, int64_t channel, int64_t channels);

// Writes numbers as gnuplot reads them, whatever the host's locale.
__attribute__((format(printf, 2, 3))) void dsp_page_print(const DspPicture *picture,
                                                          const char *format, ...);

#endif
