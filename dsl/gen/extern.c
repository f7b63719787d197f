// Calls of C functions. The arguments take here the form that C expects, so that dsp.extern has
// only scalars and arrays to pass on.
#include "dsl/gen/gen.h"

typedef struct {
  MlirValue *inputs; // stb_ds array
  int64_t *written;  // stb_ds array of places in `inputs`
} Passed;

static bool check_c_type(Gen *gen, const TypeExpr *type, Token owner, bool is_ref) {
  DspElement element = DSP_BOOL;
  gen_at(gen, type ? type->name.position : owner.position);
  if (!type || !element_named(type->name.text, &element))
    return !is_error(
        fail(gen, "'%s' needs the type of a scalar or an array, because it is passed to or from C",
             owner.text));
  if (type->rank == 0 && !is_ref && category_of(element) == DSP_COMPLEX)
    return !is_error(
        fail(gen, "a complex number passes to or from C only by 'ref' or in an array"));
  return true;
}

static bool check_signature(Gen *gen, const Decl *decl) {
  bool is_valid = !decl->type || check_c_type(gen, decl->type, decl->name, false);
  for (int axis = 0; is_valid && decl->type && axis < decl->type->rank; axis++)
    if (!decl->type->lengths[axis])
      is_valid = !is_error(
          fail(gen, "the result of '%s' needs its lengths, because the caller provides the room",
               decl->name.text));
  for (int i = 0; i < decl->parameter_count; i++) {
    const Parameter *parameter = &decl->parameters[i];
    is_valid &= check_c_type(gen, parameter->type, parameter->name, parameter->is_ref);
  }
  gen_at(gen, gen->frame->call);
  return is_valid;
}

static void pass_lengths(Gen *gen, Passed *passed, MlirValue array, const TypeExpr *type) {
  for (int axis = 0; axis < type->rank; axis++)
    if (!type->lengths[axis] || names_locals(type->lengths[axis]))
      arrput(passed->inputs, extent_of(&gen->b, array, axis));
}

static void pass_writable(Passed *passed, MlirValue array) {
  arrput(passed->written, arrlen(passed->inputs));
  arrput(passed->inputs, array);
}

static void pass_argument(Gen *gen, Passed *passed, const Parameter *parameter, Value value) {
  if (parameter->is_ref) {
    pass_writable(passed, is_array(value.ir)
                              ? value.ir
                              : ir_from_elements(&gen->b, &(Shape){1, {1}}, VALUES(value.ir)));
  } else {
    bool is_promoted = !is_array(value.ir) && bits_of(value.element) < bits_of(DSP_I32);
    arrput(passed->inputs, is_promoted ? convert(gen, value, DSP_I32).ir : value.ir);
  }
  pass_lengths(gen, passed, value.ir, parameter->type);
}

// `model` is a number of the result's type, or VOID_VALUE.
static Value call_c(Gen *gen, Passed *passed, Value model) {
  Builder *b = &gen->b;
  const Decl *decl = gen->frame->decl;
  // C returns a bool as a byte.
  DspElement returned = bits_of(model.element) == 1 ? DSP_U8 : model.element;
  bool returns_scalar = is_number(model) && !is_array(model.ir);
  if (is_number(model) && !returns_scalar)
    pass_writable(passed, model.ir);
  MlirOperation call = dsp_extern(
      b, decl->name.text, values_of(passed->inputs), passed->written, arrlen(passed->written),
      returns_scalar ? element_type(b->context, returned) : (MlirType){0});
  for (int i = 0, next = 0; i < decl->parameter_count; i++) {
    Value *variable = &gen->frame->slots[i];
    if (!decl->parameters[i].is_ref)
      continue;
    MlirValue array = result(call, next++);
    *variable = with_ir(*variable, is_array(variable->ir)
                                       ? array
                                       : ir_extract(b, array, (MlirValue[]){ir_index(b, 0)}));
  }
  if (!is_number(model))
    return model;
  MlirValue last = result(call, result_count(call) - 1);
  return with_ir(model, returns_scalar ? ir_convert(b, last, returned, model.element) : last);
}

Value gen_extern_call(Gen *gen) {
  const Decl *decl = gen->frame->decl;
  if (gen->in_lambda)
    return fail(gen, "'%s' is a C function, so it cannot be called in a lambda", decl->name.text);
  if (!check_signature(gen, decl))
    return ERROR_VALUE;
  for (int i = 0; i < decl->parameter_count; i++)
    if (!is_number(gen->frame->slots[i]))
      return fail_expected(gen, "numbers to pass to C", gen->frame->slots[i]);
  Value model = decl->type ? zero_of(gen, decl->type) : VOID_VALUE;
  if (is_error(model))
    return model;

  Passed passed = {0};
  for (int i = 0; i < decl->parameter_count; i++)
    pass_argument(gen, &passed, &decl->parameters[i], gen->frame->slots[i]);
  Value value = call_c(gen, &passed, model);
  arrfree(passed.inputs);
  arrfree(passed.written);
  return value;
}
