// A tap times an unaligned vector of samples is a load per multiply-add, and loads would be the
// limit. But taps that lie a vector apart meet the same vectors of samples, one output vector on,
// so they are taken together and each load serves them all.
//
// Complex samples stay interleaved. The real and the imaginary parts of the taps each have their
// own sums, A and B, and the output is A + jB.
#include "lib/kernels/fir_block.h"

#define CYCLES_PER_MULTIPLY_ADD 0.58

enum { MAX_SUMS = 24, MAX_SHARED_TAPS = 4, SCALAR_SUMS = 8 };

FirBlocking choose_blocking(const Target *target, DspElement element, bool has_real_taps,
                            Symmetry symmetry) {
  int tap_parts = has_real_taps ? 1 : part_count(element);
  // One register holds the samples; without fused multiply-adds, another holds the product.
  int sums = target->vector_registers - MAX_SHARED_TAPS - 2;
  FirBlocking blocking = {
      .lanes = target->vector_bytes / (int)dsp_element_size(component_of(element)),
      .vectors = (sums < 16 ? sums : 16) / tap_parts,
      .shared_taps = MAX_SHARED_TAPS / tap_parts,
      // Folding trades a multiplication for a load, which pays only where it is not fused.
      .fold = target->has_fma ? ASYMMETRIC : symmetry,
      .tap_parts = tap_parts};
  if (target->is_scalar) {
    blocking.lanes = part_count(element);
    blocking.vectors = SCALAR_SUMS / blocking.lanes / tap_parts;
    blocking.fold = ASYMMETRIC;
  }
  blocking.unfolded_cycles = CYCLES_PER_MULTIPLY_ADD * (target->has_fma ? 1 : 1.5) * tap_parts *
                             part_count(element) / blocking.lanes;
  blocking.cycles = blocking.unfolded_cycles * (blocking.fold ? 0.95 : 1);
  return blocking;
}

int64_t block_length(const FirBlocking *blocking, DspElement element) {
  return blocking->vectors * blocking->lanes / part_count(element);
}

void fit_blocking(FirBlocking *blocking, const Target *target, DspElement element, int outputs) {
  bool has_spare_register = target->has_fma && blocking->tap_parts == 1;
  int most = blocking->vectors + has_spare_register;
  int vectors = outputs * part_count(element) / blocking->lanes;
  int blocks = (vectors + most - 1) / most;
  blocking->vectors = (vectors + blocks - 1) / blocks;
}

typedef struct {
  Builder *b;
  const FirBlocking *blocking;
  const FirBlock *block;
  int parts;
  int per_vector; // samples
  MlirValue sums[MAX_SUMS];
  int sum_count;
} Kernel;

static Loop begin_summing(Kernel *k, MlirValue from, MlirValue to, int64_t step) {
  Loop loop = loop_begin(k->b, from, to, step, (Values){k->sums, k->sum_count});
  loop_keep_rolled(&loop);
  for (int i = 0; i < k->sum_count; i++)
    k->sums[i] = loop_carried(&loop, i);
  return loop;
}

static void end_summing(Kernel *k, const Loop *loop) {
  loop_end(k->b, loop, (Values){k->sums, k->sum_count});
  for (int i = 0; i < k->sum_count; i++)
    k->sums[i] = result(loop->op, i);
}

static MlirValue mirrored(const Kernel *k, MlirValue j) {
  return ir_sub(k->b, ir_plus(k->b, k->block->taps->extents.lengths[0], -1), j);
}

static Number load_tap(const Kernel *k, MlirValue j) {
  Number tap = array_load(k->b, k->block->taps, mirrored(k, j), NO_VALUE, 1);
  tap.im = k->blocking->tap_parts == 2 ? tap.im : NO_VALUE;
  return number_splat(k->b, tap, k->blocking->lanes);
}

static MlirValue load_samples(const Kernel *k, MlirValue j, int vector) {
  Builder *b = k->b;
  MlirValue place = ir_times(b, ir_add(b, k->block->base, j), k->parts);
  int lanes = k->blocking->lanes;
  return ir_load(b, k->block->window->buffer, ir_plus(b, place, (int64_t)vector * lanes), lanes);
}

static void multiply_add(Kernel *k, int vector, Number tap, MlirValue samples) {
  for (int part = 0; part < k->blocking->tap_parts; part++) {
    MlirValue *sum = &k->sums[vector * k->blocking->tap_parts + part];
    *sum = ir_mul_add(k->b, part ? tap.im : tap.re, samples, *sum);
  }
}

