// The form in which a number is printed, for text files to share.
#ifndef DSP_RUNTIME_PRINT_H
#define DSP_RUNTIME_PRINT_H

#include "include/dspopt/element.h"

#include <stdio.h>

void dsp_print_element(FILE *stream, DspElement element, const void *data);

#endif
