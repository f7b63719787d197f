// dsp-lower-affine: the stock pass, which makes an scf.for of each affine.for but drops its
// attributes. Without their hints, LLVM would unroll and vectorise every short remainder loop.
#include "dialect/ir/control.h"
#include "lib/passes.h"

#include <mlir-c/Conversion.h>

static MlirOperation *counted_loops(MlirOperation module) {
  MlirOperation *ops = ops_within(module);
  MlirOperation *loops = NULL;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    if (op_kind(ops[i]) == OP_AFFINE_FOR || op_kind(ops[i]) == OP_FOR)
      arrput(loops, ops[i]);
  arrfree(ops);
  return loops;
}

typedef struct {
  MlirAttribute hint, parallel;
} Marks;

bool pass_lower_affine(MlirOperation module) {
  MlirOperation *loops = counted_loops(module);
  Marks *marks = NULL;
  for (ptrdiff_t i = 0; i < arrlen(loops); i++)
    arrput(marks, ((Marks){loop_hint(loops[i]), parallel_mark(loops[i])}));
  arrfree(loops);

  MlirPassManager manager = mlirPassManagerCreate(mlirOperationGetContext(module));
  mlirPassManagerEnableVerifier(manager, false); // the manager that runs this pass does that
  mlirPassManagerAddOwnedPass(manager, mlirCreateConversionLowerAffinePass());
  bool done = mlirLogicalResultIsSuccess(mlirPassManagerRunOnOp(manager, module));
  mlirPassManagerDestroy(manager);

  loops = counted_loops(module);
  for (ptrdiff_t i = 0; done && i < arrlen(marks) && i < arrlen(loops); i++) {
    set_loop_hint(loops[i], marks[i].hint);
    set_parallel_mark(loops[i], marks[i].parallel);
  }
  arrfree(loops);
  arrfree(marks);
  return done;
}
