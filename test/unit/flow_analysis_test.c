// Parametric graphs, built directly. The cases of safety and liveness are those of Poplavko's SPDF
// analyser.
#include "lib/flow/product.h"
#include "lib/flow/report.h"
#include "test/unit/unit.h"

#include <stdlib.h>

enum { A, B, C, D, ROOM = 16 };

typedef struct {
  Arena arena;
  FlowActor actors[ROOM];
  FlowChannel channels[ROOM];
  FlowParameter parameters[ROOM];
  FlowGraph graph;
} Sketch;

// Such as "3p", where the parameters are p and q.
static DspProduct product(const char *text) {
  char *letter = NULL;
  int64_t factor = strtol(text, &letter, 10);
  DspProduct result = DSP_PRODUCT_OF(letter == text ? 1 : factor);
  for (; *letter; letter++)
    result.powers[*letter - 'p']++;
  return result;
}

static FlowSequence sequence(Sketch *sketch, const char *text) {
  DspProduct scale = product(text);
  DspRun run = {1, scale.factor};
  scale.factor = 1;
  return (FlowSequence){.cycle = {arena_copy(&sketch->arena, &run, sizeof run), 1}, .scale = scale};
}

static void begin(Sketch *sketch, int actor_count) {
  static const char *const names[] = {"A", "B", "C", "D"};
  *sketch = (Sketch){.graph = {.actors = sketch->actors,
                               .channels = sketch->channels,
                               .parameters = sketch->parameters,
                               .actor_count = actor_count}};
  for (int a = 0; a < actor_count; a++)
    sketch->actors[a] = (FlowActor){.name = names[a], .time = sequence(sketch, "1")};
}

static void join(Sketch *sketch, int from, const char *given, const char *taken, int to,
                 int64_t tokens) {
  sketch->channels[sketch->graph.channel_count++] =
      (FlowChannel){.name = "c",
                    .from = {from, "out", sequence(sketch, given)},
                    .to = {to, "in", sequence(sketch, taken)},
                    .tokens = tokens};
}

// Adds p, and then q.
static void set(Sketch *sketch, int modifier, const char *period, int64_t most) {
  int p = sketch->graph.parameter_count++;
  sketch->parameters[p] = (FlowParameter){.name = p ? "q" : "p",
                                          .modifier = modifier,
                                          .period = product(period),
                                          .least = 1,
                                          .most = most};
}

static FlowVerdict verdict(Sketch *sketch) {
  FlowVerdict result = analyze_graph(&sketch->arena, &sketch->graph, false).verdict;
  arena_free(&sketch->arena);
  return result;
}

static Sketch *join_of_two(Sketch *sketch, const char *p_period, int q_modifier,
                           const char *q_period) {
  begin(sketch, 4);
  join(sketch, A, "2p", "1", B, 0);
  join(sketch, B, "q", "p", C, 0);
  join(sketch, D, "3q", "1", C, 0);
  set(sketch, A, p_period, 4);
  set(sketch, q_modifier, q_period, 3);
  return sketch;
}

static void test_safety(void **state) {
  (void)state;
  Sketch sketch;
  assert_int_equal(verdict(join_of_two(&sketch, "1", B, "3p")), FLOW_UNSAFE);
  assert_int_equal(verdict(join_of_two(&sketch, "1", B, "6p")), FLOW_UNSAFE);
  assert_int_equal(verdict(join_of_two(&sketch, "1", D, "1")), FLOW_SOUND);
  assert_int_equal(verdict(join_of_two(&sketch, "3", B, "3p")), FLOW_SOUND);
  assert_int_equal(verdict(join_of_two(&sketch, "3", C, "1")), FLOW_UNSAFE); // q is in C's count
}

// Plays an actor's beats through an iteration. A parameter's nth value is values[parameter][n].
// Notes the firing at which each value is read, and returns the number of firings.
static int play(const FlowSchedule *schedule, const int64_t values[2][3], int read_at[2][3]) {
  int64_t now[DSP_MAX_PARAMETERS] = {0}, left[ROOM] = {0};
  int reads[2] = {0};
  for (int firing = 0;; firing++) {
    bool is_due[ROOM] = {0};
    for (int i = schedule->beat_count - 1; i >= 0; i--) {
      int unit = schedule->beats[i].unit;
      assert_true(unit == DSP_NONE || unit > i);
      is_due[i] = firing == 0 || ((unit == DSP_NONE || is_due[unit]) && --left[i] == 0);
    }
    if (is_due[0] && firing > 0)
      return firing;
    for (int i = 0; i < schedule->beat_count; i++) {
      int p = schedule->beats[i].parameter;
      if (is_due[i] && p >= 0) {
        assert_in_range(reads[p], 0, 2);
        read_at[p][reads[p]] = firing;
        now[p] = values[p][reads[p]++];
      }
    }
    for (int i = 0; i < schedule->beat_count; i++)
      left[i] = is_due[i] ? dsp_product_at(&schedule->beats[i].period, now) : left[i];
  }
}

