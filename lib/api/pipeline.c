// Which passes run at each level, and in what order.
#include "lib/api/compiler.h"

#include "dialect/dsp/patterns.h"
#include "dialect/stream/ops.h"
#include "dialect/support/containers.h"

#include <mlir-c/Pass.h>

static void report_bad_pipeline(MlirStringRef message, void *compiler) {
  refuse(compiler, "%.*s", (int)message.length, message.data);
}

static bool run_passes(DspoptCompiler *compiler, MlirOperation module, const char *passes,
                       bool verifies_each) {
  MlirPassManager manager = mlirPassManagerCreate(compiler->context);
  mlirPassManagerEnableVerifier(manager, verifies_each);
  const char *pipeline = arena_format(&compiler->arena, "%s(%s)", op_kind_name(OP_MODULE), passes);
  bool done = mlirLogicalResultIsSuccess(
                  mlirParsePassPipeline(mlirPassManagerGetAsOpPassManager(manager),
                                        string_ref(pipeline), report_bad_pipeline, compiler)) &&
              mlirLogicalResultIsSuccess(mlirPassManagerRunOnOp(manager, module));
  mlirPassManagerDestroy(manager);
  return done;
}

bool run_pipeline(DspoptCompiler *compiler, MlirOperation module, const char *passes) {
  return run_passes(compiler, module, passes, true);
}

// Stock CSE would merge equal transforms too, and --disable=dft-fusion would do nothing.
static const char *merge_equal_ops(const DspoptCompiler *compiler) {
  return is_enabled(&compiler->settings, DFT_FUSION) ? "cse," : "";
}

// A rule may make lengths constant, which lets another apply.
bool rewrite_patterns(DspoptCompiler *compiler, MlirOperation module) {
  return run_pipeline(compiler, module,
                      arena_format(&compiler->arena, "canonicalize,dsp-fold-lengths,canonicalize%s",
                                   compiler->explains ? ",dsp-explain-misses" : ""));
}

// Theorems fire before designs fold, while their symmetry can still be derived, and again after
// each step that makes new constants or new filters.
static bool apply_theorems(DspoptCompiler *compiler, MlirOperation module) {
  return (!holds_pattern(module) || (rewrite_patterns(compiler, module) &&
                                     run_pipeline(compiler, module, "dsp-expand-patterns"))) &&
         run_pipeline(
             compiler, module,
             arena_format(&compiler->arena,
                          "canonicalize,%sdsp-evaluate,canonicalize,dsp-filter-merge,dsp-polyphase,"
                          "dsp-demand,dsp-evaluate,"
                          "canonicalize,%sdsp-wiener-khinchin,dsp-widen%s",
                          merge_equal_ops(compiler), merge_equal_ops(compiler),
                          compiler->explains ? ",dsp-explain-misses" : ""));
}

// What one stage knows may fold in the next, once they are fused.
static bool optimize_streams(DspoptCompiler *compiler, MlirOperation module) {
  return !holds_stream_op(module) ||
         run_pipeline(
             compiler, module,
             arena_format(&compiler->arena,
                          "stream-threads,stream-settle,dsp-evaluate,stream-fusion,stream-coalesce,"
                          "canonicalize,%sdsp-evaluate",
                          merge_equal_ops(compiler)));
}

// Only an object's parameters can change while a stream runs.
static bool is_retuned(MlirOperation module) {
  return settings_of(module).is_object && holds_stream_op(module);
}

// Theorems fire before times are estimated, and again across the bodies that have been fused.
bool prepare_graph(DspoptCompiler *compiler, MlirOperation module) {
  return run_pipeline(compiler, module, "flow-stages") &&
         (compiler->settings.level < 2 ? run_pipeline(compiler, module, "dsp-expand-patterns")
                                       : apply_theorems(compiler, module));
}

static bool map_graph_module(DspoptCompiler *compiler, MlirOperation module) {
  return prepare_graph(compiler, module) && run_pipeline(compiler, module, "flow-map") &&
         (!holds_op(module, OP_CLUSTER) || compiler->settings.level < 2 ||
          apply_theorems(compiler, module));
}

bool run_to_mlir(DspoptCompiler *compiler, MlirOperation module) {
  if (is_graph(mlirBlockGetFirstOperation(body_of(module, 0))))
    return map_graph_module(compiler, module);
  bool optimizes = compiler->settings.level >= 2;
  if (holds_stream_op(module) &&
      !run_pipeline(compiler, module, "stream-check-idle,dsp-expand-patterns"))
    return false;
  if (is_retuned(module) && !run_pipeline(compiler, module, "stream-hoist"))
    return false;
  if (holds_stream_op(module) &&
      !run_pipeline(compiler, module, optimizes ? "stream-compose,stream-causal" : "stream-causal"))
    return false;
  return (!optimizes || apply_theorems(compiler, module)) &&
         (!holds_stream_op(module) || run_pipeline(compiler, module, "stream-bound")) &&
         (!optimizes || optimize_streams(compiler, module));
}

// dsp-fuse stands in for affine-loop-fusion, which skips loops of run-time length and drops stores
// whose index is not just the counter. affine-scalrep mistakes overlapping vector accesses.
bool run_to_affine(DspoptCompiler *compiler, MlirOperation module) {
  static const char *const pipelines[] = {
      "dsp-lower",
      "dsp-expand,dsp-fuse,dsp-lower,canonicalize,cse,func.func(affine-scalrep),canonicalize",
      "dsp-expand,stream-tabulate,dsp-synthesize,dsp-fuse,dsp-tile,dsp-lower,canonicalize,cse",
  };
  return run_pipeline(compiler, module,
                      arena_format(&compiler->arena, "stream-unfold,%s%s%s",
                                   compiler->settings.level >= 2 ? "dsp-block-recursions," : "",
                                   is_retuned(module) ? "stream-setup," : "",
                                   pipelines[compiler->settings.level]));
}

// The IR is at its largest here, so it is converted in one walk and verified once.
bool run_to_branches(DspoptCompiler *compiler, MlirOperation module) {
  return run_passes(compiler, module,
                    "dsp-narrow-integers,dsp-lower-scf,dsp-lower-effects,stream-resume", false);
}

bool run_to_llvm_dialect(DspoptCompiler *compiler, MlirOperation module) {
  return run_passes(compiler, module,
                    "convert-math-to-funcs,convert-to-llvm{allow-pattern-rollback=false},"
                    "reconcile-unrealized-casts",
                    false) &&
         mlirOperationVerify(module);
}
