// Reading raw, .npy and audio files, and their channels and rates.
#include "test/unit/runtime/fixture.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static void write_npy(const char *type, const char *order, const char *shape, const void *data,
                      size_t size) {
  enum { PREFIX = 12 };
  char bytes[256] = "\x93NUMPY\x02";
  int length = sprintf(bytes + PREFIX, "{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n",
                       type, order, shape);
  bytes[PREFIX - 4] = (char)length;
  memcpy(bytes + PREFIX + length, data, size);
  write_file("a.npy", bytes, PREFIX + (size_t)length + size);
}

static void raw_integers_scale_only_into_floats(void **state) {
  (void)state;
  write_file("a.CS16", "\x00\x40\x00\xc0", 4);
  expect(VECTOR(DSP_CF32), "x=a.CS16", 0, "0.5-0.5j\n");
  expect(VECTOR(DSP_F32), "x=a.CS16", 1, "a.CS16 (parameter 'x'): complex");
  write_file("a.cu8", "\xff\x00", 2);
  expect(SCALAR(DSP_CF64), "x=a.cu8", 0, "1-1j\n");
  write_file("a.i16", "\x00\x40\x00\x80", 4);
  expect(VECTOR(DSP_F64), "x=a.i16", 0, "0.5 -1\n");
  expect(MATRIX(DSP_I32, 2), "x=a.i16", 0, "16384 -32768\n");
  expect(VECTOR(DSP_U16), "x=a.i16", 1, "-32768 cannot");
}

static void npy_is_converted_by_value(void **state) {
  (void)state;
  write_npy(">i2", "False", "2,", "\x01\x00\xff\xfe", 4);
  expect(VECTOR(DSP_F32), "x=a.npy", 0, "256 -2\n");
  write_npy("<f2", "False", "2,", "\x00\x3e\x00\xfc", 4);
  expect(VECTOR(DSP_F32), "x=a.npy", 0, "1.5 -inf\n");
  write_npy("|u1", "True", "2, 3", "\1\4\2\5\3\6", 6);
  expect(MATRIX(DSP_I64, 3), "x=a.npy", 0, "1 2 3\n4 5 6\n");
  expect(VECTOR(DSP_I64), "x=a.npy", 0, "1 2 3\n4 5 6\n");
  expect(VECTOR(DSP_I64), "x=a.npy:1", 0, "2 5\n");
}

static void bad_files_name_their_fault(void **state) {
  (void)state;
  expect(VECTOR(DSP_F32), "x=a.wav", 1, "a.wav (parameter 'x'): cannot open: No such file");
  mkdir("folder.f32", S_IRWXU);
  expect(VECTOR(DSP_F32), "x=folder.f32", 1, "Is a directory");
  write_file("a.f32", "12345", 5);
  expect(VECTOR(DSP_F32), "x=a.f32", 1, "partial element");
  write_file("a.wav", "12345", 5);
  expect(VECTOR(DSP_F32), "x=a.wav", 1, "cannot read as audio");
  write_npy("<f4", "True", "1000000000000, 2", "1234", 4);
  expect(VECTOR(DSP_F32), "x=a.npy", 1, "truncated");
  write_npy("<U1", "False", "1,", "1234", 4);
  expect(VECTOR(DSP_F32), "x=a.npy", 1, "'<U1', not plain numbers");
}

static void channels_run_one_by_one(void **state) {
  (void)state;
  expect(MATRIX(DSP_I16, 2), "x=[[1,2],[3,-4]] -o two.wav --rate 8000", 0, "");
  expect(MATRIX(DSP_I16, 3), "x=[[1,2,3]] -o three.wav --rate 8000", 0, "");
  Echo echo = echo_of(VECTOR(DSP_I16));
  echo_add(&echo, "y", VECTOR(DSP_I16));
  expect_echo(&echo, "x=two.wav y=three.wav:2", 0, "1 2\n3 -4\n3 3\n");
  expect_echo(&echo, "x=two.wav y=three.wav", 1, "channels differ");
  expect(VECTOR(DSP_I16), "x=two.wav:2", 1, "no channel '2'");
  expect(MATRIX(DSP_I16, DSP_DYNAMIC), "x=two.wav:1", 0, "2\n-4\n");
}

static void fs_comes_from_the_first_source_that_has_one(void **state) {
  (void)state;
  expect(VECTOR(DSP_F32), "x=[0.5] -o a.wav --rate 8000", 0, "");
  Echo echo = echo_of(VECTOR(DSP_F32));
  echo_add(&echo, "fs", SCALAR(DSP_I32));
  expect_echo(&echo, "x=a.wav fs=5", 0, "0.5\n5\n");
  expect_echo(&echo, "x=a.wav", 0, "0.5\n8000\n");
  expect_echo(&echo, "x=[1]", 2, "'fs'");
  int32_t fallback = 100;
  echo.parameters[1].value.data = &fallback;
  expect_echo(&echo, "x=a.wav", 0, "0.5\n8000\n");
  expect_echo(&echo, "x=[1]", 0, "1\n100\n");
  expect(VECTOR(DSP_F32), "x=[1] -o b.wav --rate 9000", 0, "");
  expect_echo(&echo, "x=a.wav fs=b.wav", 1, "sample rates differ");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(raw_integers_scale_only_into_floats),
      SCRATCH_TEST(npy_is_converted_by_value),
      SCRATCH_TEST(bad_files_name_their_fault),
      SCRATCH_TEST(channels_run_one_by_one),
      SCRATCH_TEST(fs_comes_from_the_first_source_that_has_one),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
