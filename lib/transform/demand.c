// dsp-demand: an array that is only read in part is only computed in part. Operations are visited
// last to first, and one that shrinks reads only a part of its own operands, so the demand travels
// back along a chain. No check depends on an array's elements, so they all stay.
#include "dialect/dsp/remarks.h"
#include "dialect/ir/control.h"
#include "lib/passes.h"
#include "lib/transform/elements.h"
#include "lib/transform/slices.h"

enum {
  MAX_READS = 8,     // each gets its own copy of the code
  MAX_STRETCHES = 3, // likewise, of a larger kernel
  MAX_ELEMENTS = 64,
  MAX_CHAIN = 6,
  MAX_STEPS = 256, // each walks the whole module
  TYPICAL_LENGTH = 1 << 14,
  LEAST_SAVING = 16, // as a fraction of the length
};

// All the uses of an array, where each is a tensor.extract.
typedef struct {
  MlirOperation at[MAX_READS];
  int count;
} Reads;

static bool repeats_earlier(MlirOperation read, MlirOperation earlier) {
  MlirOperation level = ancestor_in(mlirOperationGetBlock(earlier), read);
  return level.ptr && mlirOperationIsBeforeInBlock(earlier, level) &&
         same_value(result(earlier, 0), result(read, 0));
}

// The two parts of a bin are one read. Returns whether it could be added.
static bool add_read(Reads *reads, MlirOperation read) {
  for (int i = 0; i < reads->count; i++) {
    bool is_later = repeats_earlier(read, reads->at[i]);
    if (is_later || repeats_earlier(reads->at[i], read)) {
      MlirOperation kept = is_later ? reads->at[i] : read;
      mlirValueReplaceAllUsesOfWith(result(is_later ? read : reads->at[i], 0), result(kept, 0));
      reads->at[i] = kept;
      return true;
    }
  }
  if (reads->count == MAX_READS)
    return false;
  reads->at[reads->count++] = read;
  return true;
}

// None if the array is also used whole.
static Reads reads_of(MlirValue array) {
  FOR_EACH_USE (use, array)
    if (op_kind(mlirOpOperandGetOwner(use)) != OP_EXTRACT)
      return (Reads){0};
  Reads reads = {0};
  FOR_EACH_USE (use, array) {
    MlirOperation read = mlirOpOperandGetOwner(use);
    if (!is_unused(result(read, 0)) && !add_read(&reads, read))
      return (Reads){0};
  }
  return reads;
}

// At most how often `op` runs for each run of `producer`, up to more than MAX_ELEMENTS.
static int64_t runs_per(MlirOperation op, MlirOperation producer) {
  int64_t runs = 1;
  while (runs <= MAX_ELEMENTS &&
         !mlirBlockEqual(mlirOperationGetBlock(op), mlirOperationGetBlock(producer))) {
    op = mlirOperationGetParentOperation(op);
    if (op_kind(op) == OP_IF)
      continue;
    int64_t turns = NO_BOUND;
    if (is_nest(op) && nest_rank(op) == 1)
      turns = upper_bound(linear_of(nest_extents(op).lengths[0]));
    runs *= turns < 1 || turns > MAX_ELEMENTS ? MAX_ELEMENTS + 1 : turns;
  }
  return runs;
}

// Whether only branches lie between the two, so that arrays may be computed there instead.
static bool runs_once_per(MlirOperation op, MlirOperation producer) {
  while (!mlirBlockEqual(mlirOperationGetBlock(op), mlirOperationGetBlock(producer))) {
    op = mlirOperationGetParentOperation(op);
    if (op_kind(op) != OP_IF)
      return false;
  }
  return true;
}

static int64_t elements_read(const Reads *reads, MlirOperation producer) {
  int64_t count = 0;
  for (int i = 0; i < reads->count; i++)
    count += runs_per(reads->at[i], producer);
  return count;
}

static int64_t likely_length(MlirValue array) {
  return known_extent(array, 0) == DYNAMIC ? TYPICAL_LENGTH : known_extent(array, 0);
}

