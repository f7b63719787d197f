// Writing results: round trips, sample rates, and what a failed run leaves behind.
#include "test/unit/runtime/fixture.h"

#include <sndfile.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static SF_INFO audio_info(const char *path) {
  SF_INFO info = {0};
  assert_int_equal(sf_close(sf_open(path, SFM_READ, &info)), 0);
  return info;
}

static void expect_round_trip(DspElement element, const char *list, const char *ending,
                              const char *text) {
  char arguments[128];
  snprintf(arguments, sizeof arguments, "x=%s -o a.%s --rate 8000", list, ending);
  expect(VECTOR(element), arguments, 0, "");
  snprintf(arguments, sizeof arguments, "x=a.%s", ending);
  expect(VECTOR(element), arguments, 0, text);
}

static void short_signals_survive_every_format(void **state) {
  (void)state;
  const char *endings[] = {"wav", "FLAC", "aiff", "npy", "f32", "f64", "i16", "i32", "u8"};
  for (size_t i = 0; i < sizeof endings / sizeof endings[0]; i++) {
    expect_round_trip(DSP_F32, "[]", endings[i], "\n");
    expect_round_trip(DSP_F32, "[-0.25]", endings[i], "-0.25\n");
    expect_round_trip(DSP_I16, "[100]", endings[i], "100\n");
  }
  expect_round_trip(DSP_F32, "[]", "ogg", "\n");
  expect_round_trip(DSP_F32, "[0]", "ogg", "0\n");
  expect_round_trip(DSP_I8, "[100]", "flac", "100\n");
  expect_round_trip(DSP_U8, "[0,255]", "wav", "0 255\n");
  expect_round_trip(DSP_CF32, "[0.5-1j]", "cs8", "0.5-1j\n");
}

static void only_integer_formats_saturate(void **state) {
  (void)state;
  expect_round_trip(DSP_F32, "[2]", "wav", "2\n");
  expect(VECTOR(DSP_F32), "x=[2,-2,1] -o a.flac --rate 8000", 0, "");
  expect_message("warning: a.flac: clipped 2 ");
  expect(VECTOR(DSP_I32), "x=a.flac", 0, "8388607 -8388608 8388607\n");
}

static void audio_rates_follow_resampling(void **state) {
  (void)state;
  expect(VECTOR(DSP_F32), "x=[0] -o a.wav", 2, "--rate");
  expect(VECTOR(DSP_F32), "x=[0] -o a.wav --rate 8000", 0, "");
  Echo echo = echo_of(VECTOR(DSP_F32));
  echo_add(&echo, "k", SCALAR(DSP_I64));
  const int32_t powers[] = {0, -1};
  echo.results[0].rate_scale = 3;
  echo.results[0].rate_powers = powers;
  expect_echo(&echo, "x=a.wav k=2 -o a.wav -o /dev/null", 0, "");
  assert_int_equal(audio_info("a.wav").samplerate, 12000);
  assert_int_equal(audio_info("a.wav").format, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
}

static void a_failed_run_changes_nothing(void **state) {
  (void)state;
  expect(VECTOR(DSP_I32), "x=[1] -o a.npy", 0, "");
  Echo echo = echo_of(VECTOR(DSP_I32));
  echo_add(&echo, "y", VECTOR(DSP_I32));
  expect_echo(&echo, "x=[2] y=[300] -o a.npy -o b.u8", 1, "b.u8: the value 300");
  expect_echo(&echo, "x=[2] y=[3] -o a.npy -o nowhere/b.u8", 1, "No such file");
  expect(VECTOR(DSP_I32), "x=a.npy", 0, "1\n");
  assert_int_equal(count_files(), 1);
}

static void a_size_limit_fails_cleanly(void **state) {
  (void)state;
  struct rlimit former;
  getrlimit(RLIMIT_FSIZE, &former);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){.rlim_cur = 1000, .rlim_max = former.rlim_max});
  expect(VECTOR(DSP_F32), "x=[0] -o a.ogg --rate 8000", 1, "File too large");
  setrlimit(RLIMIT_FSIZE, &former);
  assert_int_equal(count_files(), 0);
}

static void links_and_permissions_stay(void **state) {
  (void)state;
  write_file("a.u8", "", 0);
  assert_int_equal(chmod("a.u8", S_IRWXU) || symlink("a.u8", "link.u8"), 0);
  expect(VECTOR(DSP_U8), "x=[1,2] -o link.u8", 0, "");
  struct stat status;
  assert_int_equal(stat("a.u8", &status), 0);
  assert_int_equal(status.st_size, 2);
  assert_int_equal(status.st_mode & ACCESSPERMS, S_IRWXU);
}

static void a_full_standard_output_is_an_error(void **state) {
  (void)state;
  assert_int_equal(symlink("/dev/full", "../stdout"), 0);
  expect(SCALAR(DSP_F32), "x=1", 1, "cannot write to standard output");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(short_signals_survive_every_format), SCRATCH_TEST(only_integer_formats_saturate),
      SCRATCH_TEST(audio_rates_follow_resampling),      SCRATCH_TEST(a_failed_run_changes_nothing),
      SCRATCH_TEST(a_size_limit_fails_cleanly),         SCRATCH_TEST(links_and_permissions_stay),
      SCRATCH_TEST(a_full_standard_output_is_an_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
