// The loop goes by blocks of rows, and a row is a vector. The first row of a block is its anchor:
// its phases a come from the program's own expression, and their sines from the series. A later row
// is a + b for a scalar b, and exp(i (a + b)) = exp(i a) exp(i b), with exp(i b) from a table.
// Nothing is carried from block to block, so nothing drifts.
//
// A block of one row is the direct form. That is how all hard cases are met: blocks shrink around
// a phase of zero, where relative accuracy counts, and for phases that are huge or not finite.
#include "lib/lower/oscillator.h"

#include "lib/kernels/vector_math.h"
#include "lib/lower/phases.h"

enum {
  MAX_ROWS = 128, // balances the table against the anchors for a few thousand samples
  MIN_ROWS = 64,  // of a loop that repays its table
};

// Beyond this a phase is so coarse that only the direct form gives the direct form's values.
#define MAX_PHASE 0x1p40

typedef struct {
  MlirValue cosines, sines, angles; // the table: b for each row, and its functions
  MlirValue anchor;                 // a
  Number phasor;                    // exp(i a), or for an idle phase exp(a)
} Oscillator;

struct Oscillators {
  Phases found;
  Oscillator *each; // by phase
  int lanes;
  MlirValue is_long;
  MlirValue row;
  IndexMap *narrow; // the lowered values that are f32 results of rotation, extended to f64
};

static DspElement precision_of(const Phase *phase) {
  return phase->is_narrow ? DSP_F32 : DSP_F64;
}

// Binds the phases of the row at `index`.
static void lower_slice(Lowering *l, const Oscillators *bank, MlirValue index) {
  MlirOperation nest = bank->found.nest;
  l->lanes = bank->lanes;
  bind(l, argument(body_of(nest, 0), nest_rank(nest) - 1),
       (Lowered){.number.re = index, .stride = ir_index(&l->b, 1)});
  for (ptrdiff_t i = 0; i < arrlen(bank->found.slice); i++) {
    MlirOperation op = bank->found.slice[i];
    Scalar constant;
    if (constant_scalar(result(op, 0), &constant))
      bind_number(l, result(op, 0), number_constant(&l->b, type_of(result(op, 0)), constant));
    else if (op_kind(op) == OP_EXTRACT)
      lower_extract(l, op);
    else
      lower_scalar(l, op);
  }
  l->lanes = 1;
}

static MlirValue integer_slope(Lowering *l, MlirValue old) {
  MlirValue stride = lowered_of(l, old).stride;
  return ir_to_real(&l->b, stride.ptr ? stride : ir_index(&l->b, 0), DSP_F64);
}

// What each linear float of the slice grows by from one index to the next.
typedef struct {
  ValueMap re, im;
} Slopes;

// The slope of a linear operation is that operation on the slopes, with a factor kept as it is.
static Number derive_slope(Lowering *l, const Phases *found, const Slopes *slopes,
                           MlirOperation op) {
  Builder b = exactly(&l->b);
  OpKind kind = op_kind(op);
  if (kind == OP_SITOFP)
    return (Number){.re = integer_slope(l, operand(op, 0))};
  bool scales =
      kind == OP_MULF || kind == OP_DIVF || kind == OP_COMPLEX_MUL || kind == OP_COMPLEX_DIV;
  Number x[MAX_SCALAR_OPERANDS] = {0};
  for (intptr_t i = 0; i < operand_count(op); i++) {
    MlirValue old = operand(op, i);
    if (dependence_of(found, old) == LINEAR)
      x[i] = (Number){value_map_get(&slopes->re, old), value_map_get(&slopes->im, old)};
    else
      x[i] = scales ? lowered_of(l, old).number : number_constant(&b, type_of(old), (Scalar){0});
    if (part_count(element_of(old)) == 1)
      x[i].im = NO_VALUE;
  }
  if (kind == OP_SELECT)
    return x[2];
  if (x[0].im.ptr || kind == OP_COMPLEX_CREATE)
    return number_apply_complex(&b, kind, x[0], x[1]);
  return (Number){.re = kind == OP_NEGF ? ir_neg(&b, x[0].re)
                                        : ir_binary(&b, kind, x[0].re, x[1].re)};
}

