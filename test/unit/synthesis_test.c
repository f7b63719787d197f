// The validator of synthesised code: it must accept what the search finds, and nothing corrupted.
#include "lib/synthesis/packer.h"
#include "test/unit/unit.h"

enum { X, H, Y, X_LENGTH = 6, H_LENGTH = 3, Y_LENGTH = X_LENGTH + H_LENGTH - 1 };

typedef struct {
  Kernel kernel;
  Code code;
} Solved;

static void add_port(Kernel *kernel, int size) {
  arrput(kernel->ports, ((KernelPort){.shape = {1, {size}}, .size = size, .row = size}));
}

// y = convolve(x, h) / sqrt(h[0]), whose ends have fewer terms than its middle.
static void specify(Kernel *kernel) {
  add_port(kernel, X_LENGTH);
  add_port(kernel, H_LENGTH);
  add_port(kernel, Y_LENGTH);
  int root = kernel_apply(kernel, OP_SQRT, kernel_read(kernel, H, 0), NONE);
  for (int i = 0; i < Y_LENGTH; i++) {
    int sum = kernel_constant(kernel, 0);
    for (int k = 0; k < H_LENGTH; k++) {
      if (i - k < 0 || i - k >= X_LENGTH)
        continue;
      int sample = kernel_read(kernel, X, i - k);
      int product = kernel_apply(kernel, OP_MULF, sample, kernel_read(kernel, H, k));
      sum = kernel_apply(kernel, OP_ADDF, sum, product);
    }
    arrput(kernel->ports[Y].exprs, kernel_apply(kernel, OP_DIVF, sum, root));
  }
}

static int solve(void **state) {
  Solved *solved = *state = test_calloc(1, sizeof *solved);
  solved->kernel.real = DSP_F32;
  specify(&solved->kernel);
  Families families = find_families(&solved->kernel);
  solved->code.target = (Target){.vector_bytes = 32, .vector_registers = 16, .has_fma = true};
  search_packings(&families, &solved->code, &(int64_t){INT32_MAX});
  families_free(&families);
  return 0;
}

static int forget(void **state) {
  Solved *solved = *state;
  code_free(&solved->code);
  kernel_free(&solved->kernel);
  test_free(solved);
  return 0;
}

static Step *last_step(Code *code, StepKind kind) {
  ptrdiff_t i = arrlen(code->steps) - 1;
  while (i > 0 && code->steps[i].kind != kind)
    i--;
  assert_int_equal(code->steps[i].kind, kind);
  return &code->steps[i];
}

static void assert_caught(Code *code, int *field, int wrong) {
  int right = *field;
  *field = wrong;
  assert_false(is_valid_code(code));
  *field = right;
  assert_true(is_valid_code(code));
}

// A pick may go to a lane that is never used, but each shuffle has some that are not.
static void a_corrupted_shuffle_is_caught(void **state) {
  Code *code = &((Solved *)*state)->code;
  assert_true(is_valid_code(code));
  int shuffles = 0;
  for (Step *step = code->steps; step < code->steps + arrlen(code->steps); step++) {
    if (step->kind != STEP_SHUFFLE)
      continue;
    int caught = 0;
    for (int lane = 0; lane < step->lanes; lane++) {
      step->at[lane] ^= 1;
      caught += !is_valid_code(code);
      step->at[lane] ^= 1;
    }
    assert_true(caught > 0);
    shuffles++;
  }
  assert_true(shuffles > 0);
}

static void a_wrong_sign_function_or_place_is_caught(void **state) {
  Code *code = &((Solved *)*state)->code;
  assert_caught(code, &last_step(code, STEP_ACCUMULATE)->at[0], 1);
  assert_caught(code, &last_step(code, STEP_OPAQUE)->at[0], OP_COPYSIGN);
  assert_caught(code, &last_step(code, STEP_STORE)->place, Y_LENGTH - 1);
  assert_caught(code, &last_step(code, STEP_LOAD)->place, X_LENGTH);
}

// Over the reals x + 0 * h is x, but not if h is infinite.
static void padding_by_a_zero_factor_is_caught(void **state) {
  (void)state;
  Kernel kernel = {.real = DSP_F32};
  add_port(&kernel, 1);
  add_port(&kernel, 1);
  add_port(&kernel, 1);
  arrput(kernel.ports[Y].exprs, kernel_read(&kernel, X, 0));
  Code code = {.kernel = &kernel};
  Step load = step_of(STEP_LOAD, 1, NONE, NONE);
  int x = code_add(&code, load);
  load.port = H;
  int h = code_add(&code, load);
  Step padded = step_of(STEP_ACCUMULATE, 1, code_add(&code, step_of(STEP_ZERO, 1, NONE, NONE)), h);
  padded.operands[2] = x;
  int sum = code_add(&code, padded);
  Step store = step_of(STEP_STORE, 1, x, NONE);
  store.port = Y;
  code_add(&code, store);
  assert_caught(&code, &last_step(&code, STEP_STORE)->operands[0], sum);
  code_free(&code);
  kernel_free(&kernel);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_corrupted_shuffle_is_caught),
      cmocka_unit_test(a_wrong_sign_function_or_place_is_caught),
      cmocka_unit_test(padding_by_a_zero_factor_is_caught),
  };
  return cmocka_run_group_tests(tests, solve, forget);
}
