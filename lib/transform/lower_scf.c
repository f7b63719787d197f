// dsp-lower-scf. Lowering a loop or a branch moves all that follows it to a new block. The stock
// pass starts from the first, and so takes quadratic time; from the last, each operation moves
// once.
#include "dialect/glue/shims.h"
#include "dialect/ir/ops.h"
#include "dialect/support/containers.h"
#include "lib/passes.h"

bool pass_lower_scf(MlirOperation module) {
  MlirOperation *ops = ops_within(module);
  MlirOperation *nested = NULL;
  for (ptrdiff_t i = arrlen(ops) - 1; i >= 0; i--)
    if (mlirOperationGetNumRegions(ops[i]) > 0)
      arrput(nested, ops[i]);
  shim_lower_to_branches(mlirOperationGetContext(module), nested, arrlenu(nested));
  arrfree(ops);
  arrfree(nested);
  return true;
}
