// Compiles for one job. A function whose inputs are long is tried as a stream, and whatever that
// attempt reports is held back until it has succeeded.
#include "lib/api/compiler.h"

#include "dialect/dsp/remarks.h"
#include "dialect/support/containers.h"
#include "lib/runtime/job.h"

// What is not a signal, such as a filter's taps, becomes a constant for this one compilation.
static const DspProgram *jit_stream(DspoptCompiler *compiler, const DspJob *job) {
  const DspSignature *signature = dspopt_signature(compiler);
  size_t fixed_count = arrlenu(compiler->fixed);
  bool ok = true;
  for (int32_t i = 0; ok && i < signature->parameter_count; i++) {
    const DspArray *value = dsp_job_value(job, i);
    if (value && value->rank > 0 && !dsp_job_is_signal(job, i))
      ok = dspopt_fix(compiler, signature->parameters[i].name, value);
  }
  const DspProgram *program = ok ? dspopt_jit_stream(compiler) : NULL;
  arrsetlen(compiler->fixed, fixed_count);
  return program;
}

static void explain_whole_arrays(DspoptCompiler *compiler, const char *reason) {
  remark_missed(entry_function(compiler), STREAMING, "the inputs are read whole: %s", reason);
}

static void explain_failure(DspoptCompiler *compiler, const DspoptDiagnostic *diagnostics) {
  for (ptrdiff_t i = 0; i < arrlen(diagnostics); i++) {
    const DspoptDiagnostic *error = &diagnostics[i];
    if (error->severity == DSPOPT_ERROR) {
      explain_whole_arrays(
          compiler, arena_format(&compiler->arena, "at line %d, %s", error->line, error->message));
      return;
    }
  }
}

static const DspProgram *try_stream(DspoptCompiler *compiler, const DspJob *job) {
  HeldDiagnostics held = {0};
  compiler->held = &held;
  const DspProgram *program = jit_stream(compiler, job);
  compiler->held = NULL;
  if (program) {
    for (ptrdiff_t i = 0; compiler->handler && i < arrlen(held.all); i++)
      compiler->handler(compiler->user, &held.all[i]);
    remark(entry_function(compiler), STREAMING,
           "this runs a block at a time, because its input is a pipe or is long");
  } else {
    explain_failure(compiler, held.all);
  }
  arrfree(held.all);
  arena_free(&held.arena);
  return program;
}

const DspProgram *dspopt_jit_for(DspoptCompiler *compiler, DspJob *job) {
  const DspSignature *signature =
      is_given(compiler, job, "job") ? dspopt_signature(compiler) : NULL;
  if (!signature)
    return NULL;
  if (signature->kind != DSP_FUNCTION) {
    const DspProgram *program = dspopt_jit(compiler);
    if (program && compiler->simulator)
      dsp_job_set_back_end(job, (DspBackEnd){simulate, compiler->simulator});
    return program;
  }
  const char *obstacle = dsp_job_streaming_obstacle(job);
  if (compiler->streams && obstacle) {
    refuse(compiler, "this run cannot stream: %s", obstacle);
    return NULL;
  }
  if (compiler->streams)
    return jit_stream(compiler, job);
  // The bound on memory holds at every level.
  if (!dsp_job_is_long(job) || (compiler->settings.disabled >> STREAMING & 1))
    return dspopt_jit(compiler);
  if (holds_op(entry_function(compiler), OP_PRINT))
    obstacle = "the function prints";
  else if (holds_op(entry_function(compiler), OP_EXTERN))
    obstacle = "the function calls C";
  if (obstacle)
    explain_whole_arrays(compiler, obstacle);
  const DspProgram *program = obstacle ? NULL : try_stream(compiler, job);
  return program ? program : dspopt_jit(compiler);
}
