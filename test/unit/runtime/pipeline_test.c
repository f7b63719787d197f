// The queues and workers between sections, on hand-written steps. It is built with ThreadSanitizer.
#include "lib/runtime/pipeline.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>

#include <cmocka.h>

enum { SECTIONS = 3, COUNT = 60000, FAREWELL = -7 };

// A section emits x + 1 for each x, `copies` times at once, and FAREWELL when its input ends.
typedef struct {
  int64_t copies;
  int64_t limit; // after so many items it returns, or fails if it has a code; 0 for never
  int32_t code;
} Behaviour;

typedef struct {
  Behaviour sections[SECTIONS];
  atomic_int *threads_seen; // if not NULL, the first two sections wait until both are running
} Script;

typedef struct {
  int64_t *items;
  int64_t count;
  int32_t code, failed_section;
  DspPause pause;
} Output;

// It follows the two components.
static int64_t *items_seen(DspFrame *frame) {
  return (int64_t *)(frame->components + 2);
}

static int32_t pause_for(DspFrame *frame, DspPause pause) {
  frame->pause = pause;
  return 0;
}

static bool emit(DspFrame *frame, int64_t item, int64_t copies) {
  frame->needed = copies;
  if (frame->written + copies > frame->room)
    return false;
  for (int64_t i = 0; i < copies; i++)
    ((int64_t *)frame->components[1])[frame->written++] = item;
  return true;
}

static int32_t step(const void *context, int32_t section, DspFrame *frame) {
  const Script *script = context;
  const Behaviour *behaviour = &script->sections[section];
  if (frame->resume++ == 0) {
    *items_seen(frame) = 0;
    if (script->threads_seen && section < 2)
      for (++*script->threads_seen; *script->threads_seen < 2;)
        sched_yield();
  }
  for (; frame->taken < frame->offered; frame->taken++) {
    if (!emit(frame, ((const int64_t *)frame->components[0])[frame->taken] + 1, behaviour->copies))
      return pause_for(frame, DSP_NEEDS_ROOM);
    if (++*items_seen(frame) == behaviour->limit)
      return behaviour->code ? behaviour->code : pause_for(frame, DSP_RETURNED);
  }
  if (!frame->has_ended)
    return pause_for(frame, DSP_NEEDS_INPUT);
  return pause_for(frame, emit(frame, FAREWELL, 1) ? DSP_DRAINED : DSP_NEEDS_ROOM);
}

// Feeds 0, 1, 2, ... in blocks of growing size, and gives room in small amounts.
static Output drive(DspPipeline *pipeline, const Script *script, int64_t count, DspFrame *frame) {
  int64_t *input = calloc((size_t)count + 1, sizeof *input);
  for (int64_t i = 0; i < count; i++)
    input[i] = i;
  Output output = {0};
  for (int64_t fed = 0; output.code == 0 && frame->pause < DSP_RETURNED;) {
    if (frame->pause == DSP_NEEDS_INPUT) {
      frame->components[0] = input + fed;
      frame->taken = 0;
      frame->offered = (3 * fed) + 1 < count - fed ? (3 * fed) + 1 : count - fed;
      frame->has_ended = fed == count;
      fed += frame->offered;
    }
    frame->room = frame->written + frame->needed + (COUNT / 8);
    output.items = reallocarray(output.items, (size_t)frame->room, sizeof *input);
    frame->components[1] = output.items;
    output.code = dsp_pipeline_step(pipeline, step, script, frame);
  }
  output.count = frame->written;
  output.pause = (DspPause)frame->pause;
  output.failed_section = dsp_pipeline_failed_section(pipeline);
  free(input);
  return output;
}

