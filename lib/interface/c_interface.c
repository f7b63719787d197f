// dsp-c-interface. The work area holds the slots one after another, each as large as the bound of
// its largest buffer; the function and NAME_work_size compute that layout by the same code.
#include "lib/interface/c_interface.h"

#include "dialect/dsp/ops.h"
#include "dialect/dsp/remarks.h"
#include "dialect/ir/control.h"
#include "dialect/stream/function.h"
#include "lib/interface/bounds.h"
#include "lib/interface/size_type.h"
#include "lib/interface/slots.h"
#include "lib/lower/number.h"
#include "lib/narrow/narrow.h"
#include "lib/passes.h"

typedef struct {
  Arena *arena;
  MlirOperation function;
  intptr_t old_count; // of its arguments
  const CInterface *interface;
  Slots slots;
  bool is_fixed; // the size of its work area must be a constant
} Converter;

// On a 32-bit target the function refuses a longer input, and the size functions take the longest.
static MlirValue add_length(Builder *b, bool is_checked) {
  MlirValue length = size_to_index(b, block_add(b, b->block, size_type(b)));
  if (!has_narrow_sizes(b))
    return length;
  MlirValue most = ir_index(b, MAX_NARROW_INPUT);
  if (is_checked)
    dsp_check(b, ir_compare(b, LESS_EQUAL, length, most), TOO_LONG_INPUT, NO_VALUES);
  return ir_min(b, length, most);
}

static void check_buffer_length(MlirOperation alloc) {
  Builder b = builder_before(alloc);
  if (has_narrow_sizes(&b))
    dsp_check(&b,
              ir_compare_unsigned(&b, LESS_EQUAL, ir_alloc_length(&b, alloc),
                                  ir_index(&b, MAX_NARROW_LENGTH)),
              "this array is too large for a 32-bit target", NO_VALUES);
}

// Adds the C parameters to a block: arrays with their run-time lengths, then scalars. Returns what
// stands for each of the function's own arguments; without pointers, a buffer has nothing.
static MlirValue *add_parameters(const Converter *c, Builder *b, bool with_pointers) {
  MlirValue *values = ARENA_NEW(c->arena, MlirValue, c->old_count);
  for (int scalars = 0; scalars < 2; scalars++) {
    intptr_t next = 0;
    for (int i = 0; i < c->interface->parameter_count; i++) {
      const Port *port = &c->interface->parameters[i];
      intptr_t end =
          next + (port->shape.rank ? 1 + dynamic_count(&port->shape) : part_count(port->element));
      for (; next < end; next++) {
        MlirValue old = argument(body_of(c->function, 0), next);
        if ((port->shape.rank == 0) != scalars)
          continue;
        if (scalars)
          values[next] = block_add(b, b->block, type_of(old));
        else if (!is_buffer(old))
          values[next] = add_length(b, with_pointers);
        else if (with_pointers)
          values[next] = ir_pointer_to_buffer(b, block_add(b, b->block, pointer_type(b->context)),
                                              type_of(old));
      }
    }
  }
  return values;
}

static MlirValue no_bound(const Converter *c, MlirOperation alloc) {
  if (c->is_fixed)
    error_at(alloc, "the length of this array depends on the data or on a run-time parameter and "
                    "has no bound, so the state of a stream cannot hold it; limit it with "
                    "minimum() or require()");
  else
    error_at(alloc, "the length of this array depends on the data and has no bound, so an object "
                    "cannot hold it without a heap; limit it with minimum() or take a slice");
  return NO_VALUE;
}

// Null, after reporting, if the length has no bound. It is negative only where a check would fail.
static MlirValue bound_length(const Converter *c, Builder *b, Bounds *bounds, MlirOperation alloc,
                              MlirValue length) {
  MlirValue high = c->is_fixed ? NO_VALUE : range_of(bounds, length).high;
  if (high.ptr) // the upper limit is beyond any memory, and keeps sizes in bytes from wrapping
    return ir_clamp(b, high, ir_index(b, 0), ir_index(b, INT64_C(1) << 50));
  bool is_whole = operand_count(alloc) > 0 && mlirValueEqual(length, operand(alloc, 0));
  int64_t ceiling = is_whole ? constant_ceiling(bounds, alloc) : DYNAMIC;
  return ceiling == DYNAMIC ? no_bound(c, alloc) : ir_index(b, ceiling);
}

// A slot. While a fork runs, it holds a buffer for each worker, `stride` bytes apart.
typedef struct {
  MlirValue offset, size;
  MlirValue stride, workers;
} Place;

static void raise_to(Builder *b, MlirValue *most, MlirValue value) {
  *most = most->ptr ? ir_max(b, *most, value) : value;
}

