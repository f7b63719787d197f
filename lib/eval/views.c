// Arrays while tracing. Each is a list of writes, so that a read finds the element that was put
// there, and only what is left at the end is stored.
#include "lib/eval/tracer.h"

#include <stdlib.h>

static MlirType index_type(const Tracer *tracer) {
  return mlirIndexTypeGet(tracer->b->context);
}

static Datum array_datum(Tracer *tracer, Symbol symbol) {
  return (Datum){.symbol = arena_copy(&tracer->machine.arena, &symbol, sizeof symbol)};
}

Datum blank_array(Tracer *tracer, MlirType scalar, const Shape *shape) {
  shape = arena_copy(&tracer->machine.arena, shape, sizeof *shape);
  return array_datum(tracer, (Symbol){.scalar = scalar, .shape = shape});
}

// A constant is made anew, since it may lie within what is traced.
Datum view_of(Tracer *tracer, MlirValue array) {
  if (constant_array(array).ptr)
    array = ir_dense_constant(tracer->b, constant_array(array));
  Shape shape = {.rank = rank_of(array)};
  for (int axis = 0; axis < shape.rank; axis++)
    shape.lengths[axis] = known_extent(array, axis);
  Symbol view = *blank_array(tracer, scalar_type_of(type_of(array)), &shape).symbol;
  view.value = array;
  return array_datum(tracer, view);
}

static Place place_of(Tracer *tracer, Datum flat) {
  if (!flat.symbol)
    return (Place){CONSTANT_ORIGIN, flat.scalar.integer};
  Linear sum = linear_of(flat.symbol->value);
  Place place = {0};
  for (; place.origin < arrlen(tracer->origins); place.origin++)
    if (linear_difference(sum, tracer->origins[place.origin], &place.offset))
      return place;
  arrput(tracer->origins, sum);
  return (Place){place.origin, 0};
}

Position position_at(Tracer *tracer, Datum array, const Datum *indices) {
  const Shape *shape = array.symbol->shape;
  MlirType index = index_type(tracer);
  Datum flat = indices[0];
  for (int axis = 1; axis < shape->rank; axis++) {
    if (shape->lengths[axis] == DYNAMIC)
      give_up(tracer, "the length of an array's rows is not a constant");
    flat = combine(tracer, OP_MULI, index, flat, known_integer(shape->lengths[axis]));
    flat = combine(tracer, OP_ADDI, index, flat, indices[axis]);
  }
  return (Position){place_of(tracer, flat), flat, indices};
}

Position nth_position(Tracer *tracer, Datum array, int64_t n) {
  const Shape *shape = array.symbol->shape;
  int64_t numbers[DSP_MAX_RANK] = {0};
  unravel(shape, n, numbers);
  Datum *indices = ARENA_NEW(&tracer->machine.arena, Datum, shape->rank);
  for (int axis = 0; axis < shape->rank; axis++)
    indices[axis] = known_integer(numbers[axis]);
  return (Position){{CONSTANT_ORIGIN, n}, known_integer(n), indices};
}

static bool is_same_place(Place a, Place b) {
  return a.origin == b.origin && a.offset == b.offset;
}

static bool surely_exists(const Symbol *array, Place place) {
  return place.origin == CONSTANT_ORIGIN && place.offset >= 0 &&
         place.offset < shape_size(array->shape);
}

// Off the path, they are 0 if `is_guarded`.
static void build_indices(Tracer *tracer, const Symbol *array, Position at, bool is_guarded,
                          MlirValue *indices) {
  MlirType index = index_type(tracer);
  Datum path = is_guarded ? tracer->path : known_integer(1);
  for (int axis = 0; axis < array->shape->rank; axis++)
    indices[axis] =
        value_of(tracer, either(tracer, index, path, at.indices[axis], known_integer(0)), index);
}

static Datum load(Tracer *tracer, const Symbol *array, Position at) {
  for (ptrdiff_t i = 0; i < arrlen(tracer->trace.loads); i++) {
    Load earlier = tracer->trace.loads[i];
    if (is_same_place(earlier.place, at.place) &&
        mlirValueEqual(operand(defining_op(earlier.element), 0), array->value))
      return datum_of(tracer, earlier.element);
  }
  bool is_guarded = tracer->path.symbol && !surely_exists(array, at.place);
  if (is_guarded && shape_size(array->shape) <= 0)
    give_up(tracer, "it reads an array only under a condition");
  MlirValue indices[DSP_MAX_RANK];
  build_indices(tracer, array, at, is_guarded, indices);
  MlirValue element = ir_extract(tracer->b, array->value, indices);
  if (!is_guarded && !constant_array(array->value).ptr)
    arrput(tracer->trace.loads, ((Load){element, at.place}));
  return datum_of(tracer, element);
}