// For each j in from..to, applies the `shared` taps j, j + per_vector, ...
static void apply_taps(Kernel *k, MlirValue from, MlirValue to, int shared) {
  Loop loop = begin_summing(k, from, to, 1);
  Number taps[MAX_SHARED_TAPS];
  for (int q = 0; q < shared; q++)
    taps[q] = load_tap(k, ir_plus(k->b, loop.index, (int64_t)q * k->per_vector));
  for (int v = 0; v < k->blocking->vectors + shared - 1; v++) {
    MlirValue samples = load_samples(k, loop.index, v);
    for (int q = 0; q < shared; q++)
      if (v - q >= 0 && v - q < k->blocking->vectors)
        multiply_add(k, v - q, taps[q], samples);
  }
  end_summing(k, &loop);
}

// Applies as many whole groups of `shared` vectors of taps as there are, and returns where they
// end.
static MlirValue apply_groups(Kernel *k, MlirValue from, MlirValue to, int shared) {
  int64_t group = (int64_t)shared * k->per_vector;
  MlirValue end = end_of_whole_steps(k->b, from, to, group);
  Loop groups = begin_summing(k, from, end, group);
  apply_taps(k, groups.index, ir_plus(k->b, groups.index, k->per_vector), shared);
  end_summing(k, &groups);
  return end;
}

static void apply_all(Kernel *k) {
  Builder *b = k->b;
  MlirValue to = k->block->to;
  MlirValue from = apply_groups(k, k->block->from, to, k->blocking->shared_taps);
  int64_t rest = 0;
  if (!constant_integer(ir_sub(b, to, from), &rest)) {
    if (k->blocking->shared_taps > 2)
      from = apply_groups(k, from, to, 2);
    apply_taps(k, from, to, 1);
    return;
  }
  // A known remainder is one ragged group, whose first few phases have a tap more.
  int shared = (int)(rest / k->per_vector);
  MlirValue split = ir_plus(b, from, rest % k->per_vector);
  apply_taps(k, from, split, shared + 1);
  if (shared > 0)
    apply_taps(k, split, ir_plus(b, from, k->per_vector), shared);
}

static void apply_folded(Kernel *k) {
  Builder *b = k->b;
  MlirValue count = k->block->taps->extents.lengths[0];
  MlirValue pairs = ir_over(b, count, 2);
  Loop loop = begin_summing(k, ir_index(b, 0), pairs, 1);
  Number tap = load_tap(k, loop.index);
  MlirValue partner = mirrored(k, loop.index);
  for (int v = 0; v < k->blocking->vectors; v++) {
    MlirValue older = load_samples(k, loop.index, v);
    MlirValue newer = load_samples(k, partner, v);
    multiply_add(k, v, tap,
                 ir_binary(b, k->blocking->fold == EVEN ? OP_ADDF : OP_SUBF, older, newer));
  }
  end_summing(k, &loop);
  apply_taps(k, pairs, ir_sub(b, count, pairs), 1); // the middle tap, if there is one
}

// A + jB on interleaved parts: (A.re - B.im, A.im + B.re).
static MlirValue add_times_j(Builder *builder, MlirValue a, MlirValue b) {
  int lanes = lanes_of(a);
  int64_t picks[MAX_LANES];
  for (int lane = 0; lane < lanes; lane++)
    picks[lane] = lane % 2 ? lane - 1 : lanes + lane + 1;
  return ir_add(builder, a, ir_shuffle(builder, b, ir_neg(builder, b), lanes, picks));
}

void fir_block(Builder *b, const FirBlocking *blocking, const FirBlock *block) {
  Kernel k = {
      .b = b, .blocking = blocking, .block = block, .parts = part_count(block->taps->element)};
  k.per_vector = blocking->lanes / k.parts;
  k.sum_count = blocking->vectors * blocking->tap_parts;
  MlirType vector = lanes_type(storage_type(b->context, block->taps->element), blocking->lanes);
  MlirValue zero = ir_number(b, vector, 0);
  for (int i = 0; i < k.sum_count; i++)
    k.sums[i] = zero;

  if (blocking->fold)
    apply_folded(&k);
  else
    apply_all(&k);

  MlirValue at = ir_times(b, block->at, k.parts);
  for (int64_t v = 0; v < blocking->vectors; v++) {
    MlirValue y =
        blocking->tap_parts == 2 ? add_times_j(b, k.sums[2 * v], k.sums[2 * v + 1]) : k.sums[v];
    ir_store(b, y, block->out->buffer, ir_plus(b, at, v * blocking->lanes));
  }
}
