// Every sliding read is described as that of a resampler, of which the others are special cases.
#include "lib/transform/reach.h"

// These keep the products of factors, offsets and lengths far from overflow.
enum { MAX_FACTOR = 1 << 16, MAX_PLAIN_OFFSET = 1 << 24 };

bool is_sweep(MlirOperation op) {
  switch (op_kind(op)) {
  case OP_MAP:
  case OP_REDUCE:
  case OP_SCATTER: return nest_rank(op) == 1 && nest_input_count(op) == 0;
  case OP_CONV: return !conv_of(op).history.ptr && !conv_of(op).autocorrelation;
  case OP_LMS: return !lms_of(op).history.ptr;
  case OP_UPFIRDN:
  case OP_IIR: return true;
  default: return false;
  }
}

bool has_state(MlirOperation sweep) {
  return op_kind(sweep) == OP_IIR || op_kind(sweep) == OP_LMS;
}

MlirValue sweep_length(Builder *b, MlirOperation sweep) {
  return is_nest(sweep) ? nest_extents(sweep).lengths[0] : extent_of(b, result(sweep, 0), 0);
}

Conv conv_along_signal(MlirOperation conv) {
  Conv given = conv_of(conv);
  int64_t samples = known_extent(given.x, 0);
  int64_t taps = known_extent(given.taps, 0);
  if (samples == DYNAMIC || (taps != DYNAMIC && taps <= samples))
    return given;
  return (Conv){.x = given.taps, .taps = given.x, .offset = given.offset, .length = given.length};
}

static bool is_factor(int64_t factor) {
  return factor > 0 && factor <= MAX_FACTOR;
}

// A read of the sample at the output's own place, and with taps of those before it.
static Read causal_read(MlirOperation user, intptr_t index, MlirValue taps) {
  return (Read){.signal = without_casts(operand(user, index)),
                .slides = true,
                .up = 1,
                .down = 1,
                .taps = taps};
}

// It slides if its index is a multiple of the nest's counter, plus values from outside the nest.
static Read element_read(MlirOperation nest, MlirOperation extract) {
  Read read = causal_read(extract, 0, NO_VALUE);
  Linear index = linear_of(operand(extract, 1));
  read.offset.constant = index.constant;
  read.down = 0;
  for (int i = 0; i < index.count; i++) {
    LinearTerm term = index.terms[i];
    if (mlirValueEqual(term.value, argument(body_of(nest, 0), 0)))
      read.down = term.factor;
    else if (is_defined_inside(term.value, nest))
      read.slides = false;
    else
      linear_add_term(&read.offset, term);
  }
  read.slides &= !index.too_complex && is_factor(read.down);
  return read;
}

static Read conv_read(MlirOperation op) {
  Conv conv = conv_along_signal(op);
  Read read = causal_read(op, mlirValueEqual(conv.x, operand(op, 0)) ? 0 : 1, conv.taps);
  linear_add_term(&read.offset, (LinearTerm){conv.offset, NO_AXIS, 1});
  return read;
}

static Read upfirdn_read(MlirOperation op) {
  Upfirdn upfirdn = upfirdn_of(op);
  Read read = causal_read(op, 0, upfirdn.taps);
  linear_add_term(&read.offset, (LinearTerm){upfirdn.offset, NO_AXIS, 1});
  read.slides = constant_integer(upfirdn.up, &read.up) && is_factor(read.up) &&
                constant_integer(upfirdn.down, &read.down) && is_factor(read.down);
  return read;
}

static Read *element_reads(MlirOperation nest) {
  Read *reads = NULL;
  MlirOperation *ops = ops_within(nest);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    if (op_kind(ops[i]) == OP_EXTRACT && rank_of(operand(ops[i], 0)) == 1)
      arrput(reads, element_read(nest, ops[i]));
  arrfree(ops);
  return reads;
}

Read *reads_of(MlirOperation sweep) {
  Read *reads = NULL;
  switch (op_kind(sweep)) {
  case OP_CONV: arrput(reads, conv_read(sweep)); break;
  case OP_UPFIRDN: arrput(reads, upfirdn_read(sweep)); break;
  case OP_IIR: arrput(reads, causal_read(sweep, 0, NO_VALUE)); break;
  case OP_LMS:
    arrput(reads, causal_read(sweep, 0, lms_of(sweep).weights));
    arrput(reads, causal_read(sweep, 1, NO_VALUE));
    break;
  default: return element_reads(sweep);
  }
  return reads;
}

MlirValue floor_quotient(Builder *b, MlirValue x, MlirValue divisor) {
  if (is_integer_constant(divisor, 1))
    return x;
  MlirValue is_negative = ir_compare(b, LESS, x, ir_index(b, 0));
  return ir_div(b, ir_select(b, is_negative, ir_sub(b, ir_plus(b, x, 1), divisor), x), divisor);
}

MlirValue ceiling_quotient(Builder *b, MlirValue x, MlirValue divisor) {
  return floor_quotient(b, ir_add(b, x, ir_plus(b, divisor, -1)), divisor);
}

MlirValue build_sum(Builder *b, const Linear *sum) {
  MlirValue total = ir_index(b, sum->constant);
  for (int i = 0; i < sum->count; i++) {
    LinearTerm term = sum->terms[i];
    MlirValue value =
        term.axis == NO_AXIS ? ir_to_index(b, term.value) : extent_of(b, term.value, term.axis);
    total = ir_add(b, total, ir_times(b, value, term.factor));
  }
  return total;
}

// A read under a branch may have any offset at all. Beyond these limits it meets no sample.
static MlirValue offset_of(Builder *b, MlirOperation sweep, const Read *read) {
  MlirValue offset = build_sum(b, &read->offset);
  int64_t known = 0;
  if (!is_nest(sweep) ||
      (constant_integer(offset, &known) && known > -MAX_PLAIN_OFFSET && known < MAX_PLAIN_OFFSET))
    return offset;
  return ir_clamp(b, offset, ir_times(b, sweep_length(b, sweep), -read->down),
                  extent_of(b, read->signal, 0));
}

// The start is rounded down, so that a resampler's offset from it is never negative.
Stretch samples_read(Builder *b, MlirOperation sweep, const Read *read, Stretch outputs) {
  MlirValue offset = offset_of(b, sweep, read);
  MlirValue first = ir_add(b, offset, ir_times(b, outputs.from, read->down));
  MlirValue last = ir_add(b, offset, ir_times(b, ir_plus(b, outputs.to, -1), read->down));
  if (read->taps.ptr)
    first =
        ir_sub(b, first, ir_max(b, ir_plus(b, extent_of(b, read->taps, 0), -1), ir_index(b, 0)));
  MlirValue up = ir_index(b, read->up);
  return (Stretch){floor_quotient(b, first, up), ir_plus(b, floor_quotient(b, last, up), 1)};
}
