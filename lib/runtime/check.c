#include "lib/runtime/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// NULL if there is no memory.
static char *fill_in(const char *message, const double *details) {
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  if (!out)
    return NULL;
  const char *hole = strstr(message, "{}");
  for (int i = 0; hole && i < DSP_MAX_DETAILS; i++) {
    fprintf(out, "%.*s%.15g", (int)(hole - message), message, details[i]);
    message = hole + strlen("{}");
    hole = strstr(message, "{}");
  }
  fputs(message, out);
  fclose(out);
  return text;
}

bool dsp_report_check(const DspSubject *subject, const DspProgram *program, int32_t code,
                      const DspCall *call) {
  // What the program printed belongs before the message.
  fflush(stdout);
  if (code > 0 || code < -program->check_count)
    return DSP_FAILURE(subject, "the program failed with code %d", code);
  const DspCheck *check = &program->checks[-(code + 1)];
  char *text = fill_in(check->message, call->details);
  dsp_send_message(subject, &(DspMessage){"error", check->position, text ? text : check->message,
                                          check->excerpt});
  free(text);
  return false;
}