// The element as it was after `write`. Writes from another origin may or may not have hit it.
static Datum read_after(Tracer *tracer, const Symbol *array, const Write *write, Position at) {
  for (; write && write->at.place.origin == at.place.origin; write = write->previous)
    if (write->at.place.offset == at.place.offset)
      return write->element;
  if (!write)
    return array->value.ptr ? load(tracer, array, at) : (Datum){.scalar = {.re = 0, .im = 0}};
  if (!spend(&tracer->machine, 2)) {
    give_up(tracer, "it takes too many steps");
    return write->element;
  }
  Datum earlier = read_after(tracer, array, write->previous, at);
  MlirValue wanted = value_of(tracer, at.flat, index_type(tracer));
  MlirValue hits =
      ir_compare(tracer->b, EQUAL, wanted, value_of(tracer, write->at.flat, index_type(tracer)));
  return either(tracer, array->scalar, datum_of(tracer, hits), write->element, earlier);
}

Datum read_element(Tracer *tracer, Datum array, Position at) {
  return read_after(tracer, array.symbol, array.symbol->latest, at);
}

Datum write_element(Tracer *tracer, Datum array, Position at, Datum element) {
  Symbol written = *array.symbol;
  written.latest =
      arena_copy(&tracer->machine.arena, &(Write){at, element, written.latest}, sizeof(Write));
  return array_datum(tracer, written);
}

static bool is_small(const Tracer *tracer, const Shape *shape) {
  return shape_size(shape) != DYNAMIC && shape_size(shape) <= tracer->machine.budget->elements;
}

// The result has been written once at each place, and is a view of nothing.
Datum reshaped(Tracer *tracer, Datum array, const Shape *shape) {
  Datum copy = blank_array(tracer, array.symbol->scalar, shape);
  if (!is_small(tracer, shape) || shape_size(shape) != shape_size(array.symbol->shape))
    give_up(tracer, "the length of an array in it is not a small constant");
  for (int64_t n = 0; !tracer->trace.failure && n < shape_size(shape); n++) {
    Datum element = read_element(tracer, array, nth_position(tracer, array, n));
    copy = write_element(tracer, copy, nth_position(tracer, copy, n), element);
  }
  return copy;
}

static const Write *write_to(const Write *latest, const Write *stop, Place place) {
  while (latest != stop && !is_same_place(latest->at.place, place))
    latest = latest->previous;
  return latest == stop ? NULL : latest;
}

static int64_t write_count(const Write *latest) {
  int64_t count = 0;
  for (; latest; latest = latest->previous)
    count++;
  return count;
}

static const Write *latest_common_write(const Write *a, const Write *b) {
  int64_t lead = write_count(a) - write_count(b);
  for (; lead > 0 && a; lead--)
    a = a->previous;
  for (; lead < 0 && b; lead++)
    b = b->previous;
  while (a && b && a != b) {
    a = a->previous;
    b = b->previous;
  }
  return a;
}

Datum merge_arrays(Tracer *tracer, Datum condition, Datum if_true, Datum if_false) {
  if (!if_true.symbol->value.ptr ||
      !mlirValueEqual(if_true.symbol->value, if_false.symbol->value)) {
    if_true = reshaped(tracer, if_true, if_true.symbol->shape);
    if (!mlirTypeEqual(array_type(if_true.symbol->scalar, if_true.symbol->shape),
                       array_type(if_true.symbol->scalar, if_false.symbol->shape)))
      give_up(tracer, "the length of an array in it is not a constant");
    if_false = reshaped(tracer, if_false, if_true.symbol->shape);
  }
  const Write *sides[] = {if_true.symbol->latest, if_false.symbol->latest};
  Symbol before = *if_true.symbol;
  before.latest = latest_common_write(sides[0], sides[1]);
  Datum chosen = array_datum(tracer, before);
  for (int side = 0; side < 2; side++) {
    for (const Write *write = sides[side]; write != before.latest; write = write->previous) {
      Position at = write->at;
      if (write_to(chosen.symbol->latest, before.latest, at.place))
        continue;
      bool exists = surely_exists(&before, at.place) || write_to(sides[!side], NULL, at.place);
      if (!exists && is_small(tracer, before.shape))
        return merge_arrays(tracer, condition, reshaped(tracer, if_true, before.shape), if_false);
      if (!exists || tracer->trace.failure) {
        give_up(tracer, "it writes an array only under a condition");
        return chosen;
      }
      Datum first = read_element(tracer, if_true, at);
      Datum element =
          either(tracer, before.scalar, condition, first, read_element(tracer, if_false, at));
      chosen = write_element(tracer, chosen, at, element);
    }
  }
  return chosen;
}

