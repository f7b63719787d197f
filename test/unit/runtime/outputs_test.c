// Writing results: round trips, sample rates, and what a failed run leaves behind.
#include "test/unit/runtime/fixture.h"

#include "lib/files/writer.h"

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
  const int32_t powers[] = {0, -1, 0};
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

// Writes a ramp in pieces, to a WAV whose header can count only so many bytes.
static void write_ramp(const char *path, int64_t most_bytes, int64_t declared_length) {
  enum { PIECE = 30001, PIECES = 5 };
  DspFormat format = *dsp_format_of(path);
  format.most_bytes = most_bytes;
  static float samples[PIECE];
  DspSignal signal = {VECTOR(DSP_F32), (void *[]){samples}, 1, .rate = 8000};
  signal.channel.shape[0] = declared_length;
  DspWriter *writer = dsp_writer_open(&signal, format, &(DspSubject){.tool = "test", .path = path});
  signal.channel.shape[0] = PIECE;
  for (int piece = 0; piece < PIECES; piece++) {
    for (int i = 0; i < PIECE; i++)
      samples[i] = (float)((piece * PIECE) + i);
    assert_true(dsp_writer_append(writer, &signal));
  }
  assert_true(dsp_writer_finish(writer) && dsp_writer_commit(writer));
  dsp_writer_close(writer);
}

static void a_wav_that_outgrows_its_header_becomes_rf64(void **state) {
  (void)state;
  enum { LENGTH = 150005, MOST_BYTES = 400000 };
  const int64_t declared_lengths[] = {LENGTH, DSP_DYNAMIC};
  for (int i = 0; i < 2; i++) {
    write_ramp("a.wav", MOST_BYTES, declared_lengths[i]);
    static float samples[LENGTH + 1];
    SF_INFO info = {0};
    SNDFILE *sound = sf_open("a.wav", SFM_READ, &info);
    assert_int_equal(info.format, SF_FORMAT_RF64 | SF_FORMAT_FLOAT);
    assert_int_equal(sf_read_float(sound, samples, LENGTH + 1), LENGTH);
    for (int k = 0; k < LENGTH; k++)
      assert_true(samples[k] == (float)k);
    sf_close(sound);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(a_wav_that_outgrows_its_header_becomes_rf64),
      SCRATCH_TEST(short_signals_survive_every_format),
      SCRATCH_TEST(only_integer_formats_saturate),
      SCRATCH_TEST(audio_rates_follow_resampling),
      SCRATCH_TEST(a_failed_run_changes_nothing),
      SCRATCH_TEST(a_size_limit_fails_cleanly),
      SCRATCH_TEST(links_and_permissions_stay),
      SCRATCH_TEST(a_full_standard_output_is_an_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
