// A real signal of even length is transformed as half as many complex numbers z, whose spectrum
// holds those of the even and of the odd samples:
//
//   E[k] = (Z[k] + conj(Z[M - k])) / 2,  O[k] = (Z[k] - conj(Z[M - k])) / 2j,  X[k] = E[k] + w^k
//   O[k]
#include "lib/fft/any_length.h"
#include "lib/fft/transform.h"

enum { CYCLES_PER_POINT = 3 };

typedef struct {
  const Transform *transform;
  Fft fft;
  MlirValue is_paired;
  Roots twiddles;
} Plan;

// From Z to X, or from X to 2 Z. Bins k and M - k go together, for k up to M / 2.
static void untangle(Lowering *l, const Plan *plan, const Sequence *to, const Sequence *from) {
  Builder *b = &l->b;
  bool is_forward = plan->transform->kind == RFFT;
  MlirValue half = plan->fft.length;
  Strip strip = {.from = ir_index(b, 0),
                 .to = ir_plus(b, ir_over(b, half, 2), 1),
                 .width = plan->twiddles.lanes};
  while (strip_next(b, &strip)) {
    MlirValue k = strip.loop.index;
    MlirValue opposite = ir_sub(b, ir_plus(b, half, 1 - strip.lanes), k);
    Number low = sequence_read(l, from, k, strip.lanes);
    Number high = number_conj(b, number_reversed(b, sequence_read(l, from, opposite, strip.lanes)));
    Number twiddle = roots_at(b, &plan->twiddles, k, strip.lanes);
    twiddle = (Number){twiddle.im, is_forward ? ir_neg(b, twiddle.re) : twiddle.re};
    Number even = number_add(b, low, high);
    Number odd = number_mul(b, number_sub(b, low, high), twiddle);
    if (is_forward) {
      Number one_half = {.re = ir_like(b, even.re, 0.5)};
      even = number_mul(b, one_half, even);
      odd = number_mul(b, one_half, odd);
    }
    Number mirrored = {ir_sub(b, even.re, odd.re), ir_sub(b, odd.im, even.im)};
    sequence_write(l, to, opposite, number_reversed(b, mirrored));
    sequence_write(l, to, k, number_add(b, even, odd));
  }
}

// The imaginary parts of the first and of the last bin have no meaning, and are ignored.
static void tangle(Lowering *l, const Plan *plan, const Sequence *z, const Sequence *bins) {
  Builder *b = &l->b;
  untangle(l, plan, z, bins);
  MlirValue first = sequence_read(l, bins, ir_index(b, 0), 1).re;
  MlirValue last = sequence_read(l, bins, plan->fft.length, 1).re;
  sequence_write(l, z, ir_index(b, 0), (Number){ir_add(b, first, last), ir_sub(b, first, last)});
}

static MlirValue is_even(Builder *b, MlirValue x) {
  return ir_compare(b, EQUAL, ir_round_down(b, x, 2), x);
}

static void write_real(Lowering *l, const Sequence *bins, MlirValue k, MlirValue value) {
  sequence_write(l, bins, k, (Number){value, ir_like(&l->b, value, 0)});
}

// A bin that is its own mirror image is real: the first, and at an even length the middle one.
static void make_ends_real(Lowering *l, const Plan *plan, const Sequence *bins) {
  Builder *b = &l->b;
  MlirValue points = plan->transform->points;
  MlirValue zero = ir_index(b, 0);
  MlirValue ends[] = {zero, ir_select(b, is_even(b, points), ir_over(b, points, 2), zero)};
  for (int i = 0; i < COUNT_OF(ends); i++)
    write_real(l, bins, ends[i], sequence_read(l, bins, ends[i], 1).re);
}

// The whole spectrum of a real signal, from its first half.
static void complete(Lowering *l, const Plan *plan, const Sequence *whole, const Sequence *bins) {
  Builder *b = &l->b;
  MlirValue points = plan->transform->points;
  Strip strip = {.from = ir_index(b, 0),
                 .to = half_spectrum_length(b, points),
                 .width = lanes_for(l, plan->fft.part)};
  while (strip_next(b, &strip)) {
    MlirValue k = strip.loop.index;
    Number bin = sequence_read(l, bins, k, strip.lanes);
    sequence_write(l, whole, ir_sub(b, ir_plus(b, points, 1 - strip.lanes), k),
                   number_reversed(b, number_conj(b, bin)));
    sequence_write(l, whole, k, bin);
  }
  make_ends_real(l, plan, whole);
}

// Builds the arms of a branch, or only the one that is taken:
//
//   for (Arms arms = {.condition = c}; next_arm(b, &arms);) ... arms.holds ...
typedef struct {
  MlirValue condition;
  bool holds;
  int built;
  Branch branch;
} Arms;

static bool next_arm(Builder *b, Arms *arms) {
  int64_t known = 0;
  int turn = arms->built++;
  if (constant_integer(arms->condition, &known)) {
    arms->holds = known;
    return turn == 0;
  }
  arms->holds = turn == 0;
  if (turn == 0)
    arms->branch = branch_begin(b, arms->condition);
  else if (turn == 1)
    branch_else(b, &arms->branch, NO_VALUES);
  else
    branch_end(b, &arms->branch, NO_VALUES);
  return turn < 2;
}

static bool runs_straight(const Plan *plan) {
  return fft_is_direct(&plan->fft) && is_integer_constant(plan->is_paired, 1);
}