static MlirValue aligned(Builder *b, MlirValue bytes) {
  return ir_round_down(b, ir_plus(b, bytes, BUFFER_ALIGNMENT - 1), BUFFER_ALIGNMENT);
}

// There are no more workers than turns, nor more turns than the counter has values.
static MlirValue bound_workers(const Converter *c, Builder *b, Bounds *bounds, const Fork *fork) {
  MlirValue threads = ir_index(b, settings_of(fork->loop).threads);
  Range counter = range_of(bounds, argument(body_of(fork->loop, 0), 0));
  return !c->is_fixed && counter.low.ptr && counter.high.ptr
             ? ir_clamp(b, ir_sub(b, counter.high, counter.low), ir_index(b, 1), threads)
             : threads;
}

// The slots, and after them one whose offset is the size of the area. NULL after an error.
static Place *lay_out(const Converter *c, Builder *b, Bounds *bounds) {
  Place *places = ARENA_NEW(c->arena, Place, c->slots.slot_count + 1);
  for (ptrdiff_t i = 0; i < arrlen(c->slots.sites); i++) {
    Site site = c->slots.sites[i];
    Place *place = &places[site.slot];
    MlirValue length = operand_count(site.alloc)
                           ? bound_length(c, b, bounds, site.alloc, operand(site.alloc, 0))
                           : ir_alloc_length(b, site.alloc);
    if (!length.ptr)
      return NULL;
    MlirValue bytes = ir_times(b, length, (int64_t)alloc_element_size(site.alloc));
    if (site.fork) {
      raise_to(b, &place->stride, aligned(b, bytes));
      raise_to(b, &place->workers, bound_workers(c, b, bounds, site.fork));
      bytes = ir_mul(b, place->stride, place->workers);
    }
    raise_to(b, &place->size, bytes);
  }
  places[0].offset = ir_index(b, 0);
  for (int slot = 0; slot < c->slots.slot_count; slot++)
    places[slot + 1].offset = ir_add(b, places[slot].offset, aligned(b, places[slot].size));
  return places;
}

static void place_in_work_area(Site site, const Place *place, MlirValue work) {
  Builder b = builder_before(site.alloc);
  MlirValue offset = place->offset;
  if (site.fork)
    offset = ir_add(&b, offset, ir_mul(&b, place->stride, site.fork->worker));
  check_buffer_length(site.alloc);
  place_buffer(site.alloc, ir_pointer_offset(&b, work, offset));
}

typedef struct {
  Builder b;
  MlirOperation op;
  Bounds *bounds;
} SizeFunction;

static SizeFunction begin_size_function(const Converter *c, const char *suffix) {
  SizeFunction size = {.b = builder_before(c->function)};
  const char *name = arena_format(c->arena, "%s_%s", c->interface->name, suffix);
  size.op = ir_function(&size.b, name, block_like(&size.b, NO_VALUES));
  builder_enter(&size.b, body_of(size.op, 0));
  size.bounds =
      bounds_create(size.b, c->function, (Values){add_parameters(c, &size.b, false), c->old_count});
  return size;
}

static bool end_size_function(SizeFunction *size, MlirValue value) {
  ir_return(&size->b, value.ptr ? VALUES(index_to_size(&size->b, value)) : NO_VALUES);
  function_update_type(size->op);
  bounds_destroy(size->bounds);
  return value.ptr;
}

// The function that gives the product of a result's axes from `first` to before `end`.
static bool add_length_function(const Converter *c, const char *suffix, const Output *output,
                                int first, int end, bool *is_counted) {
  SizeFunction size = begin_size_function(c, suffix);
  MlirValue product = ir_index(&size.b, 1);
  for (int axis = first; product.ptr && axis < end; axis++) {
    MlirValue old = output->lengths[axis];
    MlirValue length = old.ptr ? bound_length(c, &size.b, size.bounds, output->alloc, old)
                               : ir_index(&size.b, output->port.shape.lengths[axis]);
    *is_counted |= old.ptr && !is_exact(range_of(size.bounds, old));
    product = length.ptr ? ir_mul(&size.b, product, length) : NO_VALUE;
  }
  return end_size_function(&size, product);
}

static bool describe_result(const Converter *c, int index, CResult *result) {
  const Output *output = &c->slots.outputs[index];
  int rank = output->port.shape.rank;
  *result =
      (CResult){.port = output->port,
                .name = c->interface->result_count > 1 ? arena_format(c->arena, "result%d", index)
                                                       : "result"};
  bool bounded = add_length_function(c, arena_format(c->arena, "%s_len", result->name), output, 0,
                                     rank, &result->is_counted);
  for (int axis = 0; bounded && rank > 1 && axis < rank; axis++)
    bounded = add_length_function(c, arena_format(c->arena, "%s_dim%d", result->name, axis), output,
                                  axis, axis + 1, &result->is_counted);
  return bounded;
}