static Output run(Script script, int64_t count, int32_t threads) {
  static const int64_t sizes[] = {sizeof(int64_t), sizeof(int64_t)};
  const DspSection section = {NULL, sizes, 1, 1, sizeof(DspFrame) + (3 * sizeof(int64_t))};
  const DspSection sections[SECTIONS] = {section, section, section};
  void *frames = aligned_alloc(DSP_FRAME_ALIGNMENT, dsp_frames_size(sections, SECTIONS));
  DspPipeline *pipeline = dsp_pipeline_create(sections, SECTIONS, threads, frames);
  DspFrame *frame = calloc(1, (size_t)section.frame_size);
  Output output = drive(pipeline, &script, count, frame);
  free(frame);
  dsp_pipeline_destroy(pipeline);
  free(frames);
  return output;
}

// The output starts with `copies` of each of 3, 4, 5, ..., and has `farewells` more items.
static Output expect_ramp(Output output, int64_t count, int64_t copies, int64_t farewells) {
  assert_int_equal(output.count, (count * copies) + farewells);
  for (int64_t i = 0; i < count * copies; i++)
    assert_int_equal(output.items[i], (i / copies) + SECTIONS);
  for (int64_t i = 0; i < farewells; i++)
    assert_int_equal(output.items[output.count - 1 - i], FAREWELL + i);
  free(output.items);
  return output;
}

static void the_end_of_input_drains_from_left_to_right(void **state) {
  (void)state;
  Script script = {.sections = {{.copies = 1}, {.copies = 1}, {.copies = 1}}};
  for (int32_t threads = 1; threads <= SECTIONS; threads++)
    assert_int_equal(expect_ramp(run(script, COUNT, threads), COUNT, 1, 3).pause, DSP_DRAINED);
  expect_ramp(run(script, 0, SECTIONS), 0, 1, 3);
}

static void sections_run_at_the_same_time(void **state) {
  (void)state;
  atomic_int threads_seen = 0;
  Script script = {{{.copies = 1}, {.copies = 1}, {.copies = 1}}, &threads_seen};
  expect_ramp(run(script, 1, 2), 1, 1, 3);
}

static void a_block_grows_to_hold_one_emit(void **state) {
  (void)state;
  Script script = {.sections = {{.copies = COUNT, .limit = 3}, {.copies = 1}, {.copies = 1}}};
  expect_ramp(run(script, COUNT, SECTIONS), 3, COUNT, 0);
}

static void a_computer_ends_the_whole_without_finishing_the_rest(void **state) {
  (void)state;
  for (int computer = 0; computer < SECTIONS; computer++) {
    Script script = {.sections = {{.copies = 1}, {.copies = 1}, {.copies = 1}}};
    script.sections[computer].limit = COUNT / 2;
    Output output = expect_ramp(run(script, COUNT, SECTIONS), COUNT / 2, 1, 0);
    assert_int_equal(output.pause, DSP_RETURNED);
  }
}

static void an_error_from_running_ahead_is_ignored(void **state) {
  (void)state;
  Script script = {.sections = {{1, COUNT / 2, -1}, {1, COUNT / 2, 0}, {.copies = 1}}};
  assert_int_equal(expect_ramp(run(script, COUNT, SECTIONS), COUNT / 2, 1, 0).code, 0);
}

static void the_earliest_error_in_stream_order_wins(void **state) {
  (void)state;
  for (int32_t first = 0; first < SECTIONS; first++) {
    Script script = {.sections = {{1, COUNT / 2, -1}, {1, COUNT / 2, -2}, {1, COUNT / 2, -3}}};
    script.sections[first].limit--;
    Output output = expect_ramp(run(script, COUNT, SECTIONS), (COUNT / 2) - 1, 1, 0);
    assert_int_equal(output.code, -(first + 1));
    assert_int_equal(output.failed_section, first);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_end_of_input_drains_from_left_to_right),
      cmocka_unit_test(sections_run_at_the_same_time),
      cmocka_unit_test(a_block_grows_to_hold_one_emit),
      cmocka_unit_test(a_computer_ends_the_whole_without_finishing_the_rest),
      cmocka_unit_test(an_error_from_running_ahead_is_ignored),
      cmocka_unit_test(the_earliest_error_in_stream_order_wins),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
