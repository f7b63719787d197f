// Compiles for one job. A function whose inputs are long is tried as a stream, and whatever that
// attempt reports is held back until it has succeeded.
#include "lib/api/compiler.h"

#include "dialect/dsp/remarks.h"
#include "dialect/support/containers.h"
#include "lib/runtime/job.h"

typedef struct {
  Arena *arena;
  DspoptDiagnostic *diagnostics; // stb_ds array
} Held;

static void hold(void *user, const DspoptDiagnostic *diagnostic) {
  Held *held = user;
  DspoptDiagnostic copy = *diagnostic;
  copy.message = arena_format(held->arena, "%s", diagnostic->message);
  arrput(held->diagnostics, copy);
}

// What is not a signal, such as a filter's taps, becomes a constant for this one compilation.
static const DspProgram *jit_stream(DspoptCompiler *compiler, const DspJob *job) {
  const DspSignature *signature = dspopt_signature(compiler);
  size_t fixed_count = arrlenu(compiler->fixed);
  bool streams = compiler->streams;
  bool ok = true;
  for (int32_t i = 0; ok && i < signature->parameter_count; i++) {
    const DspArray *value = dsp_job_value(job, i);
    if (value && value->rank > 0 && !dsp_job_is_signal(job, i))
      ok = dspopt_fix(compiler, signature->parameters[i].name, value);
  }
  compiler->streams = true;
  const DspProgram *program = ok ? dspopt_jit(compiler) : NULL;
  compiler->streams = streams;
  arrsetlen(compiler->fixed, fixed_count);
  return program;
}

static const DspProgram *jit_stream_quietly(DspoptCompiler *compiler, const DspJob *job,
                                            Held *held) {
  DspoptHandler *handler = compiler->handler;
  void *user = compiler->user;
  DiagnosticsMark mark = diagnostics_mark(&compiler->diagnostics);
  compiler->handler = hold;
  compiler->user = held;
  const DspProgram *program = jit_stream(compiler, job);
  compiler->handler = handler;
  compiler->user = user;
  if (!program)
    diagnostics_forget(&compiler->diagnostics, mark);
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
  Held held = {.arena = &compiler->arena};
  const DspProgram *program = jit_stream_quietly(compiler, job, &held);
  if (program) {
    for (ptrdiff_t i = 0; i < arrlen(held.diagnostics); i++)
      compiler->handler(compiler->user, &held.diagnostics[i]);
    remark(entry_function(compiler), STREAMING,
           "this runs a block at a time, because its input is a pipe or is long");
  } else {
    explain_failure(compiler, held.diagnostics);
  }
  arrfree(held.diagnostics);
  return program;
}

const DspProgram *dspopt_jit_for(DspoptCompiler *compiler, DspJob *job) {
  const DspSignature *signature = dspopt_signature(compiler);
  if (!signature || signature->kind != DSP_FUNCTION) {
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