static void test_counts_that_do_not_nest(void **state) {
  (void)state;
  Sketch sketch;
  FlowAnalysis analysis =
      analyze_graph(&sketch.arena, &join_of_two(&sketch, "1", D, "1")->graph, false);
  const char *const counts[] = {"3", "6p", "6q", "2"};
  for (int a = A; a <= D; a++)
    assert_string_equal(product_text(&sketch.arena, &sketch.graph, &analysis.repetitions[a]),
                        counts[a]);
  // B fires p times in each sixth of the iteration, and C q times.
  const int64_t values[2][3] = {{4, 1, 3}, {2, 3}};
  int read_at[2][3] = {0};
  assert_int_equal(play(&analysis.schedules[B], values, read_at), 16);
  assert_memory_equal(read_at, ((int[2][3]){{0, 8, 10}, {0, 9}}), sizeof read_at);
  assert_int_equal(play(&analysis.schedules[C], values, read_at), 15);
  assert_memory_equal(read_at, ((int[2][3]){{0, 4, 9}, {0, 6}}), sizeof read_at);
  arena_free(&sketch.arena);
}

static void test_schedule_of_the_paper(void **state) {
  (void)state;
  Sketch sketch;
  begin(&sketch, 3);
  join(&sketch, A, "2p", "1", B, 0);
  join(&sketch, B, "q", "p", C, 0);
  set(&sketch, A, "1", 4);
  set(&sketch, B, "p", 3);
  FlowAnalysis analysis = analyze_graph(&sketch.arena, &sketch.graph, false);
  const char *const schedules[] = {"A; push p", "pop p; (B^p; push q)^2", "pop p; (pop q; C^q)^2"};
  for (int a = A; a <= C; a++)
    assert_string_equal(schedule_text(&sketch.arena, &sketch.graph, &analysis, a), schedules[a]);
  // The last firing of a period settles q for C, so all p firings' tokens must fit before that.
  assert_true(analysis.bounds[1] >= 12);
  arena_free(&sketch.arena);
}

static Sketch *chain(Sketch *sketch, int q_modifier, const char *q_period) {
  begin(sketch, 4);
  join(sketch, A, "p", "1", B, 0);
  join(sketch, B, "q", "1", C, 0);
  join(sketch, C, "1", "1", D, 0);
  set(sketch, A, "1", 4);
  set(sketch, q_modifier, q_period, 3);
  return sketch;
}

static void test_liveness_of_parameters(void **state) {
  (void)state;
  Sketch sketch;
  assert_int_equal(verdict(chain(&sketch, B, "1")), FLOW_SOUND);
  assert_int_not_equal(verdict(chain(&sketch, C, "q")), FLOW_SOUND);
  begin(&sketch, 2); // A needs the value that B can only set after A has fired
  join(&sketch, A, "1", "1", B, 0);
  set(&sketch, B, "1", 4);
  sketch.actors[A].reads = 1;
  assert_int_equal(verdict(&sketch), FLOW_DEADLOCKED);
}

// B and C form a cycle that needs p + 3 - gcd(p, 3) tokens.
static Sketch *feedback(Sketch *sketch, int64_t most, int64_t tokens) {
  begin(sketch, 3);
  join(sketch, A, "3", "1", B, 0);
  join(sketch, B, "p", "3", C, 0);
  join(sketch, C, "3", "p", B, tokens);
  set(sketch, A, "1", most);
  return sketch;
}

static void test_liveness_of_feedback(void **state) {
  (void)state;
  Sketch sketch;
  assert_int_equal(verdict(feedback(&sketch, 6, 7)), FLOW_SOUND);
  assert_int_equal(verdict(feedback(&sketch, 6, 6)), FLOW_DEADLOCKED); // at 5, though not at 6
  assert_int_equal(verdict(feedback(&sketch, 1000000, 3000000)), FLOW_SOUND);
}

static void test_inconsistent_for_some_values(void **state) {
  (void)state;
  Sketch sketch;
  begin(&sketch, 2);
  join(&sketch, A, "p", "1", B, 0);
  join(&sketch, A, "4", "1", B, 0);
  set(&sketch, A, "1", 4);
  assert_int_equal(verdict(&sketch), FLOW_INCONSISTENT);
}

static void test_period_at_each_value(void **state) {
  (void)state;
  Sketch sketch;
  begin(&sketch, 2);
  join(&sketch, A, "2p", "1", B, 0);
  join(&sketch, B, "1", "1", B, 1);
  set(&sketch, A, "1", 4);
  FlowReport report = make_report(&sketch.arena, &sketch.graph);
  assert_int_equal(report.case_count, 4);
  for (int i = 0; i < report.case_count; i++)
    assert_true(report.cases[i].period.upper.above == (Wide)2 * (i + 1));
  arena_free(&sketch.arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_safety),
      cmocka_unit_test(test_counts_that_do_not_nest),
      cmocka_unit_test(test_schedule_of_the_paper),
      cmocka_unit_test(test_liveness_of_parameters),
      cmocka_unit_test(test_liveness_of_feedback),
      cmocka_unit_test(test_inconsistent_for_some_values),
      cmocka_unit_test(test_period_at_each_value),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
