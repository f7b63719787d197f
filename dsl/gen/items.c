// The types of a stream's items. In the IR an item is its components: the numbers in it.
#include "dsl/gen/stream.h"

#include <string.h>

static const Item *number_item(Gen *gen, Value number, int skipped) {
  Shape shape = shape_of(number.ir);
  Item item = {VALUE_NUMBER, number.element, .shape = {.rank = shape.rank - skipped}};
  if (item.shape.rank < 0) {
    fail_expected(gen, "an array of items", number);
    return NULL;
  }
  for (int axis = 0; axis < item.shape.rank; axis++)
    item.shape.lengths[axis] = known_extent(number.ir, axis + skipped);
  if (dynamic_count(&item.shape) > 0 || shape_size(&item.shape) == 0)
    fail(gen, "the lengths of an item must be known at compile time, and above 0");
  else if (item.shape.rank == DSP_MAX_RANK)
    fail(gen, "an item has at most %d axes", DSP_MAX_RANK - 1);
  else
    return arena_copy(gen->arena, &item, sizeof item);
  return NULL;
}

const Item *infer_item(Gen *gen, Value value, int skipped) {
  if (is_number(value))
    return number_item(gen, value, skipped);
  if (!is_aggregate(value) || value.count == 0) {
    fail_expected(gen, "numbers as an item", value);
    return NULL;
  }
  Item *fields = ARENA_NEW(gen->arena, Item, value.count);
  for (int i = 0; i < value.count; i++) {
    const Item *field = infer_item(gen, value.items[i], skipped);
    if (!field)
      return NULL;
    fields[i] = *field;
  }
  Item item = {value.kind, .structure = value.structure, .fields = fields, .count = value.count};
  return arena_copy(gen->arena, &item, sizeof item);
}

const Item *declared_item(Gen *gen, const TypeExpr *type, const Item *actual) {
  for (int axis = 0; axis < type->rank; axis++) {
    const Expr *length = type->lengths[axis];
    if (!length || !is_unbound_length(gen, length))
      continue;
    if (!actual || actual->shape.rank != type->rank) {
      fail(gen, "the length '%s' is not known, because the items here are %s", length->token.text,
           actual ? describe_item(gen, actual) : "of no known type");
      return NULL;
    }
    gen->frame->slots[length->slot] =
        length_value(gen, ir_index(&gen->b, actual->shape.lengths[axis]));
  }
  Outside outside = enter_region(gen, block_like(&gen->b, NO_VALUES));
  Value zero = zero_of(gen, type);
  gen_at(gen, type->name.position);
  const Item *item = infer_item(gen, zero, 0);
  mlirBlockDestroy(gen->b.block);
  leave_region(gen, outside);
  return item;
}

const char *describe_item(Gen *gen, const Item *item) {
  if (item->kind == VALUE_NUMBER)
    return arena_format(gen->arena, "%s%s", element_name(item->element),
                        describe_shape(gen->arena, &item->shape));
  if (item->structure)
    return arena_format(gen->arena, "struct %s", item->structure->name.text);
  const char *text = describe_item(gen, &item->fields[0]);
  for (int i = 1; i < item->count; i++)
    text = arena_format(gen->arena, "%s, %s", text, describe_item(gen, &item->fields[i]));
  return arena_format(gen->arena, "(%s)", text);
}

void append_ports(Gen *gen, const Item *item, const char *name, Port **ports) {
  if (item->kind == VALUE_NUMBER)
    arrput(*ports, ((Port){.name = name, .element = item->element, .shape = item->shape}));
  for (int i = 0; i < item->count; i++) {
    const char *field = item->structure ? item->structure->parameters[i].name.text : NULL;
    append_ports(gen, &item->fields[i],
                 name && field ? arena_format(gen->arena, "%s.%s", name, field) : field, ports);
  }
}

