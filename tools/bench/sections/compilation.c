// Whether the time to compile stays in proportion to the length of a program.
#include "tools/bench/process.h"
#include "tools/bench/report.h"
#include "tools/bench/sections/sections.h"

#include <stdio.h>

#define PROGRAM_FILE BENCH_SCRATCH "/lines.dsp"
#define OBJECT_FILE BENCH_SCRATCH "/lines.o"
#define HEADER_FILE BENCH_SCRATCH "/lines.h"

enum { SHORT_LINES = 500, GROWTH = 10, QUICK_DIVISOR = 10, PIECES = 5 };
static const double TARGET_RATIO = 15;

// The second and the fourth piece are written once for each turn. In them $i counts the turns from
// 1, $p is one less, $r counts down, and $c is a coefficient. Elsewhere $i is the number of turns.
typedef struct {
  const char *label;
  const char *pieces[PIECES];
} Shape;

#define SCALARS "def main(x: f32, y: f32) {\nlet a0 = x;\n"
#define SIGNAL "def main(x: f32[]) {\nlet a0 = x;\n"
#define STREAM "stream main(): f32 -> f32 {\nvar s = f32(0);\nrepeat {\n"
#define STAGE                                                                                      \
  "stream s$i(): f32 -> f32 {\nvar s = f32(0);\nrepeat {\ns = s * $c + take;\nemit s;\n}\n}\n"
#define RESULT "return a$i;\n}\n"

static const Shape SHAPES[] = {
    {"scalars", {SCALARS, "let a$i = a$p * y + $c;\n", RESULT}},
    {"live-scalars",
     {SCALARS, "let a$i = a$p * y + $c;\n", "var s = x;\n", "s = s * y + a$r;\n",
      "return s;\n}\n"}},
    {"fixed-arrays",
     {"def main(x: f32[256]) {\nlet a0 = x;\n", "let a$i = a$p * $c + x;\n", RESULT}},
    {"open-arrays", {SIGNAL, "let a$i = a$p * $c + x;\n", RESULT}},
    {"live-arrays",
     {SIGNAL, "let m$i = mean(a$p);\nlet a$i = a$p - m$i * $c;\n", "var s = x;\n",
      "s = s * 0.5 + a$r;\n", "return s;\n}\n"}},
    {"elements",
     {SIGNAL "var y = x;\n", "y[$i % 61] = y[$p % 59] * 0.5 + x[$i];\n", "return y;\n}\n"}},
    {"filters",
     {SIGNAL,
      "let g$i = $c;\nlet h$i = [0.5, g$i, 0.125];\nlet f$i = fir(a$p, h$i);\n"
      "let m$i = abs(f$i);\nlet a$i = m$i * g$i;\n",
      RESULT}},
    {"functions",
     {"", "def f$i(x, g) {\nlet y = x * g + $c;\nreturn y - mean(y);\n}\n", SIGNAL,
      "let a$i = f$i(a$p, $c);\n", RESULT}},
    {"branches",
     {SCALARS "var s = x;\n", "if s > $c {\ns = s * y - 1;\n} else {\ns = sqrt(abs(s)) + $c;\n}\n",
      "return s;\n}\n"}},
    {"loops",
     {SIGNAL "var s = f32(0);\n",
      "for i in 0..len(x) {\nif x[i] > s {\ns = s * 0.5 + x[i] * $c;\n}\n}\n", "return s;\n}\n"}},
    {"variables",
     {"def main(x: f32[]) {\nvar v0 = f32(0);\n", "var v$i = f32($c);\n",
      "for i in 0..len(x) {\nv0 += x[i];\n", "v$i = v$i * 0.5 + v$p;\n", "}\nreturn v$i;\n}\n"}},
    {"stream-body",
     {STREAM "let a0 = take;\n", "let a$i = a$p * $c + s;\n",
      "s = a$i * 0.001;\nemit a$i;\n}\n}\n"}},
    {"stream-takes", {STREAM, "s = s * $c + take;\nemit s;\n", "}\n}\n"}},
    {"stream-pipeline", {"", STAGE, "stream main(): f32 -> f32 {\n", "s$i() >>>\n", "s1();\n}\n"}},
};

static bool is_repeated(int piece) {
  return piece % 2 == 1;
}

static int lines_per_turn(const Shape *shape) {
  int count = 0;
  for (int piece = 0; piece < PIECES && shape->pieces[piece]; piece++)
    for (const char *c = shape->pieces[piece]; is_repeated(piece) && *c; c++)
      count += *c == '\n';
  return count > 0 ? count : 1;
}

static void write_piece(FILE *file, const char *text, int turn, int turns) {
  for (; *text; text++) {
    if (*text != '$')
      fputc(*text, file);
    else if (*++text == 'c')
      fprintf(file, "0.%d", 10 + turn % 89);
    else
      fprintf(file, "%d", *text == 'r' ? turns + 1 - turn : turn - (*text == 'p'));
  }
}

static bool write_program(const Shape *shape, int lines) {
  FILE *file = fopen(PROGRAM_FILE, "w");
  if (!file)
    return fail("cannot write %s", PROGRAM_FILE);
  int turns = lines / lines_per_turn(shape);
  for (int piece = 0; piece < PIECES && shape->pieces[piece]; piece++)
    for (int turn = is_repeated(piece) ? 1 : turns; turn <= turns; turn++)
      write_piece(file, shape->pieces[piece], turn, turns);
  return fclose(file) == 0 || fail("cannot write all of %s", PROGRAM_FILE);
}

static bool compile(Scope *scope, const Shape *shape, const char *level, int lines,
                    Invocation *invocation) {
  const char *program = PROGRAM_FILE;
  const char *object = OBJECT_FILE;
  return write_program(shape, lines) &&
         run_command(scope, WORDS(BENCH_COMPILER, "build", program, level, "-o", object),
                     invocation);
}

static bool measure(Scope *scope, const Shape *shape, const char *level, Options options) {
  const char *label = scope_format(scope, "%s%s", shape->label, level);
  if (!is_picked(options, label))
    return true;
  int lines = options.is_quick ? SHORT_LINES / QUICK_DIVISOR : SHORT_LINES;
  Invocation small;
  Invocation large;
  if (!compile(scope, shape, level, lines, &small) ||
      !compile(scope, shape, level, GROWTH * lines, &large))
    return false;
  double ratio = large.cpu_seconds / small.cpu_seconds;
  printf("%-20s %d lines %6.2f s, %d lines %6.2f s and %4.0f MB: %4.1fx (target %gx): %s\n", label,
         lines, small.cpu_seconds, GROWTH * lines, large.cpu_seconds, 1e-6 * large.peak_bytes,
         ratio, TARGET_RATIO, verdict(ratio <= TARGET_RATIO));
  return true;
}

bool bench_compilation(Options options) {
  puts("Processor time of dsp-opt build, to an object.");
  Scope scope = {0};
  bool succeeded = true;
  for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
    succeeded &= measure(&scope, &SHAPES[i], "-O0", options);
    succeeded &= measure(&scope, &SHAPES[i], "-O2", options);
  }
  remove(PROGRAM_FILE);
  remove(OBJECT_FILE);
  remove(HEADER_FILE);
  scope_close(&scope);
  return succeeded;
}
