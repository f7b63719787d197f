// dsp-widen: decides the precision of each recursive filter of a single-precision signal. The
// recursion stays in f64, as it was written, unless f32 is shown to be accurate or `widen` is off.
//
// Two things are measured, relative to the peak of the response H. One is how far H moves when the
// coefficients are rounded. The other bounds the rounding of the arithmetic: a section makes errors
// of half a unit of its largest numbers, which reach the output through 1 / A of that section and
// through the sections after it.
#include "dialect/dsp/remarks.h"
#include "lib/eval/evaluator.h"
#include "lib/passes.h"

#include <complex.h>
#include <float.h>
#include <math.h>

#define MAX_ERROR 0.001
// Rounding errors add up over the terms of a section or of a block. On classic designs, in either
// form, they come to about one times the bound; the rest is a margin for unfavourable signals.
#define ROUNDINGS 4
// A level inside the cascade must leave this much of the exponent's range to the signal.
#define HEADROOM 1e18

enum { GRID = 256, REFINEMENTS = 40, MAX_COEFFICIENTS = 400 };

typedef struct {
  double complex b[MAX_COEFFICIENTS], a[MAX_COEFFICIENTS];
  size_t sections, width;
} Cascade;

static double complex polynomial_at(const double complex *c, size_t count, double frequency,
                                    bool rounds) {
  double complex delay = cexp(-I * frequency);
  double complex sum = 0;
  for (size_t k = count; k-- > 0;)
    sum = sum * delay + (rounds ? (float complex)c[k] : c[k]);
  return sum;
}

static double complex section_at(const Cascade *filter, size_t s, double frequency, bool rounds) {
  return polynomial_at(filter->b + s * filter->width, filter->width, frequency, rounds) /
         polynomial_at(filter->a + s * filter->width, filter->width, frequency, rounds);
}

static double denominator_at(const Cascade *filter, size_t s, double frequency) {
  return cabs(polynomial_at(filter->a + s * filter->width, filter->width, frequency, false));
}

// Where |A| is least within `reach` of a frequency.
static double resonance_near(const Cascade *filter, size_t s, double frequency, double reach) {
  for (int i = 0; i < REFINEMENTS; i++) {
    reach *= 2.0 / 3;
    bool is_lower = denominator_at(filter, s, frequency - reach / 2) <
                    denominator_at(filter, s, frequency + reach / 2);
    frequency += is_lower ? -reach / 2 : reach / 2;
  }
  return frequency;
}

// A grid round the circle, and the resonances, which may be far narrower than it. An stb_ds array.
static double *critical_frequencies(const Cascade *filter) {
  double *frequencies = NULL;
  double step = 2 * M_PI / GRID;
  for (int i = 0; i < GRID; i++) {
    double frequency = i * step;
    arrput(frequencies, frequency);
    for (size_t s = 0; s < filter->sections; s++) {
      double here = denominator_at(filter, s, frequency);
      if (here < denominator_at(filter, s, frequency - step) &&
          here <= denominator_at(filter, s, frequency + step))
        arrput(frequencies, resonance_near(filter, s, frequency + step / 2, step));
    }
  }
  return frequencies;
}

// The greatest gain from the input to that of each section, and last to the output.
static void measure_levels(const Cascade *filter, const double *frequencies, double *levels) {
  for (ptrdiff_t i = 0; i < arrlen(frequencies); i++) {
    double gain = levels[0] = 1;
    for (size_t s = 0; s < filter->sections; s++) {
      gain *= cabs(section_at(filter, s, frequencies[i], false));
      levels[s + 1] = gain <= levels[s + 1] ? levels[s + 1] : gain; // keeps a NaN
    }
  }
}

static double error_at_frequency(const Cascade *filter, const double *levels, double frequency) {
  double complex exact = 1;
  double complex rounded = 1;
  double noise = 0;
  for (size_t s = filter->sections; s-- > 0;) {
    double largest = levels[s + 1];
    for (size_t k = 0; k < filter->width; k++)
      largest = fmax(largest, fmax(cabs(filter->b[s * filter->width + k]) * levels[s],
                                   cabs(filter->a[s * filter->width + k]) * levels[s + 1]));
    noise += FLT_EPSILON / 2 * largest * cabs(exact) / denominator_at(filter, s, frequency);
    exact *= section_at(filter, s, frequency, false);
    rounded *= section_at(filter, s, frequency, true);
  }
  return cabs(rounded - exact) + ROUNDINGS * noise;
}

// As a fraction of the peak. It is infinite if a level is out of the range of f32.
static double single_precision_error(const Cascade *filter) {
  double *frequencies = critical_frequencies(filter);
  double levels[MAX_COEFFICIENTS + 1] = {0};
  measure_levels(filter, frequencies, levels);
  double error = 0;
  for (ptrdiff_t i = 0; i < arrlen(frequencies); i++)
    error = fmax(error, error_at_frequency(filter, levels, frequencies[i]));
  arrfree(frequencies);
  double peak = 1;
  for (size_t s = 0; s < filter->sections; s++) {
    peak = levels[s + 1];
    if (!(peak > 1 / HEADROOM && peak < HEADROOM))
      return INFINITY;
  }
  return error / peak;
}

static bool read_constant(MlirValue rows, double complex *coefficients, Cascade *filter) {
  MlirAttribute dense = evaluate_array(rows);
  if (!dense.ptr || mlirElementsAttrGetNumElements(dense) > MAX_COEFFICIENTS ||
      mlirElementsAttrGetNumElements(dense) == 0)
    return false;
  Shape shape = shape_of_type(mlirAttributeGetType(dense));
  filter->sections = (size_t)shape.lengths[0];
  filter->width = (size_t)shape.lengths[1];
  for (int64_t i = 0; i < shape_size(&shape); i++)
    coefficients[i] = dense_element(dense, i).re + I * dense_element(dense, i).im;
  return true;
}

static bool must_stay_wide(MlirOperation op) {
  Cascade filter = {0};
  if (!read_constant(iir_of(op).b, filter.b, &filter) ||
      !read_constant(iir_of(op).a, filter.a, &filter)) {
    remark(op, WIDEN,
           "the recursion runs in f64, since its coefficients cannot be checked now; "
           "--disable=widen runs it in f32");
    return true;
  }
  double error = single_precision_error(&filter);
  if (error >= 1)
    remark(op, WIDEN, "the recursion runs in f64: f32 could lose all of its accuracy");
  else if (error > MAX_ERROR)
    remark(op, WIDEN, "the recursion runs in f64: f32 could be off by %.2g of the peak", error);
  return error > MAX_ERROR;
}

bool pass_widen(MlirOperation module) {
  Settings settings = settings_of(module);
  MlirOperation *ops = ops_within(module);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    if (op_kind(ops[i]) != OP_IIR || bits_of(element_of(iir_of(ops[i]).x)) == 64 ||
        iir_of(ops[i]).narrow)
      continue;
    if (!is_enabled(&settings, WIDEN) || (!settings.strict_fp && !must_stay_wide(ops[i])))
      record_narrow(ops[i]);
  }
  arrfree(ops);
  return true;
}
