// Calls a program of any kind on whole arrays.
#include "lib/api/calls.h"

#include "lib/runtime/check.h"
#include "lib/runtime/graph_call.h"

#include <stdlib.h>

static bool run_entry(const DspProgram *program, const DspArray *values, Results *results) {
  DspSubject subject = subject_of_program(program);
  if (program->graph)
    return dsp_call_graph(&subject, (DspBackEnd){0}, program, &results->call, values,
                          results->arrays);
  int32_t code = program->entry(&results->call, values, results->arrays);
  return code == 0 || dsp_report_check(&subject, program, code, &results->call);
}

static DspoptResults *run(const DspProgram *program, const DspArray *values) {
  if (program->section_count > 0)
    return run_whole_stream(program, values);
  Results *results = new_results(program);
  return results ? finish_results(results, run_entry(program, values, results)) : NULL;
}

DspoptResults *dspopt_call(const DspProgram *program, const DspoptArgument *arguments, int count) {
  if (!program)
    return NULL;
  DspSubject subject = subject_of_program(program);
  DspArray *values = calloc((size_t)program->signature.parameter_count + 1, sizeof *values);
  bool is_bound = values ? bind_arguments(program, ALL_PARAMETERS, arguments, count, values)
                         : DSP_NO_MEMORY(&subject);
  DspoptResults *results = is_bound ? run(program, values) : NULL;
  free(values);
  return results;
}