static bool is_recursion(MlirOperation op) {
  return op_kind(op) == OP_IIR || op_kind(op) == OP_LMS;
}

// dsp-wiener-khinchin does better with the transform of an autocorrelation.
static bool can_take_bins(MlirOperation op) {
  MlirOperation source = defined_by(without_casts(dft_of(op).x), OP_CONV);
  return dft_of(op).kind != IRFFT && !(source.ptr && conv_of(source).autocorrelation);
}

// Whether a demand for part of an array would reach a kernel. Fusion does the rest.
static bool reaches_kernel(MlirValue array, int depth) {
  MlirOperation op = defining_op(array);
  if (rank_of(array) != 1 || depth == 0)
    return false;
  switch (op_kind(op)) {
  case OP_CONV:
  case OP_UPFIRDN: return true;
  case OP_IIR:
  case OP_LMS: return is_unused(result(op, 1));
  case OP_DFT: return can_take_bins(op);
  case OP_CAST:
  case OP_RATE: return reaches_kernel(operand(op, 0), depth - 1);
  case OP_MAP: break;
  default: return false;
  }
  bool reaches = false;
  for (int i = 0; i < nest_input_count(op); i++)
    reaches = reaches || reaches_kernel(operand(op, i), depth - 1);
  FOR_EACH_OP (inner, body_of(op, 0))
    reaches = reaches || (reads_stretch(inner) && reaches_kernel(operand(inner, 0), depth - 1));
  return reaches;
}

static Upfirdn as_upfirdn(Builder *b, MlirOperation filter) {
  if (op_kind(filter) == OP_UPFIRDN)
    return upfirdn_of(filter);
  Conv conv = conv_of(filter);
  MlirValue one = ir_index(b, 1);
  return (Upfirdn){conv.x, conv.taps, one, one, conv.offset, conv.length};
}

//===----------------------------------------------------------------------===//
// Single elements
//===----------------------------------------------------------------------===//

// What the body of a one-dimensional nest receives at an index.
static Values arguments_at(Builder *b, MlirOperation nest, MlirValue index, MlirValue *arguments) {
  arguments[0] = index;
  for (int i = 0; i < nest_input_count(nest); i++)
    arguments[1 + i] = extract_broadcast(b, operand(nest, i), &index, 1);
  return (Values){arguments, 1 + nest_input_count(nest)};
}

static MlirValue map_element(Builder *b, MlirOperation map, MlirValue index) {
  MlirValue arguments[1 + MAX_NEST_INPUTS] = {0};
  return build_inline(b, body_of(map, 0), arguments_at(b, map, index, arguments));
}

// The index that a read in the body of a nest has at one of its points.
static MlirValue index_read_at(Builder *b, MlirOperation read, MlirValue point) {
  MlirOperation nest = mlirOperationGetParentOperation(read);
  MlirValue arguments[1 + MAX_NEST_INPUTS] = {0};
  Values given = arguments_at(b, nest, point, arguments);
  ValueMap copies = {0};
  for (intptr_t i = 0; i < given.count; i++)
    value_map_put(&copies, argument(body_of(nest, 0), i), given.at[i]);
  FOR_EACH_OP (op, body_of(nest, 0))
    if (mlirOperationIsBeforeInBlock(op, read))
      build_clone(b, op, &copies);
  MlirValue index = value_map_get(&copies, operand(read, 1));
  value_map_free(&copies);
  return index;
}

// A bin needs tables, which the body of a nest cannot hold, so its bins are listed before it.
static MlirValue listed_bin(Builder *b, MlirOperation transform, MlirOperation read) {
  MlirOperation nest = mlirOperationGetParentOperation(read);
  Builder before = builder_before(nest);
  before.location = b->location;
  Extents extents = nest_extents(nest);
  MlirValue bins = dsp_blank(&before, &extents, type_of(result(read, 0)));
  Loop loop = loop_begin_stepping(&before, ir_index(&before, 0), extents.lengths[0],
                                  ir_index(&before, 1), VALUES(bins));
  MlirValue bin =
      transform_bin(&before, dft_of(transform), index_read_at(&before, read, loop.index));
  bins = ir_insert(&before, bin, loop_carried(&loop, 0), &loop.index);
  bins = result(loop_end(&before, &loop, VALUES(bins)), 0);
  MlirValue point = argument(body_of(nest, 0), 0);
  return ir_extract(b, bins, &point);
}

