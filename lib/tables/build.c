// Builds what a plan needs and no more, on demand. Checks wait until something that they may guard
// is built, so that many of them can be tested at once.
#include "dialect/ir/control.h"
#include "lib/tables/fill.h"
#include "lib/tables/plan.h"

enum { MAX_PLAIN_CHECKS = 2 };

typedef struct {
  const Plan *plan;
  Builder *b;
  Budget *budget;
  Tables *tables;
  ValueMap built;
  MlirValue *carriers;   // by number; null until it is built
  MlirOperation *checks; // stb_ds array: those that wait, whose operands are built
  bool failed;
} Writer;

static MlirValue build(Writer *writer, MlirValue value);

static void build_operands(Writer *writer, MlirOperation op) {
  for (intptr_t i = 0; i < operand_count(op); i++)
    build(writer, operand(op, i));
}

// Whether `check` is index < length, unsigned. A length is below 2^63, so this holds of all the
// indices between two of which it holds.
static bool is_index_check(MlirOperation check) {
  MlirOperation comparison = defined_by(operand(check, 0), OP_CMPI);
  if (!comparison.ptr || scalar_op_of(comparison).predicate != CMPI_ULT)
    return false;
  int64_t length = 0;
  return defined_by(operand(comparison, 1), OP_DIM).ptr ||
         (constant_integer(operand(comparison, 1), &length) && length >= 0 &&
          element_of(operand(comparison, 1)) == DSP_I64);
}

static bool is_implied(const MlirOperation *checks, ptrdiff_t which) {
  if (!is_index_check(checks[which]))
    return false;
  MlirOperation own = defining_op(operand(checks[which], 0));
  Linear index = linear_of(operand(own, 0));
  bool has_lower = false;
  bool has_higher = false;
  for (ptrdiff_t i = 0; i < arrlen(checks) && !(has_lower && has_higher); i++) {
    MlirOperation other = defining_op(operand(checks[i], 0));
    int64_t distance = 0;
    if (is_index_check(checks[i]) && same_value(operand(own, 1), operand(other, 1)) &&
        linear_difference(linear_of(operand(other, 0)), index, &distance) &&
        distance > -INT32_MAX && distance < INT32_MAX) {
      has_lower |= distance < 0 || (distance == 0 && i < which);
      has_higher |= distance > 0 || (distance == 0 && i < which);
    }
  }
  return has_lower && has_higher;
}

// If they do not all hold they run one by one, so that the first to fail is the one reported.
static void build_checks(Writer *writer) {
  Builder *b = writer->b;
  Branch branch = {0};
  if (arrlen(writer->checks) > MAX_PLAIN_CHECKS) {
    MlirValue all = ir_bool(b, true);
    for (ptrdiff_t i = 0; i < arrlen(writer->checks); i++)
      if (!is_implied(writer->checks, i))
        all = ir_and(b, all, value_map_get(&writer->built, operand(writer->checks[i], 0)));
    branch = branch_begin(b, ir_not(b, all));
  }
  for (ptrdiff_t i = 0; i < arrlen(writer->checks); i++)
    build_clone(b, writer->checks[i], &writer->built);
  if (branch.condition.ptr)
    branch_end(b, &branch, NO_VALUES);
  arrfree(writer->checks);
}

static MlirType word_type(const Writer *writer) {
  return element_type(writer->b->context, DSP_I64);
}

static MlirValue word_constant(const Writer *writer, uint64_t value) {
  return ir_integer(writer->b, word_type(writer), (int64_t)value);
}

static MlirValue to_word(const Writer *writer, MlirValue x) {
  OpKind kind = mlirTypeIsAIndex(type_of(x)) ? OP_INDEX_CAST : OP_EXTUI;
  return ir_cast(writer->b, kind, x, word_type(writer));
}

static MlirValue shifted(const Writer *writer, MlirValue word, int shift) {
  if (shift == 0)
    return word;
  return ir_binary(writer->b, shift < 0 ? OP_SHRUI : OP_SHLI, word,
                   word_constant(writer, (uint64_t)(shift < 0 ? -shift : shift)));
}

static MlirValue read_piece(Writer *writer, const Carrier *carrier) {
  MlirOperation read = defining_op(carrier->value);
  MlirValue position[DSP_MAX_RANK];
  for (intptr_t i = 1; i < operand_count(read); i++)
    position[i - 1] = carrier->is_whole ? ir_index(writer->b, 0) : build(writer, operand(read, i));
  if (!carrier->is_whole)
    build_checks(writer);
  return dsp_pack(writer->b, operand(read, 0), position, carrier->count);
}

static MlirValue build_carrier(Writer *writer, int number) {
  const Carrier *carrier = &writer->plan->circuit.carriers[number];
  if (!writer->carriers[number].ptr)
    writer->carriers[number] = carrier->count > 1 ? read_piece(writer, carrier)
                                                  : to_word(writer, build(writer, carrier->value));
  return writer->carriers[number];
}

