// Makes the arguments constants, and evaluates the function as it was written, operation by
// operation. Only its patterns are expanded first, since the evaluator does not know them.
#include "test/trial/evaluation.h"

#include "dialect/dsp/remarks.h"
#include "lib/eval/evaluator.h"

#include <string.h>

// A DspEntry has no context.
static DspoptCompiler *current;

static bool fold(MlirOperation op) {
  OpKind kind = op_kind(op);
  if (kind == OP_CONSTANT || kind == OP_COMPLEX_CONSTANT || kind == OP_POISON)
    return true;
  Builder b = builder_before(op);
  MlirValue *constants = NULL;
  bool done = evaluate(op, &(Budget){INT64_MAX, INT32_MAX}, &b, &constants);
  if (done)
    replace_op(op, values_of(constants));
  else
    error_at(op, "the evaluator stopped at %s", op_kind_name(kind));
  arrfree(constants);
  return done;
}

static bool read_result(MlirValue value, DspArray *result) {
  MlirAttribute dense = constant_array(value);
  Scalar scalar = {0};
  if (!dense.ptr && !constant_scalar(value, &scalar))
    return false;
  Shape shape = dense.ptr ? shape_of_type(mlirAttributeGetType(dense)) : (Shape){0};
  memcpy(result->shape, shape.lengths, sizeof result->shape);
  result->data = ARENA_NEW(&current->arena, Scalar, shape_size(&shape) + 1);
  for (int64_t i = 0; i < shape_size(&shape); i++)
    scalar_store(result->element, result->data, i, dense.ptr ? dense_element(dense, i) : scalar);
  return true;
}

static bool evaluate_body(MlirBlock body, DspArray *results) {
  MlirOperation *ops = ops_of(body);
  MlirOperation end = arrpop(ops);
  bool ok = true;
  for (ptrdiff_t i = 0; ok && i < arrlen(ops); i++)
    ok = fold(ops[i]);
  for (intptr_t i = 0; ok && i < operand_count(end); i++)
    ok = read_result(operand(end, i), &results[i]);
  arrfree(ops);
  return ok;
}

static int32_t call(DspCall *state, const DspArray *arguments, DspArray *results) {
  (void)state;
  const DspSignature *signature = dspopt_signature(current);
  bool ok = true;
  for (int32_t i = 0; ok && i < signature->parameter_count; i++)
    ok = dspopt_fix(current, signature->parameters[i].name, &arguments[i]);
  MlirOperation module = mlirOperationClone(mlirModuleGetOperation(current->module));
  MlirOperation function = mlirBlockGetFirstOperation(body_of(module, 0));
  settings_attach(module, &(Settings){.level = 0});
  ok = ok && run_pipeline(current, module, "dsp-expand-patterns") &&
       fix_parameters(current, function, false) && evaluate_body(body_of(function, 0), results);
  mlirOperationDestroy(module);
  arrfree(current->fixed);
  return !ok;
}

const DspProgram *evaluated(DspoptCompiler *compiler) {
  const DspSignature *signature = dspopt_signature(compiler);
  if (!signature)
    return NULL;
  current = compiler;
  DspProgram program = {.signature = *signature, .entry = call};
  return arena_copy(&compiler->arena, &program, sizeof program);
}