static bool can_list_bins(MlirOperation transform, const Reads *reads) {
  for (int i = 0; i < reads->count; i++) {
    MlirOperation parent = mlirOperationGetParentOperation(reads->at[i]);
    if (!runs_once_per(is_nest(parent) ? parent : reads->at[i], transform))
      return false;
  }
  return true;
}

static MlirValue element_for(Builder *b, MlirOperation op, MlirOperation read) {
  MlirValue index = operand(read, 1);
  bool is_in_nest = is_nest(mlirOperationGetParentOperation(read));
  switch (op_kind(op)) {
  case OP_MAP: return map_element(b, op, index);
  case OP_DFT: return is_in_nest ? listed_bin(b, op, read) : transform_bin(b, dft_of(op), index);
  case OP_CAST: return ir_extract(b, operand(op, 0), &index);
  default: return filter_element(b, as_upfirdn(b, op), index);
  }
}

// Up to how many elements are better computed one by one.
static int64_t affordable_elements(MlirOperation op, const Reads *reads) {
  MlirValue array = result(op, 0);
  switch (op_kind(op)) {
  case OP_MAP:
  case OP_CAST: return likely_length(array) / 2;
  case OP_DFT: // a bin's phasors need f64
    return can_list_bins(op, reads) && !settings_of(op).target.lacks_doubles
               ? affordable_bins(dft_of(op))
               : 0;
  case OP_UPFIRDN: return likely_length(array) / LEAST_SAVING;
  case OP_CONV:
    if (conv_of(op).history.ptr || !is_floating(element_of(array)))
      return 0;
    return likely_length(array) / LEAST_SAVING;
  default: return 0;
  }
}

static bool compute_elements(MlirOperation op, const Reads *reads) {
  int64_t count = elements_read(reads, op);
  if (count > MAX_ELEMENTS || count > affordable_elements(op, reads)) {
    if (op_kind(op) == OP_DFT && count <= MAX_ELEMENTS)
      remark_missed(op, DEMAND, "the whole transform costs less than %lld of its bins",
                    (long long)count);
    return false;
  }
  if (op_kind(op) != OP_MAP && op_kind(op) != OP_CAST)
    remark(op, DEMAND, "only the %s that are used are computed, at most %lld",
           op_kind(op) == OP_DFT ? "bins" : "outputs", (long long)count);
  for (int i = 0; i < reads->count; i++) {
    Builder b = builder_before(reads->at[i]);
    b.location = mlirOperationGetLocation(op);
    replace_op(reads->at[i], VALUES(element_for(&b, op, reads->at[i])));
  }
  return true;
}

//===----------------------------------------------------------------------===//
// Stretches
//===----------------------------------------------------------------------===//

// Where its input is worth shrinking too, a filter reads just the samples that it needs.
static Upfirdn filter_stretch(Builder *b, Upfirdn filter, Slice part, bool may_cut_input) {
  filter.offset = ir_add(b, filter.offset, ir_mul(b, part.start, filter.down));
  filter.length = part.count;
  if (!may_cut_input || !has_one_use(filter.x) || !reaches_kernel(filter.x, MAX_CHAIN))
    return filter;
  MlirValue zero = ir_index(b, 0);
  MlirValue samples = extent_of(b, filter.x, 0);
  MlirValue reach = ir_sub(b, ir_plus(b, filter.offset, 1), extent_of(b, filter.taps, 0));
  MlirValue oldest = ir_clamp(b, ir_div(b, reach, filter.up), zero, samples);
  MlirValue last = ir_add(b, filter.offset, ir_mul(b, ir_plus(b, part.count, -1), filter.down));
  MlirValue end = ir_clamp(b, ir_plus(b, ir_div(b, last, filter.up), 1), oldest, samples);
  filter.x = slice(b, filter.x, (Slice){oldest, ir_sub(b, end, oldest)});
  filter.offset = ir_sub(b, filter.offset, ir_mul(b, oldest, filter.up));
  return filter;
}

