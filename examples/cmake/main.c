// Filters raw floats at 16 kHz from standard input to standard output: telephone [GAIN_DB]
#include "voice.h"

#include <stdio.h>
#include <stdlib.h>

enum { BLOCK = 256 };

int main(int argc, char **argv) {
  static voice_state state;
  voice_init(&state);
  int code = argc > 1 ? voice_set_gain_db(&state, strtod(argv[1], NULL)) : 0;

  float in[BLOCK];
  float *out = malloc(voice_max_output(BLOCK) * sizeof *out);
  if (!out)
    return EXIT_FAILURE;
  for (size_t count = BLOCK; code == 0 && count == BLOCK; code = voice_status(&state)) {
    count = fread(in, sizeof *in, BLOCK, stdin);
    fwrite(out, sizeof *out, voice_process(&state, in, count, out), stdout);
  }
  if (code == 0)
    fwrite(out, sizeof *out, voice_flush(&state, out), stdout);
  else
    fprintf(stderr, "%s\n", voice_error_message(code));
  free(out);
  return code == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