static MlirValue build_moves(Writer *writer, const Recipe *recipe) {
  Builder *b = writer->b;
  MlirValue word = word_constant(writer, recipe->constant);
  for (int i = 0; i < recipe->move_count;) {
    const Move *first = &recipe->moves[i];
    MlirValue moved = word_constant(writer, 0);
    bool needs_mask = false;
    for (; i < recipe->move_count && moves_alike(first, &recipe->moves[i]); i++) {
      moved = ir_binary(b, OP_XORI, moved, build_carrier(writer, recipe->moves[i].carrier));
      needs_mask |= recipe->moves[i].needs_mask;
    }
    moved = shifted(writer, moved, first->shift);
    moved = needs_mask ? ir_and(b, moved, word_constant(writer, first->mask)) : moved;
    word = ir_binary(b, OP_XORI, word, moved);
  }
  return word;
}

static void note_table(Tables *tables, MlirAttribute contents, int key_bits) {
  tables->key_bits = key_bits > tables->key_bits ? key_bits : tables->key_bits;
  for (ptrdiff_t i = 0; i < arrlen(tables->contents); i++)
    if (mlirAttributeEqual(tables->contents[i], contents))
      return;
  arrput(tables->contents, contents);
}

static MlirValue build_word(Writer *writer, const Recipe *recipe, MlirValue value);

static MlirValue build_entry(Writer *writer, const Lookup *lookup, MlirValue value) {
  Builder *b = writer->b;
  MlirAttribute contents = fill_table(&writer->plan->circuit, lookup, value, writer->budget);
  if (!contents.ptr) {
    writer->failed = true;
    return ir_number(b, type_of(value), 0);
  }
  if (mlirDenseElementsAttrIsSplat(contents))
    return ir_constant(b, scalar_type_of(mlirAttributeGetType(contents)),
                       dense_element(contents, 0));
  note_table(writer->tables, contents, lookup->key_bits);
  MlirValue key = ir_to_index(b, build_word(writer, &lookup->key, value));
  return ir_extract(b, ir_dense_constant(b, contents), &key);
}

static MlirValue build_word(Writer *writer, const Recipe *recipe, MlirValue value) {
  MlirValue word = build_moves(writer, recipe);
  for (const Lookup *lookup = recipe->lookups; lookup; lookup = lookup->next) {
    MlirValue entry = to_word(writer, build_entry(writer, lookup, value));
    word = ir_binary(writer->b, OP_XORI, word, shifted(writer, entry, entry_shift(lookup->mask)));
  }
  return word;
}

static MlirValue follow_recipe(Writer *writer, const Recipe *recipe, MlirValue value) {
  if (is_floating(element_of(value)))
    return build_entry(writer, recipe->lookups, value);
  return ir_cast(writer->b, OP_TRUNCI, build_word(writer, recipe, value), type_of(value));
}

static bool may_trap(MlirOperation op) {
  OpKind kind = op_kind(op);
  return kind == OP_EXTRACT || kind == OP_INSERT || kind == OP_UNPACK ||
         (op_kind_has(kind, TRAIT_COSTLY) && !is_floating(element_of(result(op, 0))));
}

static MlirValue build(Writer *writer, MlirValue value) {
  MlirValue known = value_map_get(&writer->built, value);
  if (!mlirBlockEqual(defining_block(known), writer->plan->block))
    return known;
  const Recipe *recipe = pointer_map_get(writer->plan->recipes, value.ptr);
  if (recipe) {
    value_map_put(&writer->built, value, follow_recipe(writer, recipe, value));
  } else {
    MlirOperation op = defining_op(value);
    build_operands(writer, op);
    if (op_kind(op) == OP_MAP)
      build(writer, yielded(body_of(op, 0), 0));
    if (may_trap(op))
      build_checks(writer);
    build_clone(writer->b, op, &writer->built);
  }
  return value_map_get(&writer->built, value);
}

static void add_check(Writer *writer, MlirOperation check) {
  if (is_integer_constant(build(writer, operand(check, 0)), 1))
    return;
  for (ptrdiff_t i = 0; i < arrlen(writer->checks); i++)
    if (same_value(operand(writer->checks[i], 0), operand(check, 0)))
      return;
  build_operands(writer, check);
  arrput(writer->checks, check);
}

// All arrays are read before any is written, so that they can be updated in place.
static void build_scalars_of(Writer *writer, MlirValue value) {
  if (!is_array(value)) {
    build(writer, value);
  } else if (mlirBlockEqual(defining_block(value), writer->plan->block)) {
    for (intptr_t i = 0; i < operand_count(defining_op(value)); i++)
      build_scalars_of(writer, operand(defining_op(value), i));
  }
}

bool build_plan(const Plan *plan, Builder *b, Budget *budget, Tables *tables, MlirValue **results) {
  Arena arena = {0};
  Writer writer = {plan, b, budget, tables,
                   .carriers = ARENA_NEW(&arena, MlirValue, arrlen(plan->circuit.carriers))};
  FOR_EACH_OP (op, plan->block)
    if (op_kind(op) == OP_CHECK)
      add_check(&writer, op);
  build_checks(&writer);
  for (ptrdiff_t i = 0; i < arrlen(plan->trace.results); i++)
    build_scalars_of(&writer, plan->trace.results[i]);
  for (ptrdiff_t i = 0; i < arrlen(plan->trace.results); i++) {
    MlirValue value = build(&writer, plan->trace.results[i]);
    arrput(*results, value);
  }
  value_map_free(&writer.built);
  arena_free(&arena);
  return !writer.failed;
}
