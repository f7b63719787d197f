// Broadcasting, and the maps and reductions that apply a scalar rule to whole arrays.
#include "dsl/gen/gen.h"

#include "dialect/dsp/remarks.h"

bool check_broadcast(Gen *gen, MlirValue array, const Extents *extents, const char *message) {
  int missing = extents->rank - rank_of(array);
  for (int axis = 0; axis < extents->rank; axis++) {
    MlirValue wanted = extents->lengths[axis];
    if (input_broadcasts(array, extents->rank, axis) ||
        linear_equal(linear_extent(array, axis - missing), linear_of(wanted)))
      continue;
    MlirValue actual = extent_of(&gen->b, array, axis - missing);
    MlirValue agree = ir_compare(&gen->b, EQUAL, wanted, actual);
    if (is_integer_constant(agree, 0)) // wrong wherever it is, and the IR could not say it
      return !is_error(fail(gen, "%s", check_text(gen->arena, message, VALUES(wanted, actual))));
    gen_check(gen, agree, message, VALUES(wanted, actual));
  }
  return true;
}

// Each length comes from the first array that has it in its type, else from the first that has it.
static Extents broadcast_extents(Builder *b, Values arrays) {
  Extents extents = {0};
  for (intptr_t i = 0; i < arrays.count; i++)
    extents.rank = rank_of(arrays.at[i]) > extents.rank ? rank_of(arrays.at[i]) : extents.rank;
  for (int axis = 0; axis < extents.rank; axis++) {
    MlirValue chosen = NO_VALUE;
    int chosen_axis = 0;
    for (intptr_t i = 0; i < arrays.count; i++) {
      int own = axis - (extents.rank - rank_of(arrays.at[i]));
      if (input_broadcasts(arrays.at[i], extents.rank, axis))
        continue;
      if (!chosen.ptr ||
          (length_of(chosen, chosen_axis) == DYNAMIC && length_of(arrays.at[i], own) != DYNAMIC)) {
        chosen = arrays.at[i];
        chosen_axis = own;
      }
    }
    extents.lengths[axis] = chosen.ptr ? extent_of(b, chosen, chosen_axis) : ir_index(b, 1);
  }
  return extents;
}

// Whether one of the arrays is as large as the result.
static bool has_every_axis(Values arrays, int rank) {
  for (intptr_t i = 0; i < arrays.count; i++) {
    bool is_whole = true;
    for (int axis = 0; axis < rank; axis++)
      is_whole &= !input_broadcasts(arrays.at[i], rank, axis);
    if (is_whole)
      return true;
  }
  return false;
}

Value gen_elementwise(Gen *gen, const Value *numbers, int count, ElementRule *rule,
                      const void *data) {
  MlirValue arrays[MAX_NEST_INPUTS];
  int array_count = 0;
  for (int i = 0; i < count; i++) {
    if (!is_number(numbers[i]))
      return fail_expected(gen, "a number", numbers[i]);
    if (is_array(numbers[i].ir))
      arrays[array_count++] = numbers[i].ir;
  }
  if (array_count == 0)
    return rule(gen, numbers, count, data);

  Extents extents = broadcast_extents(&gen->b, (Values){arrays, array_count});
  for (int i = 0; i < array_count; i++)
    if (!check_broadcast(gen, arrays[i], &extents, "the arrays differ in length: {} and {}"))
      return ERROR_VALUE;

  if (!has_every_axis((Values){arrays, array_count}, extents.rank) && !check_product(gen, &extents))
    return ERROR_VALUE;

  Nest nest = nest_begin(&gen->b, &extents, (Values){arrays, array_count});
  Value scalars[MAX_NEST_INPUTS];
  for (int i = 0, next = 0; i < count; i++)
    scalars[i] = is_array(numbers[i].ir) ? with_ir(numbers[i], nest.elements[next++]) : numbers[i];
  gen->in_element++;
  Value element = rule(gen, scalars, count, data);
  gen->in_element--;
  if (!is_number(element)) {
    nest_abandon(&gen->b, &nest);
    return fail_expected(gen, "a number", element);
  }
  return with_ir(element, map_end(&gen->b, &nest, element.ir));
}

static MlirValue reduce_axis(Builder *b, Reduction reduction, Value array, int axis,
                             DspElement to) {
  Extents all = extents_of(b, array.ir);
  Extents along = one_axis(all.lengths[axis]);
  Extents kept = {.rank = all.rank - 1};
  for (int i = 0; i < kept.rank; i++)
    kept.lengths[i] = all.lengths[i + (i >= axis)];

  Nest outer = nest_begin(b, &kept, NO_VALUES);
  Nest inner = nest_begin(b, &along, NO_VALUES);
  MlirValue indices[DSP_MAX_RANK];
  for (int i = 0; i < all.rank; i++)
    indices[i] = i == axis ? inner.indices[0] : outer.indices[i - (i > axis)];
  MlirValue term = ir_convert(b, ir_extract(b, array.ir, indices), array.element, to);
  return map_end(b, &outer, reduce_end(b, &inner, reduction, term));
}

Value gen_reduce(Gen *gen, Reduction reduction, Value number, int axis) {
  Builder *b = &gen->b;
  bool orders = reduction != REDUCE_ADD && reduction != REDUCE_MUL;
  if (orders && category_of(number.element) == DSP_COMPLEX)
    return fail(gen, "complex numbers have no order; take abs() or real() first");
  if (orders && !is_signed(number.element))
    reduction = reduction == REDUCE_MIN ? REDUCE_UMIN : REDUCE_UMAX;
  DspElement to = orders ? number.element : summing_element(number.element);

  MlirValue total;
  if (!is_array(number.ir)) {
    total = ir_convert(b, number.ir, number.element, to);
  } else if (axis != NO_AXIS && rank_of(number.ir) > 1) {
    total = reduce_axis(b, reduction, number, axis, to);
  } else {
    Extents extents = extents_of(b, number.ir);
    Nest nest = nest_begin(b, &extents, VALUES(number.ir));
    total = reduce_end(b, &nest, reduction, ir_convert(b, nest.elements[0], number.element, to));
  }
  return derived_value(total, to, &number, 1);
}