static MlirValue conv_stretch(Builder *b, MlirOperation op, Slice part, bool may_cut_input) {
  Conv conv = conv_of(op);
  Upfirdn cut = filter_stretch(b, as_upfirdn(b, op), part, may_cut_input && !conv.history.ptr);
  return dsp_conv(
      b, (Conv){cut.x, cut.taps, cut.offset, cut.length, conv.history, conv.symmetry, false});
}

static MlirValue stretch_of(Builder *b, MlirOperation op, Slice part, bool is_only_one) {
  switch (op_kind(op)) {
  case OP_CONV: return conv_stretch(b, op, part, is_only_one);
  case OP_UPFIRDN: return dsp_upfirdn(b, filter_stretch(b, upfirdn_of(op), part, is_only_one));
  case OP_CAST: return slice(b, operand(op, 0), part);
  case OP_RATE:
    return dsp_rate(b, slice(b, operand(op, 0), part), operand(op, 1), operand(op, 2),
                    operand(op, 3));
  default: break;
  }
  Extents extents = one_axis(part.count);
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  return map_end(b, &nest, map_element(b, op, ir_add(b, part.start, nest.indices[0])));
}

// The nest whose points read a stretch, or else the read of a single element itself.
static MlirOperation reader_of(MlirOperation read) {
  return reads_stretch(read) ? mlirOperationGetParentOperation(read) : read;
}

static Linear count_read_by(MlirOperation read) {
  return reads_stretch(read) ? linear_of(nest_extents(reader_of(read)).lengths[0])
                             : (Linear){.constant = 1};
}

// Whether computing only `part` elements of an array may save enough to be worth it.
static bool may_save(MlirValue array, Linear part) {
  Linear rest = linear_extent(array, 0);
  linear_add_sum(&rest, &part, -1);
  return upper_bound(rest) > likely_length(array) / LEAST_SAVING;
}

// One stretch never costs more than the whole. Several might, and so might one of an
// autocorrelation, of which only half is computed.
static bool stretches_pay(MlirOperation op, const Reads *reads) {
  MlirValue array = result(op, 0);
  bool must_be_short = reads->count > 1 || (op_kind(op) == OP_CONV && conv_of(op).autocorrelation);
  bool pay = reads->count <= MAX_STRETCHES;
  for (int i = 0; pay && i < reads->count; i++) {
    Linear count = count_read_by(reads->at[i]);
    pay = runs_once_per(reader_of(reads->at[i]), op) && may_save(array, count) &&
          (!must_be_short || upper_bound(count) <= likely_length(array) / 2 / reads->count);
  }
  return pay;
}

static Slice part_read_by(Builder *b, MlirOperation read) {
  return reads_stretch(read) ? stretch_read_by(b, read) : (Slice){operand(read, 1), ir_index(b, 1)};
}

static bool compute_stretches(MlirOperation op, const Reads *reads) {
  if (op_kind(op) == OP_DFT || !stretches_pay(op, reads))
    return false;
  if (op_kind(op) == OP_CONV || op_kind(op) == OP_UPFIRDN)
    remark(op, DEMAND, "only the stretch of the filter's output that is used is computed");
  for (int i = 0; i < reads->count; i++) {
    MlirOperation read = reads->at[i];
    MlirOperation reader = reader_of(read);
    Builder b = builder_before(reader);
    b.location = mlirOperationGetLocation(op);
    MlirValue part = stretch_of(&b, op, part_read_by(&b, read), reads->count == 1);
    if (slice_read(reader).ptr && mlirOperationEqual(slice_read(reader), read)) {
      mlirValueReplaceAllUsesOfWith(result(reader, 0),
                                    ir_retype(&b, part, type_of(result(reader, 0))));
      continue;
    }
    MlirValue index = reads_stretch(read) ? argument(body_of(reader, 0), 0) : ir_index(&b, 0);
    mlirOperationSetOperand(read, 0, part);
    mlirOperationSetOperand(read, 1, index);
  }
  return true;
}

