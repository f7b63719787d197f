// The slots that generated code reserves.
#include "lib/runtime/heap.h"
#include "lib/runtime/support.h"
#include "test/unit/runtime/fixture.h"

static void slots_are_aligned_and_reused_until_kept(void **state) {
  (void)state;
  DspCall call = {0};
  assert_non_null(dsp_reserve(&call, 0, 0, 8));
  char *data = dsp_reserve(&call, 40, 100, 4);
  assert_int_equal((uintptr_t)data % 64, 0);
  assert_ptr_equal(dsp_reserve(&call, 40, 50, 4), data);
  dsp_heap_keep(&call, data + 8);
  assert_ptr_not_equal(dsp_reserve(&call, 40, 50, 4), data);
  dsp_heap_release(&call);
}

static void absurd_sizes_are_refused(void **state) {
  (void)state;
  DspCall call = {0};
  assert_null(dsp_reserve(&call, 0, -1, 8));
  assert_null(dsp_reserve(&call, 0, INT64_MAX, 8));
  assert_null(dsp_reserve(&call, 0, INT64_C(1) << 45, 1));
  dsp_heap_release(&call);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(slots_are_aligned_and_reused_until_kept),
      cmocka_unit_test(absurd_sizes_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