// By phase, once the slice is bound.
static MlirValue *phase_slopes(Lowering *l, const Phases *found) {
  Slopes slopes = {0};
  for (ptrdiff_t i = 0; i < arrlen(found->slice); i++) {
    MlirValue old = result(found->slice[i], 0);
    if (dependence_of(found, old) != LINEAR || !is_floating(element_of(old)))
      continue;
    Number slope = derive_slope(l, found, &slopes, found->slice[i]);
    value_map_put(&slopes.re, old, slope.re);
    if (slope.im.ptr)
      value_map_put(&slopes.im, old, slope.im);
  }
  MlirValue *each = ARENA_NEW(&l->arena, MlirValue, arrlen(found->phases));
  for (ptrdiff_t i = 0; i < arrlen(found->phases); i++)
    each[i] = value_map_get(&slopes.re, found->phases[i].value);
  value_map_free(&slopes.re);
  value_map_free(&slopes.im);
  return each;
}

static Number phasor_of(Lowering *l, MlirValue angles, DspElement precision) {
  Number phasor = vector_phasor(&l->b, &l->settings.target, angles, precision);
  return number_convert(&l->b, phasor, precision);
}

// b for a vector of rows, from `row` on.
static MlirValue angles_from(Builder *b, MlirValue row, MlirValue slope, int lanes) {
  MlirValue first = ir_splat(b, ir_to_real(b, ir_times(b, row, lanes), DSP_F64), lanes);
  MlirValue distances = ir_add(b, first, ir_ramp(b, type_of(slope), lanes, lanes));
  return ir_mul(b, distances, ir_splat(b, slope, lanes));
}

static void store_turns(Builder *b, const Oscillator *oscillator, MlirValue row, Number turns) {
  ir_store(b, turns.re, oscillator->cosines, row);
  ir_store(b, turns.im, oscillator->sines, row);
}

static void fill_wide_table(Lowering *l, const Oscillator *oscillator, MlirValue slope, int lanes) {
  Builder b = exactly(&l->b);
  Loop loop = loop_begin(&b, ir_index(&b, 1), ir_index(&b, MAX_ROWS + 1), lanes, NO_VALUES);
  loop_keep_rolled(&loop);
  MlirValue angles = angles_from(&b, loop.index, slope, lanes);
  store_turns(&b, oscillator, loop.index, vector_phasor(&b, &l->settings.target, angles, DSP_F64));
  ir_store(&b, angles, oscillator->angles, loop.index);
  loop_end(&b, &loop, NO_VALUES);
  ir_store(&b, ir_like(&b, slope, 0), oscillator->angles, ir_index(&b, 0));
}

// Each vector of rows is the one before, turned on in f64, whose errors f32 never sees.
static void fill_narrow_table(Lowering *l, const Oscillator *oscillator, MlirValue slope,
                              int lanes) {
  Builder b = builder_in_order(&l->b);
  MlirValue one = ir_index(&b, 1);
  Number turns =
      vector_phasor(&b, &l->settings.target, angles_from(&b, one, slope, lanes), DSP_F64);
  Number step = number_every(&b, turns, lanes, lanes - 1, 0);
  Loop loop = loop_begin(&b, one, ir_index(&b, MAX_ROWS + 1), lanes, number_parts(&turns));
  loop_keep_rolled(&loop);
  turns = number_from_arguments(body_of(loop.op, 0), 1, 2);
  store_turns(&b, oscillator, loop.index, number_convert(&b, turns, DSP_F32));
  turns = number_mul(&b, turns, step);
  loop_end(&b, &loop, number_parts(&turns));
}

// Row 0 turns by nothing whatever the slope is, and with a sine of -0 it keeps even the sign of a
// zero.
static void fill_table(Lowering *l, const Oscillators *bank, ptrdiff_t which, MlirValue slope) {
  Builder *b = &l->b;
  const Oscillator *oscillator = &bank->each[which];
  MlirType type = element_type(b->context, precision_of(&bank->found.phases[which]));
  store_turns(b, oscillator, ir_index(b, 0),
              (Number){ir_number(b, type, 1), ir_number(b, type, -0.0)});
  if (oscillator->angles.ptr)
    fill_wide_table(l, oscillator, slope, bank->lanes);
  else
    fill_narrow_table(l, oscillator, slope, bank->lanes);
}

