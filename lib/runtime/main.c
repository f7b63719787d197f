// The entry point of a built executable. A program with a `main` of its own never pulls this file
// out of the archive.
#include "lib/runtime/job.h"

extern const DspProgram dsp_program;

int main(int argc, char **argv) {
  return dsp_job_main(&dsp_program, argc, argv);
}
