// The recursive designs come from analog ones by s = (z - 1) / (z + 1), which takes the analog
// frequency tan(pi f) to the digital f.
#include "tools/bench/peers/designs.h"

#include <complex.h>
#include <math.h>

void design_lowpass(double *taps, int count, double cutoff) {
  int middle = count / 2;
  double *centre = taps + middle;
  centre[0] = 2 * cutoff;
  for (int m = 1; m <= middle; m++)
    centre[m] = sin(2 * M_PI * cutoff * m) / (M_PI * m) * (0.54 + 0.46 * cos(M_PI / middle * m));
  for (int m = 1; m <= middle; m++)
    centre[-m] = centre[m];
}

Signal design_scaled_lowpass(Scope *scope, int count, double cutoff, double gain) {
  double *taps = scope_allocate(scope, count, sizeof *taps);
  design_lowpass(taps, count, cutoff);
  double sum = 0;
  for (int k = 0; k < count; k++)
    sum += taps[k];
  Signal scaled = make_zeros(scope, count, F32);
  for (int k = 0; k < count; k++)
    set_number(scaled, k, taps[k] * gain / sum);
  return scaled;
}

// (n2 s^2 + n1 s + n0) / ((s - pole) (s - conj(pole))).
static void bilinear(double section[SECTION_WIDTH], double n2, double n1, double n0,
                     double complex pole) {
  double d1 = -2 * creal(pole);
  double d0 = creal(pole * conj(pole));
  double unscaled[SECTION_WIDTH] = {n2 + n1 + n0, 2 * (n0 - n2), n2 - n1 + n0,
                                    1 + d1 + d0,  2 * (d0 - 1),  1 - d1 + d0};
  for (int i = 0; i < SECTION_WIDTH; i++)
    section[i] = unscaled[i] / unscaled[3];
}

static double complex butterworth_pole(size_t k, size_t order) {
  return I * cexp(I * M_PI * (double)(2 * k + 1) / (double)(2 * order));
}

Signal design_butterworth(Scope *scope, size_t order, double cutoff, Element element) {
  size_t count = order / 2;
  Signal sections = make_zeros(scope, count * SECTION_WIDTH, element);
  double edge = tan(M_PI * cutoff);
  for (size_t k = 0; k < count; k++) {
    double section[SECTION_WIDTH];
    bilinear(section, 0, 0, edge * edge, edge * butterworth_pole(count - 1 - k, order));
    for (size_t i = 0; i < SECTION_WIDTH; i++)
      set_number(sections, k * SECTION_WIDTH + i, section[i]);
  }
  return sections;
}

// A pole p of the low-pass becomes the roots of s^2 - p width s + centre^2.
void design_band(double sections[2][SECTION_WIDTH], double low, double high) {
  double lower = tan(M_PI * low);
  double upper = tan(M_PI * high);
  double complex half = butterworth_pole(0, 2) * (upper - lower) / 2;
  double complex spread = csqrt(half * half - lower * upper);
  bilinear(sections[0], 0, upper - lower, 0, half + spread);
  bilinear(sections[1], 0, upper - lower, 0, half - spread);
}

void design_notch(double section[SECTION_WIDTH], double frequency, double quality) {
  double gain = 1 / (1 + tan(M_PI * frequency / quality));
  section[0] = section[2] = gain;
  section[1] = section[4] = -2 * gain * cos(2 * M_PI * frequency);
  section[3] = 1;
  section[5] = 2 * gain - 1;
}