static void make_tables(Lowering *l, Oscillators *bank) {
  Builder *b = &l->b;
  const Phase *phases = bank->found.phases;
  for (ptrdiff_t i = 0; i < arrlen(phases); i++) {
    if (phases[i].is_idle)
      continue;
    MlirType type = element_type(b->context, precision_of(&phases[i]));
    MlirValue rows = ir_index(b, MAX_ROWS + 1);
    bank->each[i].cosines = ir_alloc(b, type, rows);
    bank->each[i].sines = ir_alloc(b, type, rows);
    bank->each[i].angles = phases[i].is_narrow ? NO_VALUE : ir_alloc(b, type, rows);
  }
  Branch if_long = branch_begin(b, bank->is_long);
  lower_slice(l, bank, ir_index(b, 0));
  const MlirValue *slopes = phase_slopes(l, &bank->found);
  for (ptrdiff_t i = 0; i < arrlen(phases); i++)
    if (!phases[i].is_idle)
      fill_table(l, bank, i, slopes[i]);
  branch_end(b, &if_long, NO_VALUES);
}

Oscillators *oscillators_begin(Lowering *l, const NestPlan *plan) {
  Builder *b = &l->b;
  int64_t shortest = (int64_t)MIN_ROWS * plan->lanes;
  MlirValue length = plan->extents.lengths[plan->extents.rank - 1];
  int64_t known = 0;
  if (!is_enabled(&l->settings, OSCILLATOR) || plan->lanes == 1 ||
      (constant_integer(length, &known) && known < shortest))
    return NULL;
  Oscillators *bank = ARENA_NEW(&l->arena, Oscillators, 1);
  bank->found = find_phases(plan->op);
  if (!bank->found.phases) {
    oscillators_end(bank);
    return NULL;
  }
  remark(plan->op, OSCILLATOR, "sines and cosines of a linear phase are computed by rotation");
  bank->each = ARENA_NEW(&l->arena, Oscillator, arrlen(bank->found.phases));
  bank->lanes = plan->lanes;
  bank->is_long = ir_compare(b, GREATER_EQUAL, length, ir_index(b, shortest));
  make_tables(l, bank);
  return bank;
}

void oscillators_end(Oscillators *bank) {
  if (!bank)
    return;
  phases_free(&bank->found);
  index_map_free(&bank->narrow);
}

MlirValue oscillators_reach(Builder *b, const Oscillators *bank, MlirValue from, MlirValue to) {
  return ir_select(b, bank->is_long, end_of_whole_steps(b, from, to, bank->lanes), from);
}

// The lesser of the two, and 0 if the limit is NaN.
static MlirValue fewer(Builder *b, MlirValue rows, MlirValue limit) {
  MlirValue lesser = ir_select(b, ir_compare(b, LESS, limit, rows), limit, ir_like(b, rows, 0));
  return ir_select(b, ir_compare(b, GREATER_EQUAL, limit, rows), rows, lesser);
}

// For how many rows a linear value stays between half and twice what it is at first.
static MlirValue rows_within_octave(Builder *b, MlirValue first, MlirValue slope, int lanes) {
  MlirValue rows = ir_div(b, first, ir_mul(b, slope, ir_like(b, slope, lanes)));
  return ir_select(b, ir_compare(b, LESS, rows, ir_like(b, rows, 0)),
                   ir_mul(b, rows, ir_like(b, rows, -0.5)), ir_unary(b, OP_ABSF, rows));
}

static MlirValue rows_for_phase(Builder *b, const Phase *phase, MlirValue anchor, MlirValue slope) {
  int lanes = lanes_of(anchor);
  MlirValue first = ir_lane(b, anchor, ir_index(b, 0));
  MlirValue none = ir_like(b, first, 0);
  MlirValue rows = ir_like(b, first, MAX_ROWS);
  if (!phase->is_idle)
    rows = ir_select(b, ir_compare(b, EQUAL, slope, none), rows,
                     rows_within_octave(b, first, slope, lanes));
  MlirValue size = ir_add(b, ir_unary(b, OP_ABSF, first), ir_unary(b, OP_ABSF, slope));
  return ir_select(b, ir_compare(b, LESS, size, ir_like(b, size, MAX_PHASE)), rows, none);
}

// No block but one of a single row holds the point where a `where` breaks the line.
static MlirValue rows_for_exception(Lowering *l, MlirOperation select, int lanes) {
  Builder b = exactly(&l->b);
  MlirOperation test = defining_op(operand(select, 0));
  MlirValue gap = ir_sub(&b, scalar_of(l, operand(test, 0)), scalar_of(l, operand(test, 1)));
  return rows_within_octave(&b, ir_to_real(&b, gap, DSP_F64), integer_slope(l, operand(test, 0)),
                            lanes);
}