MlirType *component_types(Gen *gen, const Item *item) {
  Port *ports = NULL;
  append_ports(gen, item, NULL, &ports);
  MlirType *types = NULL;
  for (ptrdiff_t i = 0; i < arrlen(ports); i++)
    arrput(types, array_type(element_type(gen->b.context, ports[i].element), &ports[i].shape));
  arrfree(ports);
  return types;
}

Value item_value(Gen *gen, const Item *item, const MlirValue **next) {
  if (item->kind == VALUE_NUMBER)
    return number_value(*(*next)++, item->element);
  Value *fields = ARENA_NEW(gen->arena, Value, item->count);
  for (int i = 0; i < item->count; i++)
    fields[i] = item_value(gen, &item->fields[i], next);
  return make_aggregate(gen, item->structure, fields, item->count);
}

static Value misfit(Gen *gen, Value value, const Item *item, int skipped) {
  const char *type = describe_item(gen, item);
  bool is_many = !skipped && is_number(value) && item->kind == VALUE_NUMBER &&
                 rank_of(value.ir) == item->shape.rank + 1;
  return fail(gen, "expected %s %s, found %s%s", skipped ? "an array of items of" : "an item of",
              type, describe(gen->arena, value), is_many ? "; 'emits' hands on several" : "");
}

static Value fit_number(Gen *gen, Value value, const Item *item, int skipped) {
  Builder *b = &gen->b;
  Shape shape = shape_of(value.ir);
  if (!skipped && item->shape.rank == 0 && shape_size(&shape) == 1)
    return convert_implicitly(gen, to_scalar(gen, value, "the item"), item->element, "the item");
  if (shape.rank != skipped + item->shape.rank)
    return misfit(gen, value, item, skipped);
  for (int axis = skipped; axis < shape.rank; axis++) {
    shape.lengths[axis] = item->shape.lengths[axis - skipped];
    MlirValue wanted = ir_index(b, shape.lengths[axis]);
    MlirValue actual = extent_of(b, value.ir, axis);
    MlirValue agree = ir_compare(b, EQUAL, wanted, actual);
    if (is_integer_constant(agree, 0))
      return misfit(gen, value, item, skipped);
    gen_check(gen, agree, "the item must have length {}, not {}", VALUES(wanted, actual));
  }
  value = convert_implicitly(gen, value, item->element, "the item");
  if (is_error(value))
    return value;
  return with_ir(value,
                 ir_retype(b, value.ir, array_type(scalar_type_of(type_of(value.ir)), &shape)));
}

// A tuple serves as a struct with as many fields.
Value fit_item(Gen *gen, Value value, const Item *item, int skipped) {
  if (is_error(value))
    return value;
  if (is_number(value) && item->kind == VALUE_NUMBER)
    return fit_number(gen, value, item, skipped);
  if (!is_aggregate(value) || item->kind == VALUE_NUMBER || value.count != item->count ||
      (value.structure && value.structure != item->structure))
    return misfit(gen, value, item, skipped);
  Value *fields = ARENA_NEW(gen->arena, Value, item->count);
  for (int i = 0; i < item->count; i++)
    fields[i] = fit_item(gen, value.items[i], &item->fields[i], skipped);
  return make_aggregate(gen, item->structure, fields, item->count);
}

bool same_items(const Item *a, const Item *b) {
  bool same =
      a->kind == b->kind && a->element == b->element && a->structure == b->structure &&
      a->count == b->count && a->shape.rank == b->shape.rank &&
      memcmp(a->shape.lengths, b->shape.lengths, (size_t)a->shape.rank * sizeof(int64_t)) == 0;
  for (int i = 0; same && i < a->count; i++)
    same = same_items(&a->fields[i], &b->fields[i]);
  return same;
}

bool settle(Gen *gen, Channel *channel, const Item *item, const char *claim) {
  if (item && !channel->item) {
    channel->item = item;
    channel->settler = claim;
  } else if (item && !same_items(item, channel->item)) {
    fail(gen, "%s %s, but %s %s", claim, describe_item(gen, item), channel->settler,
         describe_item(gen, channel->item));
    return false;
  }
  return item;
}
