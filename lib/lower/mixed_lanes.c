// Each 16 bytes of a part take half their lanes from the first half of the run, and half from the
// second.
#include "lib/lower/mixed_lanes.h"

enum { SEGMENT_BYTES = 16 };

// `element` is that of the reads so far, or a real one before the first.
static bool only_reads_runs(MlirOperation nest, MlirValue index, DspElement *element) {
  FOR_EACH_USE (use, index) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    intptr_t number = mlirOpOperandGetOperandNumber(use);
    if (op_kind(user) == OP_ADDI && !is_defined_inside(operand(user, 1 - number), nest)) {
      if (!only_reads_runs(nest, result(user, 0), element))
        return false;
      continue;
    }
    if (op_kind(user) != OP_EXTRACT || number != operand_count(user) - 1)
      return false;
    DspElement read = element_of(result(user, 0));
    if (part_count(read) != 2 || (part_count(*element) == 2 && read != *element))
      return false;
    *element = read;
  }
  return true;
}

bool can_mix_lanes(MlirOperation nest) {
  FOR_EACH_OP (op, body_of(nest, 0))
    if (mlirOperationGetNumRegions(op) > 0)
      return false;
  DspElement element = DSP_BOOL;
  return only_reads_runs(nest, argument(body_of(nest, 0), nest_rank(nest) - 1), &element) &&
         part_count(element) == 2 &&
         (op_kind(nest) == OP_REDUCE ||
          (op_kind(nest) == OP_MAP && element_of(result(nest, 0)) == element));
}

// Which element of the run a lane holds.
static int64_t element_in(const Array *array, int lane, int lanes) {
  int half = SEGMENT_BYTES / (int)dsp_element_size(array->element);
  if (lanes <= 2 * half)
    return lane;
  return lane / (2 * half) * half + lane % half + lane / half % 2 * (lanes / 2);
}

Number load_mixed(Builder *b, const Array *array, MlirValue position, int lanes) {
  MlirValue run = ir_load(b, array->buffer, ir_times(b, position, 2), 2 * lanes);
  int64_t picks[2][MAX_LANES];
  for (int lane = 0; lane < lanes; lane++)
    for (int part = 0; part < 2; part++)
      picks[part][lane] = 2 * element_in(array, lane, lanes) + part;
  MlirValue re = ir_shuffle(b, run, run, lanes, picks[0]);
  return (Number){re, ir_shuffle(b, run, run, lanes, picks[1])};
}

void store_mixed(Builder *b, const Array *array, MlirValue position, Number value) {
  int lanes = lanes_of(value.re);
  int64_t picks[2 * MAX_LANES];
  for (int lane = 0; lane < lanes; lane++)
    for (int part = 0; part < 2; part++)
      picks[2 * element_in(array, lane, lanes) + part] = part * lanes + lane;
  ir_store(b, ir_shuffle(b, value.re, value.im, 2 * lanes, picks), array->buffer,
           ir_times(b, position, 2));
}
