// Runs gnuplot on a picture's script. It is never told a file's name, and no shell is involved.
#ifndef DSP_PICTURES_GNUPLOT_H
#define DSP_PICTURES_GNUPLOT_H

#include "lib/pictures/picture.h"

// Fails unless gnuplot is installed, which is better learnt before a long run than after it.
bool dsp_gnuplot_check(const DspSubject *subject);

// Writes what the script draws to the picture's file.
bool dsp_gnuplot_run(const DspPicture *picture);

#endif
