// The line is drawn with the cursor left at its start, so that a message can take its place.
#include "lib/runtime/meter.h"

#include "lib/files/report.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { NANOSECONDS = 1000000000, REDRAW_NANOSECONDS = NANOSECONDS / 4, LINE_SIZE = 160 };

struct DspMeter {
  const char *tool;
  double expected;
  _Atomic int64_t input, output;
  struct timespec start;
  bool has_drawn;
  sem_t stop;
  pthread_t thread;
};

static double seconds_since(struct timespec start) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)(now.tv_sec - start.tv_sec) +
         ((double)(now.tv_nsec - start.tv_nsec) / NANOSECONDS);
}

// Such as "48.0 k".
static void put_quantity(FILE *line, double value) {
  const char *prefix = " kMGT";
  for (; value >= 1000 && prefix[1]; prefix++)
    value /= 1000;
  if (*prefix == ' ')
    fprintf(line, "%.0f ", value);
  else
    fprintf(line, "%.1f %c ", value, *prefix);
}

// A program without input is measured by its output.
static void describe(FILE *line, const DspMeter *meter, bool is_complete) {
  double input = (double)meter->input;
  double samples = input > 0 ? input : (double)meter->output;
  double expected = meter->expected;
  double seconds = seconds_since(meter->start);
  fprintf(line, "%s: ", meter->tool);
  if (expected > 0)
    fprintf(line, "%d%% read, ",
            is_complete || input > expected ? 100 : (int)(100 * input / expected));
  put_quantity(line, samples);
  fprintf(line, "samples in %.1f s, ", seconds);
  put_quantity(line, samples / seconds);
  fputs("samples/s", line);
  if (!is_complete && input > 0 && input < expected)
    fprintf(line, ", %.0f s left", seconds * (expected - input) / input);
  else if (!is_complete && expected > 0 && input > 0)
    fputs(meter->output > 0 ? ", writing" : ", computing", line);
}

// A line that wrapped could not be drawn over.
static int line_width(void) {
  struct winsize window;
  bool is_known = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
  return is_known ? window.ws_col - 1 : LINE_SIZE;
}

static void draw(DspMeter *meter, bool is_complete) {
  pid_t foreground = tcgetpgrp(STDERR_FILENO);
  char text[LINE_SIZE] = "";
  FILE *line = foreground <= 0 || foreground == getpgrp() ? fmemopen(text, sizeof text, "w") : NULL;
  if (!line)
    return;
  describe(line, meter, is_complete);
  fclose(line);
  fprintf(stderr, "%.*s" DSP_ERASE_LINE "%c", line_width(), text, is_complete ? '\n' : '\r');
  meter->has_drawn = true;
}

static void *keep_drawing(void *context) {
  DspMeter *meter = context;
  for (;;) {
    struct timespec next;
    clock_gettime(CLOCK_MONOTONIC, &next);
    next.tv_nsec += REDRAW_NANOSECONDS;
    next.tv_sec += next.tv_nsec / NANOSECONDS;
    next.tv_nsec %= NANOSECONDS;
    if (sem_clockwait(&meter->stop, CLOCK_MONOTONIC, &next) == 0)
      return NULL;
    draw(meter, false);
  }
}

DspMeter *dsp_meter_start(const char *tool, double expected) {
  DspMeter *meter = isatty(STDERR_FILENO) ? calloc(1, sizeof *meter) : NULL;
  if (!meter)
    return NULL;
  meter->tool = tool;
  meter->expected = expected;
  clock_gettime(CLOCK_MONOTONIC, &meter->start);
  sem_init(&meter->stop, 0, 0);
  if (pthread_create(&meter->thread, NULL, keep_drawing, meter) == 0)
    return meter;
  free(meter);
  return NULL;
}

_Atomic int64_t *dsp_meter_input(DspMeter *meter) {
  return meter ? &meter->input : NULL;
}

_Atomic int64_t *dsp_meter_output(DspMeter *meter) {
  return meter ? &meter->output : NULL;
}

void dsp_meter_stop(DspMeter *meter, bool is_complete) {
  if (!meter)
    return;
  sem_post(&meter->stop);
  pthread_join(meter->thread, NULL);
  if (meter->has_drawn && is_complete)
    draw(meter, true);
  else if (meter->has_drawn)
    dsp_erase_progress();
  sem_destroy(&meter->stop);
  free(meter);
}
