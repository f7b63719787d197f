// Declared types: fitting a value to one, and the zero that a variable of one starts as.
#include "dsl/gen/gen.h"

#include <string.h>

const char *advice_on_name(Gen *gen, const Suggestion *suggestion) {
  static const struct {
    const char *name;
    DspElement element;
  } types[] = {{"int", DSP_I64},      {"int8", DSP_I8},        {"int16", DSP_I16},
               {"int32", DSP_I32},    {"int64", DSP_I64},      {"uint8", DSP_U8},
               {"uint16", DSP_U16},   {"uint32", DSP_U32},     {"uint64", DSP_U64},
               {"float", DSP_F64},    {"float32", DSP_F32},    {"float64", DSP_F64},
               {"complex", DSP_CF64}, {"complex64", DSP_CF32}, {"complex128", DSP_CF64}};
  for (int i = 0; i < COUNT_OF(types); i++)
    if (strcmp(suggestion->unknown, types[i].name) == 0)
      return arena_format(
          gen->arena, "; that type is called %s%s", element_name(types[i].element),
          is_floating(types[i].element) ? "" : ", and converting to it rounds unless you trunc()");
  return suggestion_text(gen->arena, suggestion);
}

bool find_type(Gen *gen, const TypeExpr *type, DspElement *element, Decl **structure) {
  *structure = NULL;
  if (element_named(type->name.text, element))
    return true;
  Decl *decl = program_find(gen->program, type->name.position.source, CALLABLES, type->name.text);
  if (decl && decl->kind == DECL_STRUCT && type->rank == 0) {
    *structure = decl;
    return true;
  }
  gen_at(gen, type->name.position);
  if (decl && decl->kind == DECL_STRUCT) {
    fail(gen, "an array cannot hold structs; give the struct arrays as fields instead");
    return false;
  }
  Suggestion suggestion = {.unknown = type->name.text};
  for (int i = 0; i < DSP_ELEMENT_COUNT; i++)
    suggestion_consider(&suggestion, element_name((DspElement)i));
  for (ptrdiff_t i = 0; i < arrlen(gen->program->own); i++)
    if (gen->program->own[i]->kind == DECL_STRUCT)
      suggestion_consider(&suggestion, gen->program->own[i]->name.text);
  fail(gen, "unknown type '%s'%s", type->name.text, advice_on_name(gen, &suggestion));
  return false;
}

static MlirValue declared_length(Gen *gen, const Expr *length) {
  Position position = gen->position;
  MlirValue count = to_count(gen, gen_expr(gen, length), "a length");
  gen_at(gen, position);
  return count;
}

bool is_unbound_length(const Gen *gen, const Expr *length) {
  return length->kind == EXPR_NAME && length->slot != NO_SLOT &&
         gen->frame->slots[length->slot].kind == VALUE_UNSET;
}

static Value conform_lengths(Gen *gen, Value array, const TypeExpr *type, const char *what) {
  Builder *b = &gen->b;
  Shape shape = shape_of(array.ir);
  for (int axis = 0; axis < type->rank; axis++) {
    const Expr *length = type->lengths[axis];
    if (!length)
      continue;
    MlirValue actual = extent_of(b, array.ir, axis);
    if (is_unbound_length(gen, length)) {
      gen->frame->slots[length->slot] = length_value(gen, actual);
      continue;
    }
    MlirValue wanted = declared_length(gen, length);
    if (!wanted.ptr)
      return ERROR_VALUE;
    const char *where = type->rank > 1 ? arena_format(gen->arena, " along axis %d", axis) : "";
    const char *message = arena_format(gen->arena, "%s must have length {}%s, not {}", what, where);
    if (!same_value(wanted, actual) &&
        !gen_check(gen, ir_compare(b, EQUAL, wanted, actual), message, VALUES(wanted, actual)))
      return ERROR_VALUE;
    if (shape.lengths[axis] == DYNAMIC)
      constant_integer(wanted, &shape.lengths[axis]);
  }
  array.ir = ir_retype(b, array.ir, array_type(scalar_type_of(type_of(array.ir)), &shape));
  return array;
}

Value conform(Gen *gen, Value value, const TypeExpr *type, const char *what) {
  DspElement element = DSP_BOOL;
  Decl *structure = NULL;
  if (!find_type(gen, type, &element, &structure) || is_error(value))
    return ERROR_VALUE;
  if (structure)
    return value.kind == VALUE_STRUCT && value.structure == structure
               ? value
               : fail(gen, "%s must be a struct %s, not %s", what, structure->name.text,
                      describe(gen->arena, value));

  if (type->rank == 0) {
    value = to_scalar(gen, value, what);
    if (is_number(value) && value.is_weak && category_of(element) == DSP_INTEGER &&
        is_whole_constant(value)) {
      value = to_integer(gen, value, what);
      value.is_literal = true;
    }
    return convert_implicitly(gen, value, element, what);
  }
  if (!is_number(value) || rank_of(value.ir) != type->rank)
    return fail(gen, "%s must be an array with %d ax%ss, not %s", what, type->rank,
                type->rank == 1 ? "i" : "e", describe(gen->arena, value));
  value = convert_implicitly(gen, value, element, what);
  return is_error(value) ? value : conform_lengths(gen, value, type, what);
}

static Value zero_struct(Gen *gen, Decl *structure) {
  if (!gen_descend(gen))
    return ERROR_VALUE;
  Frame frame;
  push_frame(gen, &frame, structure);
  for (int i = 0; i < structure->parameter_count; i++) {
    const Parameter *field = &structure->parameters[i];
    frame.slots[i] = field->fallback ? conform(gen, gen_expr(gen, field->fallback), field->type,
                                               "the field's default")
                                     : zero_of(gen, field->type);
  }
  Value zero = make_aggregate(gen, structure, frame.slots, structure->parameter_count);
  pop_frame(gen);
  gen->depth--;
  return zero;
}

Value zero_of(Gen *gen, const TypeExpr *type) {
  DspElement element = DSP_BOOL;
  Decl *structure = NULL;
  if (!find_type(gen, type, &element, &structure))
    return ERROR_VALUE;
  if (structure)
    return zero_struct(gen, structure);

  Builder *b = &gen->b;
  Extents extents = {.rank = type->rank};
  for (int axis = 0; axis < type->rank; axis++) {
    extents.lengths[axis] =
        type->lengths[axis] ? declared_length(gen, type->lengths[axis]) : ir_index(b, 0);
    if (!extents.lengths[axis].ptr)
      return ERROR_VALUE;
  }
  if (!check_size(gen, &extents))
    return ERROR_VALUE;
  MlirValue zero = ir_number(b, element_type(b->context, element), 0);
  return number_value(type->rank ? dsp_fill(b, &extents, zero) : zero, element);
}
