// A declared bound may depend on the entry point's parameters, so it is read once they are fixed.
#include "lib/stream/bound.h"

#include "dialect/dsp/remarks.h"
#include "lib/eval/evaluator.h"

#include <math.h>

enum { MAX_DENOMINATOR = 1 << 16 };

// NaN if it is not a constant.
static double term_of(MlirOperation promise, intptr_t index) {
  MlirValue term = operand(promise, index);
  Builder b = builder_before(promise);
  MlirValue *folded = NULL;
  if (defining_op(term).ptr &&
      evaluate_on_demand(defining_op(term), &(Budget){MAX_STEPS_PER_OP, MAX_FOLDED_ELEMENTS}, &b,
                         &folded))
    term = folded[mlirOpResultGetResultNumber(term)];
  arrfree(folded);
  Scalar constant;
  return constant_scalar(term, &constant) ? constant.re : NAN;
}

// The outputs per input may be a fraction. One that is not simple is rounded up.
static void state_promise(MlirOperation function, double per_item, double extra) {
  double inputs = 1;
  double slack = 1 - 0x1p-50; // for the rounding of the division that gave it
  while (inputs < MAX_DENOMINATOR && ceil(per_item * inputs * slack) * slack > per_item * inputs)
    inputs++;
  set_stream_fact(function, BOUND_OUTPUTS, (int64_t)ceil(per_item * inputs * slack));
  set_stream_fact(function, BOUND_INPUTS, (int64_t)inputs);
  set_stream_fact(function, BOUND_EXTRA, (int64_t)ceil(extra));
}

bool settle_promises(MlirOperation function) {
  MlirOperation *ops = ops_of(body_of(function, 0));
  bool done = true;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    if (op_kind(ops[i]) != OP_PROMISE)
      continue;
    double per_item = term_of(ops[i], 0);
    double extra = term_of(ops[i], 1);
    if (per_item >= 0 && per_item <= MAX_PROMISE && extra >= 0 && extra <= MAX_PROMISE) {
      state_promise(function, per_item, extra);
    } else if (settings_of(function).is_object) {
      error_at(ops[i], "a bound must be a constant from 0 to %d%s", MAX_PROMISE,
               isnan(per_item + extra) ? ", so it cannot follow a run-time parameter" : "");
      done = false;
    }
    mlirOperationDestroy(ops[i]);
  }
  arrfree(ops);
  return done;
}