//===----------------------------------------------------------------------===//
// Prefixes
//===----------------------------------------------------------------------===//

// The first element after those that are read.
static Linear end_of(MlirOperation read) {
  Linear end = count_read_by(read);
  linear_add(&end, operand(read, 1), 1, NULL);
  if (reads_stretch(read))
    linear_add(&end, argument(body_of(reader_of(read), 0), 0), -1, NULL);
  return end;
}

static MlirValue recursion_prefix(Builder *b, MlirOperation op, MlirValue length) {
  Slice prefix = {ir_index(b, 0), ir_min(b, length, extent_of(b, result(op, 0), 0))};
  if (op_kind(op) == OP_IIR) {
    Iir iir = iir_of(op);
    iir.x = slice(b, iir.x, prefix);
    return result(dsp_iir(b, iir), 0);
  }
  Lms lms = lms_of(op);
  lms.x = slice(b, lms.x, prefix);
  lms.desired = slice(b, lms.desired, prefix);
  return result(dsp_lms(b, lms), 0);
}

// The prefix ends where the only read does, or else at a constant beyond all of them.
static bool compute_prefix(MlirOperation op, const Reads *reads, IndexMap **prefixes) {
  int64_t bound = 0;
  for (int i = 0; i < reads->count; i++) {
    int64_t end = upper_bound(end_of(reads->at[i]));
    bound = end > bound ? end : bound;
  }
  bool is_only_read = reads->count == 1 && runs_once_per(reader_of(reads->at[0]), op);
  if ((!is_only_read && bound == NO_BOUND) ||
      !may_save(result(op, 0), is_only_read ? end_of(reads->at[0]) : (Linear){.constant = bound}))
    return false;
  if (!is_unused(result(op, 1))) {
    remark_missed(op, DEMAND, "the filter's final state needs all of its input");
    return false;
  }
  remark(op, DEMAND, "the filter stops after the last output that is used");
  Builder b = builder_before(is_only_read ? reader_of(reads->at[0]) : op);
  b.location = mlirOperationGetLocation(op);
  Slice part =
      is_only_read ? part_read_by(&b, reads->at[0]) : (Slice){ir_index(&b, 0), ir_index(&b, bound)};
  MlirValue prefix = recursion_prefix(&b, op, ir_add(&b, part.start, part.count));
  index_map_put(prefixes, prefix.ptr, 0);
  for (int i = 0; i < reads->count; i++)
    mlirOperationSetOperand(reads->at[i], 0, prefix);
  return true;
}

// `prefixes` holds the recursions that have been cut already.
static bool shrink(MlirOperation op, IndexMap **prefixes) {
  if (result_count(op) == 0 || rank_of(result(op, 0)) != 1 ||
      !(is_recursion(op) || reaches_kernel(result(op, 0), MAX_CHAIN)))
    return false;
  Reads reads = reads_of(result(op, 0));
  if (reads.count == 0)
    return false;
  if (is_recursion(op))
    return index_map_get(*prefixes, result(op, 0).ptr) == ABSENT &&
           compute_prefix(op, &reads, prefixes);
  if (reads_stretch(reads.at[0]))
    return compute_stretches(op, &reads) || compute_elements(op, &reads);
  return compute_elements(op, &reads) || compute_stretches(op, &reads);
}

// The last operation that shrinks. What it leaves behind counts as a use until it is swept away.
static bool shrink_last(MlirOperation module, IndexMap **prefixes) {
  MlirOperation *ops = ops_within(module);
  ptrdiff_t last = arrlen(ops) - 1;
  while (last >= 0 && !shrink(ops[last], prefixes))
    last--;
  arrfree(ops);
  return last >= 0;
}

bool pass_demand(MlirOperation module) {
  Settings settings = settings_of(module);
  IndexMap *prefixes = NULL;
  bool changed = is_enabled(&settings, DEMAND);
  for (int step = 0; changed && step < MAX_STEPS; step++) {
    erase_dead_ops(module, false);
    changed = shrink_last(module, &prefixes);
  }
  index_map_free(&prefixes);
  return true;
}