// Sets the anchors of the block that starts at `index`, and returns how many rows it may have.
static MlirValue drop_anchors(Lowering *l, Oscillators *bank, MlirValue index) {
  Builder b = exactly(&l->b);
  const Phases *found = &bank->found;
  lower_slice(l, bank, index);
  const MlirValue *slopes = phase_slopes(l, found);
  MlirValue rows = ir_like(&b, slopes[0], MAX_ROWS);
  for (ptrdiff_t i = 0; i < arrlen(found->phases); i++) {
    const Phase *phase = &found->phases[i];
    Oscillator *oscillator = &bank->each[i];
    MlirValue a = number_splat(&b, lowered_of(l, phase->value).number, bank->lanes).re;
    oscillator->anchor = a;
    oscillator->phasor =
        phase->is_idle
            ? number_convert(&b, (Number){.re = ir_add(&b, a, ir_like(&b, a, 1))}, DSP_F32)
            : phasor_of(l, a, precision_of(phase));
    rows = fewer(&b, rows, rows_for_phase(&b, phase, a, slopes[i]));
  }
  for (ptrdiff_t i = 0; i < arrlen(found->slice); i++)
    if (op_kind(found->slice[i]) == OP_SELECT &&
        dependence_of(found, result(found->slice[i], 0)) == LINEAR)
      rows = fewer(&b, rows, rows_for_exception(l, found->slice[i], bank->lanes));
  MlirValue whole = ir_cast(&b, OP_FPTOSI, rows, element_type(b.context, DSP_I64));
  return ir_max(&b, ir_to_index(&b, whole), ir_index(&b, 1));
}

// while (start < to), with an empty body. It carries `carried` and then `start`.
static MlirOperation loop_over_blocks(Builder *b, MlirValue from, MlirValue to, Values carried) {
  MlirValue *state = NULL;
  append_values(&state, carried);
  arrput(state, from);
  Builder test = *b;
  builder_enter(&test, block_like(b, values_of(state)));
  MlirValue *passed = arguments_of(test.block);
  ir_condition(&test, ir_compare(&test, LESS, passed[carried.count], to), values_of(passed));
  MlirOperation op = ir_while(b, values_of(state), test.block, block_like(b, values_of(state)));
  arrfree(passed);
  arrfree(state);
  return op;
}

Sweep sweep_begin(Lowering *l, Oscillators *bank, MlirValue from, MlirValue to, Values carried) {
  Builder *b = &l->b;
  Sweep sweep = {.blocks = loop_over_blocks(b, from, to, carried)};
  sweep.outside = builder_enter(b, body_of(sweep.blocks, 1));
  MlirValue *state = arguments_of(b->block);
  MlirValue start = state[carried.count];
  MlirValue left = ir_over(b, ir_sub(b, to, start), bank->lanes);
  MlirValue rows = ir_min(b, left, drop_anchors(l, bank, start));
  sweep.next_block = ir_add(b, start, ir_times(b, rows, bank->lanes));
  sweep.loop = loop_begin(b, ir_index(b, 0), rows, 1, (Values){state, carried.count});
  loop_keep_rolled(&sweep.loop);
  arrfree(state);
  bank->row = sweep.loop.index;
  sweep.index = ir_add(b, start, ir_times(b, bank->row, bank->lanes));
  l->oscillators = bank;
  return sweep;
}

MlirOperation sweep_end(Lowering *l, const Sweep *sweep, Values next) {
  l->oscillators = NULL;
  MlirValue *state = results_of(loop_end(&l->b, &sweep->loop, next));
  arrput(state, sweep->next_block);
  ir_yield(&l->b, values_of(state));
  arrfree(state);
  l->b = sweep->outside;
  return sweep->blocks;
}

static MlirValue table_entry(Builder *b, const Oscillators *bank, MlirValue table) {
  return ir_splat(b, ir_load(b, table, bank->row, 1), bank->lanes);
}

// Rounding must not carry a sine beyond 1, where sqrt(1 - s^2) has no value. A NaN stays.
static MlirValue within_one(Builder *b, MlirValue x) {
  MlirValue high = ir_like(b, x, 1);
  MlirValue low = ir_like(b, x, -1);
  x = ir_select(b, ir_compare(b, LESS, high, x), high, x);
  return ir_select(b, ir_compare(b, GREATER, low, x), low, x);
}