static void write_count(MlirOperation exit, const Output *output, MlirValue pointer) {
  Builder b = builder_before(exit);
  Extents extents = output_extents(&b, output);
  ir_store_value(&b, index_to_size(&b, extents_product(&b, &extents)), pointer, 0);
}

// Returns the size of the work area, or null after an error.
static MlirValue convert_function(const Converter *c) {
  MlirBlock body = body_of(c->function, 0);
  Builder b = builder_before(mlirBlockGetFirstOperation(body));
  MlirType pointer = pointer_type(b.context);
  MlirValue *values = add_parameters(c, &b, true);
  MlirValue *known = c->is_fixed ? ARENA_NEW(c->arena, MlirValue, c->old_count) : values;
  Bounds *bounds = bounds_create(b, c->function, (Values){known, c->old_count});
  Place *places = lay_out(c, &b, bounds);
  bounds_destroy(bounds);
  if (!places)
    return NO_VALUE;
  for (int slot = 0; slot < c->slots.slot_count; slot++)
    if (!defined_by(places[slot].offset, OP_CONSTANT).ptr) // LLVM would expand it at every address
      places[slot].offset = ir_opaque(&b, places[slot].offset);

  for (int i = 0; i < c->interface->result_count; i++) {
    check_buffer_length(c->slots.outputs[i].alloc);
    place_buffer(c->slots.outputs[i].alloc, block_add(&b, body, pointer));
    if (c->interface->results[i].is_counted)
      write_count(mlirBlockGetTerminator(body), &c->slots.outputs[i], block_add(&b, body, pointer));
  }
  MlirValue work = block_add(&b, body, pointer);
  for (ptrdiff_t i = 0; i < arrlen(c->slots.sites); i++)
    place_in_work_area(c->slots.sites[i], &places[c->slots.sites[i].slot], work);
  for (intptr_t i = 0; i < c->old_count; i++)
    mlirValueReplaceAllUsesOfWith(argument(body, i), values[i]);
  finish_interface(c->function, &c->slots, c->old_count);
  return places[c->slots.slot_count].offset;
}

static bool add_size_functions(const Converter *c, CInterface *interface) {
  CResult *results = ARENA_NEW(c->arena, CResult, interface->result_count);
  interface->results = results;
  for (int i = 0; i < interface->result_count; i++)
    if (!describe_result(c, i, &results[i]))
      return false;
  SizeFunction size = begin_size_function(c, "work_size");
  const Place *places = lay_out(c, &size.b, size.bounds);
  MlirValue bytes = places ? places[c->slots.slot_count].offset : NO_VALUE;
  if (places)
    constant_integer(bytes, &interface->work_size);
  return end_size_function(&size, bytes);
}

static bool convert_with_fixed_area(const Converter *c, CInterface *interface) {
  CResult *results = ARENA_NEW(c->arena, CResult, interface->result_count);
  interface->results = results;
  for (int i = 0; i < interface->result_count; i++)
    results[i].port = c->slots.outputs[i].port;
  MlirValue size = convert_function(c);
  if (!size.ptr)
    return false;
  constant_integer(size, &interface->work_size);
  erase_dead_ops(c->function, false); // the code of the bounds
  function_make_internal(c->function);
  return true;
}

static bool convert(Arena *arena, MlirOperation function, CInterface *interface, bool is_fixed) {
  Converter c = {arena, function, argument_count(body_of(function, 0)), interface, {0}, is_fixed};
  Port *parameters = ports_of(function, PARAMETERS);
  bool done = assign_slots(function, &c.slots);
  *interface = (CInterface){
      .name = function_name(function),
      .parameters = arena_copy(arena, parameters, (size_t)arrlen(parameters) * sizeof(Port)),
      .parameter_count = (int)arrlen(parameters),
      .result_count = (int)arrlen(c.slots.outputs),
      .work_size = DYNAMIC};
  if (is_fixed)
    done = done && convert_with_fixed_area(&c, interface);
  else
    done = done && add_size_functions(&c, interface) && convert_function(&c).ptr;
  arrfree(parameters);
  slots_free(&c.slots);
  return done;
}

bool build_c_interface(Arena *arena, MlirOperation function, CInterface *interface) {
  return convert(arena, function, interface, false);
}

bool build_internal_interface(Arena *arena, MlirOperation function, CInterface *interface) {
  return convert(arena, function, interface, true);
}

bool pass_c_interface(MlirOperation module) {
  Arena arena = {0};
  MlirOperation *functions = functions_of(module);
  bool done = true;
  for (ptrdiff_t i = 0; done && i < arrlen(functions); i++)
    done = convert(&arena, functions[i], &(CInterface){0}, is_stream(functions[i]));
  arrfree(functions);
  arena_free(&arena);
  return done;
}
