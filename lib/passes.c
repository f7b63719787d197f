// Registers our passes with MLIR.
#include "lib/passes.h"

#include "dialect/glue/shims.h"
#include "dialect/theorems/theorems.h"

#include <mlir-c/Dialect/Affine.h>
#include <mlir-c/Dialect/ControlFlow.h>
#include <mlir-c/Dialect/Func.h>
#include <mlir-c/Dialect/LLVM.h>
#include <mlir-c/Dialect/MemRef.h>
#include <mlir-c/Dialect/SCF.h>
#include <mlir-c/Dialect/Vector.h>
#include <threads.h>

typedef struct {
  bool (*run)(MlirOperation module);
  const char *name;
  const char *description;
} PassInfo;

static const PassInfo passes[] = {
#define X(function, name, description) {function, name, description},
    PASSES(X)
#undef X
};

bool pass_explain_misses(MlirOperation module) {
  explain_near_misses(module);
  return true;
}

static void keep(void *info) {
  (void)info;
}

static void *share(void *info) {
  return info;
}

static void run(MlirOperation module, MlirExternalPass pass, void *info) {
  if (!((const PassInfo *)info)->run(module))
    mlirExternalPassSignalFailure(pass);
}

static MlirPass create(const void *description) {
  const PassInfo *info = description;
  // The dsp dialect loads arith, complex, math, tensor and ub.
  MlirDialectHandle dialects[] = {
      mlirGetDialectHandle__dsp__(),    mlirGetDialectHandle__affine__(),
      mlirGetDialectHandle__cf__(),     mlirGetDialectHandle__func__(),
      mlirGetDialectHandle__llvm__(),   mlirGetDialectHandle__memref__(),
      mlirGetDialectHandle__scf__(),    mlirGetDialectHandle__vector__(),
      mlirGetDialectHandle__stream__(), mlirGetDialectHandle__flow__()};
  return mlirCreateExternalPass(
      mlirTypeIDCreate(info), string_ref(info->name), string_ref(info->name),
      string_ref(info->description), string_ref(op_kind_name(OP_MODULE)), COUNT_OF(dialects),
      dialects, (MlirExternalPassCallbacks){keep, keep, NULL, share, run}, (void *)info);
}

static void register_each(void) {
  for (int i = 0; i < COUNT_OF(passes); i++)
    shim_register_pass(create, &passes[i]);
}

void register_passes(void) {
  static once_flag once = ONCE_FLAG_INIT;
  call_once(&once, register_each);
}
