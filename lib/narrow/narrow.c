#include "lib/narrow/narrow.h"

#include "dialect/dsp/remarks.h"
#include "dialect/ir/control.h"
#include "dialect/ir/uses.h"
#include "dialect/stream/function.h"
#include "lib/passes.h"

// An object never shows them.
static void drop_details(MlirOperation module) {
  MlirOperation *ops = ops_within(module);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    if (op_kind(ops[i]) == OP_CHECK)
      mlirOperationSetOperands(ops[i], 1, (MlirValue[]){operand(ops[i], 0)});
  arrfree(ops);
}

static void warn_of_doubles(MlirOperation function) {
  MlirOperation *ops = ops_within(function);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    bool computes =
        op_kind_has(op_kind(ops[i]), TRAIT_RELAXED) || op_kind_has(op_kind(ops[i]), TRAIT_COSTLY);
    if (computes && element_of(result(ops[i], 0)) == DSP_F64 && is_in_loop(ops[i])) {
      warning_at(ops[i], "this loop computes in f64, which the processor does in software");
      break;
    }
  }
  arrfree(ops);
}

bool pass_narrow_floats(MlirOperation module) {
  Settings settings = settings_of(module);
  if (!settings.target.lacks_doubles || settings.level < 2)
    return true;
  drop_details(module);
  if (!settings.strict_fp)
    narrow_factors(module);
  erase_dead_ops(module, true);
  narrow_storage(module);
  erase_dead_ops(module, true);
  // A stream's other function is its set-up, which runs only in the setters.
  warn_of_doubles(mlirBlockGetFirstOperation(body_of(module, 0)));
  return true;
}

bool pass_narrow_integers(MlirOperation module) {
  MlirOperation *functions = settings_of(module).target.is_32_bit ? functions_of(module) : NULL;
  for (ptrdiff_t i = 0; i < arrlen(functions); i++)
    narrow_integers(functions[i]);
  arrfree(functions);
  return true;
}
