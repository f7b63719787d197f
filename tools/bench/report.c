// Results go to standard output, and failures to standard error.
#include "tools/bench/report.h"

#include <stdarg.h>
#include <stdio.h>

void print_cpu(void) {
  char name[128] = "unknown";
  FILE *info = fopen("/proc/cpuinfo", "r");
  if (info) {
    char line[256];
    while (fgets(line, sizeof line, info))
      if (sscanf(line, "model name : %127[^\n]", name) == 1)
        break;
    fclose(info);
  }
  printf("CPU: %s. One thread and f32, unless stated.\n", name);
}

const char *verdict(bool is_met) {
  return is_met ? "met" : "MISSED";
}

bool fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("dsp-bench: error: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  return false;
}
