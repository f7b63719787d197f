// How good automatic placement is, and what a second core gives a graph.
#include "tools/bench/sections/graphs.h"

#include "tools/bench/files.h"
#include "tools/bench/process.h"
#include "tools/bench/report.h"
#include "tools/bench/sections/sections.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GRAPHS = 30, QUICK_GRAPHS = 3, LEAST_ACTORS = 4, MOST_ACTORS = 8, TIMED_RUNS = 7 };
static const double TARGET_PERIOD_RATIO = 1.1;
static const double TARGET_SPEEDUP = 1.6;

static int random_below(unsigned short *generator, int count) {
  return (int)(nrand48(generator) % count);
}

// Each actor but the first reads one of the two before it. In every fourth graph the last one also
// feeds the first, through two initial tokens.
static const char *random_graph(Scope *scope, unsigned short seed) {
  static const char *const operations[] = {"fft", "deframe", "demap", "other"};
  unsigned short generator[] = {0, seed, 0};
  int count = LEAST_ACTORS + (seed % (MOST_ACTORS - LEAST_ACTORS + 1));
  const char *ports[MOST_ACTORS] = {"", "", "", "", "", "", "", ""};
  const char *actors = "", *channels = "", *times = "";
  for (int to = seed % 4 != 0; to < count; to++) {
    int from = to == 0 ? count - 1 : to - 1 - random_below(generator, to > 1 ? 2 : 1);
    int rate = 16 << random_below(generator, 7);
    ports[from] =
        scope_format(scope, "%s<port name='o%d' type='out' rate='%d'/>", ports[from], to, rate);
    ports[to] = scope_format(scope, "%s<port name='i' type='in' rate='%d'/>", ports[to], rate);
    channels = scope_format(scope,
                            "%s<channel name='c%d' srcActor='a%d' srcPort='o%d' dstActor='a%d' "
                            "dstPort='i' size='8' initialTokens='%d'/>",
                            channels, to, from, to, to, to == 0 ? 2 * rate : 0);
  }
  for (int i = 0; i < count; i++) {
    actors = scope_format(scope, "%s<actor name='a%d' type='%s'>%s</actor>", actors, i,
                          operations[random_below(generator, COUNT_OF(operations))], ports[i]);
    times = scope_format(scope,
                         "%s<actorProperties actor='a%d'><processor type='p' "
                         "default='true'><executionTime time='%d'/></processor></actorProperties>",
                         times, i, 500 + random_below(generator, 10000));
  }
  return scope_format(scope,
                      "<sdf3><applicationGraph><sdf>%s%s</sdf><sdfProperties>%s</sdfProperties></"
                      "applicationGraph></sdf3>",
                      actors, channels, times);
}

// The shell turns the report into messages, which are what is kept.
double reported_number(Scope *scope, const char *graph, const char *flags, const char *label) {
  Invocation run;
  if (!graph || !run_command(scope,
                             with_words(scope,
                                        WORDS("/bin/sh", "-c", "exec \"$0\" \"$@\" >&2",
                                              BENCH_COMPILER, "analyze", graph),
                                        flags),
                             &run))
    return NAN;
  const char *line = strstr(run.messages, label);
  return line ? strtod(line + strlen(label), NULL) : NAN;
}

static double modelled_period(Scope *scope, const char *graph, const char *flags) {
  return reported_number(scope, graph, flags, "modelled period: ");
}

static bool compare_placements(Scope *scope, Options options, const char *target) {
  int count = options.is_quick ? QUICK_GRAPHS : GRAPHS;
  double worst = 0, sum = 0;
  for (int seed = 0; seed < count; seed++) {
    const char *graph = make_file(scope, "graph.xml", random_graph(scope, (unsigned short)seed));
    double ratio = modelled_period(scope, graph, target) /
                   modelled_period(scope, graph, scope_format(scope, "%s --exhaustive", target));
    if (isnan(ratio))
      return fail("graph %d has no period with %s", seed, target);
    worst = fmax(worst, ratio);
    sum += ratio;
  }
  printf("%s, %d graphs of %d to %d actors: the period is at worst %.3fx that of exhaustive "
         "search, and %.3fx in the mean (target %gx): %s\n",
         target, count, LEAST_ACTORS, MOST_ACTORS, worst, sum / count, TARGET_PERIOD_RATIO,
         verdict(worst <= TARGET_PERIOD_RATIO));
  return true;
}

bool compare_cores(Scope *scope, Options options, const char *label, const char *path,
                   const char *flags, const char *arguments) {
  const char *directory = make_directory(scope);
  const char *executables[2];
  double least[] = {INFINITY, INFINITY};
  Invocation run;
  for (int i = 0; i < 2; i++) {
    executables[i] = directory ? scope_format(scope, "%s/on%d", directory, i + 1) : NULL;
    const char *const *build = WORDS(BENCH_COMPILER, "build", path, "-o", executables[i]);
    if (!directory ||
        !run_command(
            scope, with_words(scope, with_words(scope, build, flags), i ? "--cores=2" : ""), &run))
      return false;
  }
  for (int turn = 0; turn < 2 * (options.is_quick ? 1 : TIMED_RUNS); turn++) {
    if (!run_command(scope, with_words(scope, WORDS(executables[turn % 2]), arguments), &run))
      return false;
    least[turn % 2] = fmin(least[turn % 2], run.seconds);
  }
  printf("%s, whole runs: %.3f s on one core and %.3f s on two, %.2fx (target %gx): %s\n", label,
         least[0], least[1], least[0] / least[1], TARGET_SPEEDUP,
         verdict(least[0] / least[1] >= TARGET_SPEEDUP));
  return true;
}

bool bench_graphs(Options options) {
  Scope scope = {0};
  bool succeeded = true;
  if (is_picked(options, "placement")) {
    succeeded &= compare_placements(&scope, options, "--cores=3");
    succeeded &= compare_placements(&scope, options, "--platform=examples/graphs/magali.json");
  }
  if (is_picked(options, "cores"))
    succeeded &=
        compare_cores(&scope, options, "a balanced graph", "tools/bench/programs/balanced.dsp", "",
                      options.is_quick ? "--iterations 100" : "--iterations 10000");
  scope_close(&scope);
  return succeeded;
}
