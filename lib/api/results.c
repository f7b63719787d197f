// Results that own their memory. They stay where the program has written them.
#include "lib/api/calls.h"

#include "lib/runtime/heap.h"

#include <stdlib.h>

Results *new_results(const DspProgram *program) {
  int32_t count = program->signature.result_count;
  Results *results = calloc(1, sizeof *results + ((size_t)count * sizeof(DspArray)));
  if (!results) {
    DspSubject subject = subject_of_program(program);
    DSP_REPORT_ERROR(&subject, "out of memory");
    return NULL;
  }
  results->shown = (DspoptResults){results->arrays, count};
  for (int32_t i = 0; i < count; i++)
    results->arrays[i] = program->signature.results[i].value;
  return results;
}

DspoptResults *finish_results(Results *results, bool is_complete) {
  if (!is_complete) {
    dspopt_free_results(&results->shown);
    return NULL;
  }
  for (int i = 0; i < results->shown.count; i++)
    dsp_heap_keep(&results->call, results->arrays[i].data);
  dsp_heap_trim(&results->call);
  return &results->shown;
}

void dspopt_free_results(DspoptResults *results) {
  if (results)
    dsp_heap_release(&((Results *)results)->call);
  free(results);
}
