// dsp-hosted-interface: makes a function a DspEntry, for `run` and for executables. Buffers come
// from the call's heap as they are reached, so no size has to be bounded beforehand.
#include "dialect/dsp/ops.h"
#include "dialect/ir/control.h"
#include "lib/interface/slots.h"
#include "lib/lower/number.h"
#include "lib/passes.h"
#include "lib/runtime/program.h"

_Static_assert((int)MAX_CHECK_DETAILS <= (int)DSP_MAX_DETAILS, "a call holds a check's details");

static size_t length_offset(ptrdiff_t port, int axis) {
  return (size_t)port * sizeof(DspArray) + offsetof(DspArray, shape) +
         (size_t)axis * sizeof(int64_t);
}

static size_t data_offset(ptrdiff_t port) {
  return (size_t)port * sizeof(DspArray) + offsetof(DspArray, data);
}

static void read_arguments(Builder *b, MlirOperation function, MlirValue arguments) {
  MlirBlock body = body_of(function, 0);
  Port *ports = ports_of(function, PARAMETERS);
  intptr_t next = 0;
  for (ptrdiff_t i = 0; i < arrlen(ports); i++) {
    const Shape *shape = &ports[i].shape;
    MlirValue data = ir_pointer_load(b, pointer_type(b->context), arguments, data_offset(i));
    size_t part_size = dsp_element_size(component_of(ports[i].element));
    for (int part = 0; part < (shape->rank ? 1 : part_count(ports[i].element)); part++) {
      MlirValue old = argument(body, next++);
      mlirValueReplaceAllUsesOfWith(
          old, shape->rank ? ir_pointer_to_buffer(b, data, type_of(old))
                           : ir_pointer_load(b, type_of(old), data, part * part_size));
    }
    for (int axis = 0; axis < shape->rank; axis++) {
      if (shape->lengths[axis] != DYNAMIC)
        continue;
      MlirValue length =
          ir_pointer_load(b, element_type(b->context, DSP_I64), arguments, length_offset(i, axis));
      mlirValueReplaceAllUsesOfWith(argument(body, next++), ir_to_index(b, length));
    }
  }
  arrfree(ports);
}

// The heap's slots are those of the function, its results, and then the former again for each
// worker.
static MlirValue worker_slot(Builder *b, const Slots *slots, MlirValue worker, int slot) {
  return ir_plus(b, ir_times(b, worker, slots->slot_count),
                 slots->slot_count + arrlen(slots->outputs) + slot);
}

static MlirValue reserve(MlirOperation alloc, MlirValue call, MlirValue slot) {
  Builder b = builder_before(alloc);
  MlirValue count = ir_alloc_length(&b, alloc);
  MlirValue size = ir_index(&b, (int64_t)alloc_element_size(alloc));
  MlirValue pointer =
      dsp_call(&b, "dsp_reserve", pointer_type(b.context), VALUES(call, slot, count, size));
  dsp_check(&b, ir_not(&b, ir_is_null(&b, pointer)),
            "out of memory: an array of {} numbers is too large", VALUES(count));
  place_buffer(alloc, pointer);
  return pointer;
}

static void reserve_site(const Slots *slots, Site site, MlirValue call) {
  Builder b = builder_before(site.alloc);
  reserve(site.alloc, call,
          site.fork ? worker_slot(&b, slots, site.fork->worker, site.slot)
                    : ir_index(&b, site.slot));
}

static void prepare_fork(const Slots *slots, const Fork *fork, MlirValue call) {
  Builder b = builder_before(fork->loop);
  MlirValue status = dsp_call(&b, "dsp_prepare_workers", element_type(b.context, DSP_I32),
                              VALUES(call, worker_slot(&b, slots, fork->workers, 0)));
  dsp_check(&b, ir_compare(&b, EQUAL, status, ir_like(&b, status, 0)), "out of memory", NO_VALUES);
}

static void write_lengths(Builder *b, const Output *output, ptrdiff_t index, MlirValue results) {
  Extents extents = output_extents(b, output);
  for (int axis = 0; axis < extents.rank; axis++)
    ir_pointer_store(b, ir_to_i64(b, extents.lengths[axis]), results, length_offset(index, axis));
}

static void leave_details(Builder *b, MlirOperation check, MlirValue call, const Fork *fork) {
  MlirValue details[DSP_MAX_DETAILS];
  for (intptr_t k = 0; k < DSP_MAX_DETAILS; k++) {
    bool is_given = k + 1 < operand_count(check);
    details[k] = is_given ? operand(check, k + 1) : ir_index(b, 0);
    if (!is_floating(element_of(details[k])))
      details[k] = ir_to_real(b, details[k], DSP_F64);
    if (is_given && !fork)
      ir_pointer_store(b, details[k], call,
                       offsetof(DspCall, details) + (size_t)k * sizeof(double));
  }
  if (fork)
    dsp_call(b, "dsp_offer_details", (MlirType){0},
             VALUES(call, fork->share, details[0], details[1], details[2], details[3]));
}

// A check that fails leaves its details in the call first.
static void report_details(MlirOperation function, const Slots *slots, MlirValue call) {
  MlirOperation *ops = ops_within(function);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    if (op_kind(ops[i]) != OP_CHECK || operand_count(ops[i]) == 1)
      continue;
    Builder b = builder_before(ops[i]);
    Branch failing = branch_begin(&b, ir_not(&b, operand(ops[i], 0)));
    leave_details(&b, ops[i], call, fork_around(slots->forks, ops[i]));
    dsp_check(&b, ir_bool(&b, false), check_message(ops[i]), NO_VALUES);
    branch_end(&b, &failing, NO_VALUES);
    mlirOperationDestroy(ops[i]);
  }
  arrfree(ops);
}

static void host(MlirOperation function, const Slots *slots) {
  MlirBlock body = body_of(function, 0);
  intptr_t old_count = argument_count(body);
  Builder b = builder_before(mlirBlockGetFirstOperation(body));
  MlirValue call = block_add(&b, body, pointer_type(b.context));
  MlirValue arguments = block_add(&b, body, pointer_type(b.context));
  MlirValue results = block_add(&b, body, pointer_type(b.context));

  for (ptrdiff_t i = 0; i < arrlen(slots->outputs); i++) {
    Builder end = builder_before(mlirBlockGetTerminator(body));
    write_lengths(&end, &slots->outputs[i], i, results);
    Builder here = builder_before(slots->outputs[i].alloc);
    MlirValue data = reserve(slots->outputs[i].alloc, call, ir_index(&here, slots->slot_count + i));
    ir_pointer_store(&end, data, results, data_offset(i));
  }
  for (ptrdiff_t i = 0; i < arrlen(slots->sites); i++)
    reserve_site(slots, slots->sites[i], call);
  for (ptrdiff_t i = 0; i < arrlen(slots->forks); i++)
    prepare_fork(slots, &slots->forks[i], call);
  report_details(function, slots, call);
  b = builder_before(mlirBlockGetFirstOperation(body));
  read_arguments(&b, function, arguments);
  finish_interface(function, slots, old_count);
}

bool pass_hosted_interface(MlirOperation module) {
  MlirOperation *functions = functions_of(module);
  bool done = true;
  for (ptrdiff_t i = 0; done && i < arrlen(functions); i++) {
    Slots slots;
    done = assign_slots(functions[i], &slots);
    if (done)
      host(functions[i], &slots);
    slots_free(&slots);
  }
  arrfree(functions);
  return done;
}
