// Formats the runtime's errors and warnings.
#include "lib/files/report.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

void dsp_erase_progress(void) {
  if (isatty(STDERR_FILENO))
    fputs(DSP_ERASE_LINE, stderr);
}

void dsp_report(const DspSubject *subject, const char *severity, const char *format, ...) {
  flockfile(stderr);
  dsp_erase_progress();
  fprintf(stderr, "%s: %s: ", subject->tool, severity);
  if (subject->path && subject->parameter)
    fprintf(stderr, "%s (parameter '%s'): ", subject->path, subject->parameter);
  else if (subject->path)
    fprintf(stderr, "%s: ", subject->path);
  else if (subject->parameter)
    fprintf(stderr, "parameter '%s': ", subject->parameter);

  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  funlockfile(stderr);
}
