// What the library promises to the process that it lives in: threads, silence, and no leaks.
#include "test/unit/api_client.h"

#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// What a client does with a program whose `gain` it has fixed. Returns whether that went as it
// should, since cmocka's assertions belong to the main thread.
typedef bool Use(Client *client, float gain);

static bool call_whole(Client *client, float gain) {
  const DspProgram *program = dspopt_jit(client->compiler);
  bool agrees = GIVES(dspopt_call(program, ARGUMENTS({.value = FLOATS(1, 2)})), gain, 2 * gain);
  dspopt_unload(program);
  return agrees;
}

static bool call_in_blocks(Client *client, float gain) {
  const DspProgram *program = dspopt_jit_stream(client->compiler);
  DspoptStream *stream = dspopt_stream_open(program, NULL, 0);
  bool agrees = GIVES(dspopt_stream_process(stream, ARGUMENTS({.value = FLOATS(1)})), gain) &&
                GIVES_NOTHING(dspopt_stream_flush(stream));
  dspopt_stream_close(stream);
  dspopt_unload(program);
  return agrees;
}

static bool fail_a_check(Client *client, float gain) {
  return !call_whole(client, gain) && strstr(client->text, "out of range");
}

static bool fail_to_compile(Client *client, float gain) {
  (void)gain;
  return !dspopt_jit(client->compiler) && client->count > 0;
}

static bool emit(Client *client, DspoptStage stage, const char *expected) {
  char *text = dspopt_emit_string(client->compiler, stage);
  bool agrees = text && strstr(text, expected);
  dspopt_free_string(text);
  return agrees;
}

static bool emit_assembly(Client *client, float gain) {
  (void)gain;
  return emit(client, DSPOPT_ASM, "dsp_entry");
}

static bool emit_graph(Client *client, float gain) {
  (void)gain;
  return emit(client, DSPOPT_DOT, "digraph");
}

typedef struct {
  const char *name, *level;
  Use *use;
  const char *text;
} Task;

#define SCALE "stream scale(k: f32): f32 -> f32 { repeat { emit k * take; } }"

static const Task tasks[] = {
    {"a.dsp", "2", call_whole,
     "def main(x: f32[2], gain: f32) { return reverse(reverse(x)) * gain; }"},
    {"a.dsp", "0", call_whole,
     "def main(x: f32[], gain: f32) { return real(ifft(fft(x))) * gain; }"},
    {"a.dsp", "0", call_in_blocks, "def main(x: f32[], gain: f32) { return x * gain; }"},
    {"a.dsp", "0", call_in_blocks,
     SCALE "stream main(gain: f32): f32 -> f32 { scale(gain) |>>>| scale(1); }"},
    {"a.dsp", "0", call_whole,
     "def scale(x: f32, k: f32) { return k * x; }"
     "graph main(gain: f32): f32 -> f32 { in >>> scale(k = gain) >>> out; }"},
    {"a.dsp", "1", fail_a_check, "def main(x: f32[], gain: f32) { return x[5] * gain; }"},
    {"a.dsp", "0", emit_assembly, "def main(x: f32, gain: f32) { return x * gain; }"},
    {"a.dsp", "2", fail_to_compile, "def main(gain: f32) { require(gain < 0, \"no\"); }"},
    {"a.dsp", "2", fail_to_compile, "def main(gain: f32) { return unknown(gain); }"},
    {"a.dsp", "2", fail_to_compile, "def main(gain: f32) { return (; }"},
    {"a.mlir", "2", fail_to_compile, "func.func @main() { unknown }"},
    {"a.xml", "2", emit_graph,
     "<sdf3 type='sdf'><applicationGraph><sdf name='g'><actor "
     "name='a'/></sdf></applicationGraph></sdf3>"},
    {"a.xml", "2", fail_to_compile, "<sdf3>"},
};

enum { TASK_COUNT = sizeof tasks / sizeof tasks[0] };

// Some of the tasks are meant to fail here already.
static void begin(Client *client, const Task *task, float gain) {
  *client = (Client){.compiler = dspopt_create(record, client)};
  dspopt_set_option(client->compiler, "O", task->level);
  dspopt_set_option(client->compiler, "explain", NULL);
  dspopt_load_text(client->compiler, task->name, task->text, strlen(task->text));
  dspopt_fix_number(client->compiler, "gain", gain);
}

// Each has a compiler and a gain of its own.
static bool carry_out(int first, int count) {
  bool ok = true;
  for (int i = first; i < first + count; i++) {
    const Task *task = &tasks[i % TASK_COUNT];
    Client client;
    begin(&client, task, (float)(i + 1));
    ok &= task->use(&client, (float)(i + 1));
    dspopt_destroy(client.compiler);
  }
  return ok;
}

typedef struct {
  int index;
  const DspProgram *program;
  bool ok;
} Worker;

static void run_two(void *(*work)(void *), const DspProgram *program) {
  Worker workers[] = {{0, program, false}, {1, program, false}};
  pthread_t threads[2];
  for (int i = 0; i < 2; i++)
    assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
  for (int i = 0; i < 2; i++)
    assert_int_equal(pthread_join(threads[i], NULL), 0);
  assert_true(workers[0].ok && workers[1].ok);
}

static void *compile_all(void *argument) {
  Worker *worker = argument;
  worker->ok = carry_out(worker->index * TASK_COUNT, 2 * TASK_COUNT);
  return NULL;
}

