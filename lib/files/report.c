// Formats the runtime's errors and warnings.
#include "lib/files/report.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void dsp_erase_progress(void) {
  if (isatty(STDERR_FILENO))
    fputs(DSP_ERASE_LINE, stderr);
}

void dsp_send_message(const DspSubject *subject, const DspMessage *message) {
  if (subject->listener) {
    subject->listener(subject->context, message);
    return;
  }
  flockfile(stderr);
  dsp_erase_progress();
  fprintf(stderr, "%s: %s: %s\n%s", message->position ? message->position : subject->tool,
          message->severity, message->text, message->excerpt);
  funlockfile(stderr);
}

static void name_subject(FILE *out, const DspSubject *subject) {
  if (subject->path && subject->parameter)
    fprintf(out, "%s (parameter '%s'): ", subject->path, subject->parameter);
  else if (subject->path)
    fprintf(out, "%s: ", subject->path);
  else if (subject->parameter)
    fprintf(out, "parameter '%s': ", subject->parameter);
}

void dsp_report(const DspSubject *subject, const char *severity, const char *format, ...) {
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  if (out) {
    name_subject(out, subject);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(out, format, arguments);
    va_end(arguments);
    fclose(out);
  }
  dsp_send_message(subject, &(DspMessage){severity, NULL, text ? text : "out of memory", ""});
  free(text);
}