// In f64 the rounding of the program's phase can be seen, so the result follows it: a + b is too
// much by some tiny e, and exp(-i e) = 1 - i e.
static MlirValue rotate(Lowering *l, const Oscillator *oscillator, MlirOperation op) {
  Builder b = exactly(&l->b);
  const Oscillators *bank = l->oscillators;
  Number a = oscillator->phasor;
  MlirValue cos_b = table_entry(&b, bank, oscillator->cosines);
  MlirValue sin_b = table_entry(&b, bank, oscillator->sines);
  Builder fused = builder_in_order(&l->b);
  Number z = number_mul(&fused, a, (Number){cos_b, sin_b});
  if (oscillator->angles.ptr) {
    MlirValue phase = in_all_lanes(l, lowered_of(l, operand(op, 0))).re;
    MlirValue excess = ir_add(&b, ir_sub(&b, oscillator->anchor, phase),
                              table_entry(&b, bank, oscillator->angles));
    z = (Number){ir_mul_add(&b, excess, z.im, z.re),
                 ir_mul_add(&b, ir_neg(&b, excess), z.re, z.im)};
  }
  return within_one(&b, op_kind(op) == OP_SIN ? z.im : z.re);
}

static bool is_narrow(Lowering *l, MlirValue old) {
  return index_map_get(l->oscillators->narrow, scalar_of(l, old).ptr) != ABSENT;
}

static MlirValue in_f32(Lowering *l, MlirValue old) {
  MlirValue x = scalar_of(l, old);
  return is_narrow(l, old)
             ? operand(defining_op(x), 0)
             : ir_splat(&l->b, number_convert(&l->b, (Number){.re = x}, DSP_F32).re, l->lanes);
}

// Two rotations have a product within 1. Any other factor might leave the range of f32, which does
// no harm only if nothing can bring the product back.
static MlirValue narrow_product(Lowering *l, MlirOperation op) {
  MlirValue x = operand(op, 0);
  MlirValue y = operand(op, 1);
  int narrow = is_narrow(l, x) + is_narrow(l, y);
  if (narrow == 0)
    return NO_VALUE;
  bool is_gain = is_uniform_value(lowered_of(l, x)) || is_uniform_value(lowered_of(l, y));
  Scrutiny scrutiny = scrutiny_of(&l->oscillators->found, result(op, 0));
  if (!(narrow == 2 && scrutiny <= SEEN_SCALED) && !(is_gain && scrutiny == SEEN_ROUNDED))
    return NO_VALUE;
  MlirValue left = in_f32(l, x);
  return ir_mul(&l->b, left, in_f32(l, y));
}

// where(p == 0, p, r * sin(p)) guards the complex exponential against an infinite r. The sine can
// stand in for p there, which then need not be computed.
static MlirValue narrow_guard(Lowering *l, MlirOperation select) {
  Builder *b = &l->b;
  MlirValue phase = operand(select, 1);
  MlirOperation test = defined_by(operand(select, 0), OP_CMPF);
  MlirOperation product = defined_by(operand(select, 2), OP_MULF);
  if (!test.ptr || !product.ptr || scalar_op_of(test).predicate != CMPF_OEQ ||
      !same_value(operand(test, 0), phase) || !is_real_constant(operand(test, 1), 0))
    return NO_VALUE;
  MlirOperation sine = defined_by(operand(product, 1), OP_SIN);
  if (!sine.ptr || !same_value(operand(sine, 0), phase) || !is_narrow(l, result(sine, 0)) ||
      !is_narrow(l, result(product, 0)))
    return NO_VALUE;
  MlirValue s = in_f32(l, result(sine, 0));
  MlirValue is_zero = ir_compare(b, EQUAL, s, ir_like(b, s, 0));
  return ir_select(b, is_zero, s, in_f32(l, result(product, 0)));
}

bool lower_rotated(Lowering *l, MlirOperation op) {
  Oscillators *bank = l->oscillators;
  if (!bank || l->lane.ptr)
    return false;
  ptrdiff_t which = index_map_get(bank->found.phase_of, result(op, 0).ptr);
  MlirValue value = NO_VALUE;
  if (which != ABSENT && op_kind(op) == OP_EXP)
    value = bank->each[which].phasor.re;
  else if (which != ABSENT)
    value = rotate(l, &bank->each[which], op);
  else if (op_kind(op) == OP_MULF)
    value = narrow_product(l, op);
  else if (op_kind(op) == OP_SELECT)
    value = narrow_guard(l, op);
  if (!value.ptr)
    return false;
  Number wide = number_convert(&l->b, (Number){.re = value}, DSP_F64);
  if (element_of(value) == DSP_F32)
    index_map_put(&bank->narrow, wide.re.ptr, 0);
  bind_number(l, result(op, 0), wide);
  return true;
}
