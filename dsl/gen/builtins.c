// The functions that every program can call and that the language cannot express.
#include "dsl/gen/gen.h"

static Value builtin_len(Gen *gen, const Value *arguments, int count) {
  (void)count;
  Value x = arguments[0];
  while (x.depth > 0)
    x = x.items[0];
  if (x.kind == VALUE_TUPLE)
    return length_value(gen, ir_index(&gen->b, x.count));
  if (!is_number(x) || !is_array(x.ir))
    return fail_expected(gen, "an array", x);
  return length_value(gen, extent_of(&gen->b, x.ir, 0));
}

static Value builtin_print(Gen *gen, const Value *arguments, int count) {
  for (int i = 0; i < count; i++) {
    Value x = arguments[i];
    if (is_number(x))
      dsp_print_value(&gen->b, x.ir, x.element);
    else if (!is_aggregate(x))
      return fail_expected(gen, "numbers to print", x);
    else if (is_error(builtin_print(gen, x.items, x.count)))
      return ERROR_VALUE;
  }
  return VOID_VALUE;
}

// require(condition, message, details...), where each "{}" in the message shows a detail.
static Value builtin_require(Gen *gen, const Value *arguments, int count) {
  Value holds = convert(gen, arguments[0], DSP_BOOL);
  if (is_error(holds))
    return holds;
  if (arguments[1].kind != VALUE_STRING)
    return fail_expected(gen, "a message in quotes", arguments[1]);
  MlirValue details[MAX_CHECK_DETAILS];
  for (int i = 2; i < count; i++) {
    Value detail = to_scalar(gen, arguments[i], "a detail of a message");
    detail = convert(gen, detail, is_floating(detail.element) ? DSP_F64 : DSP_I64);
    if (is_error(detail))
      return detail;
    details[i - 2] = detail.ir;
  }
  MlirValue condition = gen_reduce(gen, REDUCE_MIN, holds, NO_AXIS).ir;

  // The fault lies with whoever called the function that states the requirement.
  Position own = gen->position;
  if (gen->frame->caller)
    gen_at(gen, gen->frame->call);
  bool may_hold = gen_check(gen, condition, arguments[1].text, (Values){details, count - 2});
  if (!may_hold && gen->frame->caller && !in_library(gen))
    report(gen->diagnostics, SEVERITY_NOTE, own, "it is required here");
  return may_hold ? VOID_VALUE : ERROR_VALUE;
}

const Builtin builtins[] = {
    {"len", 1, 1, builtin_len},
    {"print", 1, INT32_MAX, builtin_print},
    {"require", 2, 2 + MAX_CHECK_DETAILS, builtin_require},
    {0},
};
