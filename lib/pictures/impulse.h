// The impulse response that a result holds: the answer to a probe (see probe.h), or else the result
// itself, as the taps of a filter.
#ifndef DSP_PICTURES_IMPULSE_H
#define DSP_PICTURES_IMPULSE_H

#include "lib/pictures/picture.h"

typedef struct {
  double complex *taps; // as many as the picture is long
  int64_t origin;       // the tap of no delay
} DspImpulseResponse;

int64_t dsp_impulse_response_count(const DspPicture *picture);

// Fails if the program is not linear and time-invariant. Free the taps in either case.
bool dsp_impulse_response_read(const DspPicture *picture, int64_t index,
                               DspImpulseResponse *response);

#endif
