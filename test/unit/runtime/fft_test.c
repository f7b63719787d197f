// Transforms and their cache of plans.
#include "lib/runtime/support.h"
#include "test/unit/runtime/fixture.h"

#include <fftw3.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_POINTS = 40, ROWS = 3, THREADS = 4 };

static void the_forward_transform_has_a_negative_exponent(void **state) {
  (void)state;
  double delayed_impulse[8] = {0, 0, 1, 0};
  double spectrum[8];
  assert_int_equal(dsp_fft_f64(DSP_FFT, 4, 1, delayed_impulse, spectrum), 0);
  assert_true(spectrum[3] == -1);
  assert_int_equal(dsp_fft_f64(DSP_IFFT, 4, 1, delayed_impulse, spectrum), 0);
  assert_true(spectrum[3] == 1);
}

static bool round_trips(int n, int misalignment) {
  float signal[(ROWS * MAX_POINTS) + 1];
  float spectrum[ROWS * (MAX_POINTS + 2)];
  float *rows = signal + misalignment;
  for (int i = 0; i < ROWS * n; i++)
    rows[i] = sinf((float)i);
  bool ok = dsp_fft_f32(DSP_RFFT, n, ROWS, rows, spectrum) == 0 &&
            dsp_fft_f32(DSP_IRFFT, n, ROWS, spectrum, rows) == 0;
  for (int i = 0; i < ROWS * n; i++)
    ok = ok && fabsf((rows[i] / (float)n) - sinf((float)i)) < 1e-5F;
  return ok;
}

// Needs many more plans than the cache holds.
static void *try_all_sizes(void *failures) {
  for (int n = 1; n <= MAX_POINTS; n++)
    *(int *)failures += !round_trips(n, 0) + !round_trips(n, 1);
  return NULL;
}

static void threads_share_the_cache(void **state) {
  (void)state;
  pthread_t threads[THREADS];
  int failures[THREADS] = {0};
  for (int i = 0; i < THREADS; i++)
    assert_int_equal(pthread_create(&threads[i], NULL, try_all_sizes, &failures[i]), 0);
  for (int i = 0; i < THREADS; i++) {
    pthread_join(threads[i], NULL);
    assert_int_equal(failures[i], 0);
  }
}

static size_t wisdom_size(void) {
  char *wisdom = fftw_export_wisdom_to_string();
  size_t size = strlen(wisdom);
  free(wisdom);
  return size;
}

// Planning a problem that FFTW has not seen would add to its wisdom.
static void one_row_poses_the_basic_problem(void **state) {
  (void)state;
  enum { N = 30 };
  _Alignas(64) double in[2 * N] = {0};
  _Alignas(64) double out[2 * N];
  fftw_destroy_plan(
      fftw_plan_dft_1d(N, (fftw_complex *)in, (fftw_complex *)out, FFTW_FORWARD, FFTW_MEASURE));
  fftw_destroy_plan(fftw_plan_dft_r2c_1d(N, in, (fftw_complex *)out, FFTW_MEASURE));
  fftw_destroy_plan(fftw_plan_dft_c2r_1d(N, (fftw_complex *)in, out, FFTW_MEASURE));
  size_t size = wisdom_size();
  assert_int_equal(dsp_fft_f64(DSP_FFT, N, 1, in, out), 0);
  assert_int_equal(dsp_fft_f64(DSP_RFFT, N, 1, in, out), 0);
  assert_int_equal(dsp_fft_f64(DSP_IRFFT, N, 1, in, out), 0);
  assert_int_equal(wisdom_size(), size);
}

static void impossible_sizes_fail(void **state) {
  (void)state;
  assert_int_equal(dsp_fft_f32(DSP_FFT, INT64_C(1) << 40, 1, NULL, NULL), 1);
  assert_int_equal(dsp_fft_f32(DSP_FFT, 8, INT64_MAX, NULL, NULL), 1);
  assert_int_equal(dsp_fft_f32(DSP_FFT, 8, 0, NULL, NULL), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_forward_transform_has_a_negative_exponent),
      cmocka_unit_test(threads_share_the_cache),
      cmocka_unit_test(one_row_poses_the_basic_problem),
      cmocka_unit_test(impossible_sizes_fail),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