static void real_forward(Lowering *l, const Plan *plan, const Sequence *in, const Sequence *out) {
  Builder *b = &l->b;
  const Fft *fft = &plan->fft;
  MlirValue zero = ir_index(b, 0);
  Planes planes = planes_alloc(b, fft->part, fft->capacity);
  Sequence z = planes_sequence(&planes);
  Sequence views[] = {real_sequence(in), paired_sequence(in)};
  if (runs_straight(plan)) {
    passes_run(l, &fft->passes, &views[true], &z);
  } else {
    for (Arms arms = {.condition = plan->is_paired}; next_arm(b, &arms);)
      sequence_copy(l, &z, &views[arms.holds], zero, fft->length, fft->part);
    fft_in_place(l, fft, &planes);
  }
  Number first = sequence_read(l, &z, zero, 1);
  for (Arms arms = {.condition = plan->is_paired}; next_arm(b, &arms);) {
    if (arms.holds) {
      sequence_write(l, &z, fft->length, first);
      untangle(l, plan, out, &z);
      // That may leave the last bin an imaginary part of -0, and so an angle of -pi.
      write_real(l, out, fft->length, ir_sub(b, first.re, first.im));
    } else {
      make_ends_real(l, plan, &z);
      sequence_copy(l, out, &z, zero, fft->wanted, fft->part);
    }
  }
}

static void real_inverse(Lowering *l, const Plan *plan, const Sequence *in, const Sequence *out) {
  Builder *b = &l->b;
  const Fft *fft = &plan->fft;
  Planes planes = planes_alloc(b, fft->part, fft->capacity);
  Sequence z = planes_sequence(&planes);
  Sequence swapped = swapped_sequence(&z);
  for (Arms arms = {.condition = plan->is_paired}; next_arm(b, &arms);)
    (arms.holds ? tangle : complete)(l, plan, &swapped, in);
  Sequence views[] = {real_sequence(out), paired_sequence(out)};
  if (runs_straight(plan)) {
    Sequence target = swapped_sequence(&views[true]);
    passes_run(l, &fft->passes, &z, &target);
    return;
  }
  fft_in_place(l, fft, &planes);
  for (Arms arms = {.condition = plan->is_paired}; next_arm(b, &arms);)
    sequence_copy(l, &views[arms.holds], &swapped, ir_index(b, 0), fft->length, fft->part);
}

static void complex_forward(Lowering *l, const Fft *fft, const Sequence *in, const Sequence *out) {
  if (fft_is_direct(fft)) {
    passes_run(l, &fft->passes, in, out);
    return;
  }
  Planes planes = planes_alloc(&l->b, fft->part, fft->capacity);
  Sequence z = planes_sequence(&planes);
  sequence_copy(l, &z, in, ir_index(&l->b, 0), fft->length, fft->part);
  fft_in_place(l, fft, &planes);
  sequence_copy(l, out, &z, ir_index(&l->b, 0), fft->length, fft->part);
}

// At run time, halving a length may take away the factor that the first pass needs.
static MlirValue pays_to_pair(Lowering *l, const Transform *transform) {
  Builder *b = &l->b;
  MlirValue points = transform->points;
  if (defined_by(points, OP_CONSTANT).ptr)
    return is_even(b, points);
  int radix = open_radix(l, transform->part);
  MlirValue rest = ir_sub(b, points, ir_round_down(b, points, 2 * (int64_t)radix));
  return ir_and(b, is_even(b, points), ir_compare(b, NOT_EQUAL, rest, ir_index(b, radix)));
}

static Plan plan_transform(Lowering *l, const Transform *transform) {
  Builder *b = &l->b;
  bool is_real = transform->kind == RFFT || transform->kind == IRFFT;
  MlirValue points = transform->points;
  MlirValue half = ir_over(b, points, 2);
  Plan plan = {.transform = transform,
               .is_paired =
                   is_real && !transform->is_rare ? pays_to_pair(l, transform) : ir_bool(b, false)};
  MlirValue wanted = transform->kind == RFFT ? ir_plus(b, half, 1) : points;
  bool is_paired = is_integer_constant(plan.is_paired, 1);
  Interleaving interleaving = {transform->in.is_interleaved, transform->out.is_interleaved};
  if (is_real)
    interleaving =
        (Interleaving){is_paired && transform->kind == RFFT, is_paired && transform->kind == IRFFT};
  plan.fft = transform->is_rare
                 ? fft_prepare_sum(l, transform->part, points, wanted)
                 : fft_prepare(l, transform->part, ir_select(b, plan.is_paired, half, points),
                               ir_select(b, plan.is_paired, half, wanted), interleaving);
  if (!is_integer_constant(plan.is_paired, 0)) {
    MlirValue count =
        ir_select(b, plan.is_paired, ir_plus(b, ir_over(b, half, 2), 1), ir_index(b, 0));
    plan.twiddles = roots_in_order(l, ROOTS_ALONG, transform->part, lanes_for(l, transform->part),
                                   count, points);
  }
  return plan;
}

void transform_each(Lowering *l, const Transform *transform) {
  Plan plan = plan_transform(l, transform);
  int64_t points = 0;
  constant_integer(transform->points, &points);
  Loop rows = loop_over(&l->b, transform->rows);
  loop_keep_rolled(&rows);
  if (!transform->is_rare && !is_integer_constant(transform->rows, 1))
    loop_mark_parallel(&rows, points ? CYCLES_PER_POINT * points : ESTIMATED_CYCLES);
  Sequence in = transform->in.row(l, transform->in.data, rows.index);
  Sequence out = transform->out.row(l, transform->out.data, rows.index);
  Sequence swapped[] = {swapped_sequence(&in), swapped_sequence(&out)};
  switch (transform->kind) {
  case FFT: complex_forward(l, &plan.fft, &in, &out); break;
  case IFFT: complex_forward(l, &plan.fft, &swapped[0], &swapped[1]); break;
  case RFFT: real_forward(l, &plan, &in, &out); break;
  case IRFFT: real_inverse(l, &plan, &in, &out); break;
  }
  loop_end(&l->b, &rows, NO_VALUES);
}