static int compare_offsets(const void *a, const void *b) {
  int64_t left = ((const Write *)a)->at.place.offset;
  int64_t right = ((const Write *)b)->at.place.offset;
  return (left > right) - (left < right);
}

// The writes that are not overwritten, in an order in which they can be made. An stb_ds array.
static Write *lasting_writes(const Symbol *array) {
  Write *writes = NULL;
  bool has_one_origin = true;
  for (const Write *write = array->latest; write; write = write->previous) {
    has_one_origin &= write->at.place.origin == array->latest->at.place.origin;
    ptrdiff_t later = 0;
    while (later < arrlen(writes) && !is_same_place(writes[later].at.place, write->at.place))
      later++;
    if (later == arrlen(writes))
      arrins(writes, 0, *write);
  }
  if (writes && has_one_origin)
    qsort(writes, arrlenu(writes), sizeof *writes, compare_offsets);
  return writes;
}

// How many of these writes of bits or bytes make one word.
static int adjacent_count(const Write *writes, ptrdiff_t count, DspElement element) {
  int most = dsp_element_size(element) == 1 ? WORD_BITS / bits_of(element) : 1;
  Place first = writes[0].at.place;
  int n = 1;
  while (n < most && n < count &&
         is_same_place(writes[n].at.place, (Place){first.origin, first.offset + n}))
    n++;
  return n;
}

static MlirValue build_store(Tracer *tracer, const Symbol *array, MlirValue target,
                             const Write *writes, int count) {
  Builder *b = tracer->b;
  MlirValue indices[DSP_MAX_RANK];
  build_indices(tracer, array, writes[0].at, false, indices);
  if (count == 1)
    return ir_insert(b, value_of(tracer, writes[0].element, array->scalar), target, indices);
  MlirValue word = ir_integer(b, element_type(b->context, DSP_I64), 0);
  for (int i = 0; i < count; i++) {
    MlirValue element = value_of(tracer, writes[i].element, array->scalar);
    MlirValue wide = ir_cast(b, OP_EXTUI, element, type_of(word));
    word = ir_or(b, word,
                 ir_binary(b, OP_SHLI, wide, ir_like(b, word, i * bits_of(element_of(element)))));
  }
  return dsp_unpack(b, word, target, indices, count);
}

// An array of bits that fits in a word is made whole, so that loops can carry that word instead.
MlirValue build_array(Tracer *tracer, Datum datum) {
  const Symbol *array = datum.symbol;
  DspElement element = element_of_type(array->scalar);
  bool is_register = element == DSP_BOOL && is_small(tracer, array->shape) && array->latest &&
                     shape_size(array->shape) <= WORD_BITS;
  for (const Write *write = array->latest; write; write = write->previous)
    is_register &= write->at.place.origin == CONSTANT_ORIGIN;
  if (is_register || !array->value.ptr)
    array = reshaped(tracer, datum, array->shape).symbol;

  Extents extents = {.rank = array->shape->rank};
  for (int axis = 0; axis < extents.rank; axis++)
    extents.lengths[axis] = ir_index(tracer->b, array->shape->lengths[axis]);
  MlirValue built = array->value.ptr ? array->value : dsp_blank(tracer->b, &extents, array->scalar);
  Write *writes = lasting_writes(array);
  for (ptrdiff_t i = 0; i < arrlen(writes);) {
    int count = adjacent_count(writes + i, arrlen(writes) - i, element);
    built = build_store(tracer, array, built, writes + i, count);
    i += count;
  }
  arrfree(writes);
  return built;
}