static void two_threads_use_two_compilers(void **state) {
  (void)state;
  run_two(compile_all, NULL);
}

static void *call_often(void *argument) {
  Worker *worker = argument;
  worker->ok = true;
  for (int i = 0; i < 2000; i++) {
    float x = (float)((2 * i) + worker->index);
    worker->ok &= GIVES(dspopt_call(worker->program, ARGUMENTS({.value = FLOATS(x, 1)})), 3 * x, 3);
  }
  return NULL;
}

static void two_threads_call_one_program(void **state) {
  (void)state;
  Client client;
  begin(&client, &tasks[1], 3);
  run_two(call_often, dspopt_jit(client.compiler));
  dspopt_destroy(client.compiler);
}

// These errors are first found by libxml2 and by the dynamic linker.
static bool provoke_libraries(void) {
  static const Task faults[] = {
      {"a.xml", "0", emit_graph, "<?xml version='1.0' encoding='EUC-JP'?><sdf3 a='\xff\xff'/>"},
      {"a.dsp", "0", call_whole,
       "extern def absent(x: f32) -> f32; def main(x: f32) { return absent(x); }"},
  };
  bool ok = true;
  for (size_t i = 0; i < sizeof faults / sizeof faults[0]; i++) {
    Client client;
    begin(&client, &faults[i], 1);
    int count = client.count;
    ok &= !faults[i].use(&client, 1) && client.count > count;
    dspopt_destroy(client.compiler);
  }
  return ok;
}

static bool redirect(int out, int err) {
  fflush(NULL);
  return out >= 0 && err >= 0 && dup2(out, STDOUT_FILENO) >= 0 && dup2(err, STDERR_FILENO) >= 0;
}

static void nothing_is_printed(void **state) {
  (void)state;
  int capture = memfd_create("printed", 0), out = dup(STDOUT_FILENO), err = dup(STDERR_FILENO);
  bool ok = redirect(capture, capture) && carry_out(0, TASK_COUNT) && provoke_libraries();
  assert_true(redirect(out, err));
  char printed[256] = "";
  assert_true(capture >= 0 && pread(capture, printed, sizeof printed - 1, 0) >= 0);
  assert_string_equal(printed, "");
  assert_true(ok);
}

// A sanitizer brings its own malloc.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
__attribute__((weak)) size_t __sanitizer_get_current_allocated_bytes(void);

// The heap, and the pages of code, which the JIT maps for itself.
static size_t bytes_in_use(void) {
  FILE *maps = fopen("/proc/self/maps", "r");
  if (!maps)
    abort();
  size_t bytes = 0;
  for (char line[4096], *end = NULL; fgets(line, sizeof line, maps);) {
    size_t first = strtoull(line, &end, 16);
    if (strstr(line, " r-xp "))
      bytes += strtoull(end + 1, NULL, 16) - first;
  }
  fclose(maps);
  return bytes + (__sanitizer_get_current_allocated_bytes
                      ? __sanitizer_get_current_allocated_bytes()
                      : mallinfo2().uordblks + mallinfo2().hblkhd);
}

// Compilations of every kind, or else uses of one compiler.
typedef struct {
  int first, count;
  const Task *task;
  Client *client;
} Series;

static void *run_series(void *argument) {
  const Series *series = argument;
  bool ok = series->task || carry_out(series->first, series->count);
  for (int i = 0; series->task && i < series->count; i++)
    ok &= series->task->use(series->client, 3);
  return ok ? argument : NULL;
}

// malloc counts a thread's cache of free blocks as in use, until that thread ends.
static size_t bytes_after(Series series) {
  pthread_t thread;
  void *outcome = NULL;
  assert_int_equal(pthread_create(&thread, NULL, run_series, &series), 0);
  assert_int_equal(pthread_join(thread, &outcome), 0);
  assert_non_null(outcome);
  return bytes_in_use();
}

// malloc may round a block up. A leak of its smallest in each of the 1,000 would be 32,000 bytes.
enum { ROUNDING_BYTES = 2048 };

// The first few are for what LLVM and FFTW set up once.
static void a_thousand_compilers_leave_nothing_behind(void **state) {
  (void)state;
  size_t before = bytes_after((Series){.count = 2 * TASK_COUNT});
  size_t after = bytes_after((Series){.first = 2 * TASK_COUNT, .count = 1000});
  assert_in_range(after, 0, before + ROUNDING_BYTES);
}

static void one_compiler_does_not_grow_with_use(void **state) {
  (void)state;
  for (const Task *task = tasks; task < tasks + TASK_COUNT; task++) {
    Client client;
    begin(&client, task, 3);
    size_t before = bytes_after((Series){.count = 2, .task = task, .client = &client});
    size_t after = bytes_after((Series){.count = 30, .task = task, .client = &client});
    assert_in_range(after, 0, before + ROUNDING_BYTES);
    dspopt_destroy(client.compiler);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      // First, so that the threads also race to initialise the process.
      cmocka_unit_test(two_threads_use_two_compilers),
      cmocka_unit_test(two_threads_call_one_program),
      cmocka_unit_test(nothing_is_printed),
      cmocka_unit_test(a_thousand_compilers_leave_nothing_behind),
      cmocka_unit_test(one_compiler_does_not_grow_with_use),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
