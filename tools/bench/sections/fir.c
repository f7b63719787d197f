// Short f32 FIR filters against VOLK, liquid-dsp and the processor's peak.
#include "tools/bench/compiled.h"
#include "tools/bench/peers/peers.h"
#include "tools/bench/report.h"
#include "tools/bench/sections/sections.h"

#include <stdio.h>

// Input and output fit in the second-level cache, so the kernels are measured and not the memory.
enum { SAMPLES = 32768, TAPS_SEED = 3 };
static const size_t TAP_COUNTS[] = {15, 31, 101};
static const double TARGET_OVER_VOLK = 3;

static const char *taps_argument(Scope *scope, Taps taps) {
  const char *list = "";
  for (size_t k = 0; k < taps.count; k++)
    list = scope_format(scope, "%s%s%.9g", list, k == 0 ? "" : ",", taps.values[k]);
  return scope_format(scope, "h=[%s]", list);
}

static double megasamples_per_second(const Contender *contender) {
  return 1e-6 * SAMPLES / contender->seconds;
}

static bool measure_filter(Scope *scope, size_t tap_count, double peak_flops) {
  // Random taps have no symmetry to exploit, so every contender does all the multiplications.
  Taps taps = {make_noise(scope, tap_count, TAPS_SEED), tap_count};
  const Compiled *compiled = compile(scope, &FIR, taps_argument(scope, taps));
  if (!compiled)
    return false;

  enum { VOLK, LIQUID, OURS };
  Input input = make_input(scope, SAMPLES);
  Contender contenders[] = {
      [VOLK] = volk_fir(scope, input, taps),
      [LIQUID] = liquid_fir(scope, input, taps),
      [OURS] = compiled_contender(scope, compiled, "dsp-opt", input),
  };
  if (!race(contenders, COUNT_OF(contenders), FIR.agreement))
    return false;

  double ours = megasamples_per_second(&contenders[OURS]);
  double volk = megasamples_per_second(&contenders[VOLK]);
  double liquid = megasamples_per_second(&contenders[LIQUID]);
  double flops = 2.0 * (double)tap_count * SAMPLES / contenders[OURS].seconds;
  printf("%4zu %9.1f %9.1f %11.1f %9.1fx %11.1fx %11.0f%%  %s\n", tap_count, ours, volk, liquid,
         ours / volk, ours / liquid, 100 * flops / peak_flops,
         verdict(ours >= TARGET_OVER_VOLK * volk));
  return true;
}

bool bench_fir(void) {
  Scope scope = {0};
  Contender peak = fma_peak(&scope);
  bool succeeded = race(&peak, 1, (Agreement){relative_error, 0});
  double peak_flops = fma_peak_operations() / peak.seconds;
  printf("Million f32 samples per second, in blocks of %d. Measured FMA peak: %.1f GFLOP/s.\n\n",
         SAMPLES, 1e-9 * peak_flops);
  printf("taps   dsp-opt      VOLK  liquid-dsp  over VOLK  over liquid  of FMA peak  %gx VOLK\n",
         TARGET_OVER_VOLK);
  for (size_t i = 0; i < COUNT_OF(TAP_COUNTS); i++)
    succeeded &= measure_filter(&scope, TAP_COUNTS[i], peak_flops);
  scope_close(&scope);
  return succeeded;
}
