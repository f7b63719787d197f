// Writes code in the vector dialect, as the body of a dsp.kernel.
#include "dialect/ir/control.h"
#include "dialect/ir/memory.h"
#include "lib/synthesis/packer.h"
#include "lib/synthesis/slices.h"

// What the body has of a port.
typedef struct {
  MlirValue value;
  MlirValue start; // of a slice within it, or null
} Access;

typedef struct {
  const Code *code;
  Access *ports; // stb_ds array
  Builder b;
  MlirBlock body;
  MlirType real;
  MlirValue *values;    // by step
  const Repeat *repeat; // that is being built, or NULL
  MlirValue turn;       // of its loop
  MlirValue origin;     // of the current piece
} Emitter;

// A zero that LLVM cannot see through. Otherwise it would share loads between pieces and turns, and
// then spill them.
static MlirValue hidden_zero(Emitter *emitter, int piece) {
  Builder *b = &emitter->b;
  MlirValue unique = emitter->repeat ? ir_plus(b, emitter->turn, piece) : ir_index(b, piece);
  return ir_sub(b, ir_opaque(b, unique), unique);
}

static MlirValue place_of(Emitter *emitter, const Step *step) {
  Builder *b = &emitter->b;
  MlirValue start = step->kind == STEP_LOAD && !is_in_registers(emitter->code, step->port)
                        ? emitter->origin
                        : ir_index(b, 0);
  if (emitter->ports[step->port].start.ptr)
    start = ir_add(b, start, emitter->ports[step->port].start);
  if (emitter->repeat)
    start = ir_add(b, start, ir_times(b, emitter->turn, emitter->repeat->strides[step->port]));
  return ir_plus(b, start, step->place);
}

static MlirValue constants(Emitter *emitter, int lanes, const double *numbers) {
  if (lanes == 1)
    return ir_number(&emitter->b, emitter->real, numbers[0]);
  double data[MOST_LANES];
  for (int lane = 0; lane < lanes; lane++)
    scalar_store(emitter->code->kernel->real, data, lane, (Scalar){.re = numbers[lane]});
  return ir_dense_constant(&emitter->b, dense_attribute(lanes_type(emitter->real, lanes), data));
}

static MlirValue emit_constant(Emitter *emitter, const Step *step) {
  double numbers[MOST_LANES] = {0};
  for (int lane = 0; step->kind == STEP_CONSTANT && lane < step->lanes; lane++)
    numbers[lane] = emitter->code->kernel->exprs[step->at[lane]].constant;
  return constants(emitter, step->lanes, numbers);
}

// LLVM would merge a shuffle with the repeating load before it, into one that crosses blocks.
static MlirValue fenced(Emitter *emitter, int index) {
  if (index == NONE)
    return NO_VALUE;
  const Step *steps = emitter->code->steps;
  bool is_repeat = steps[index].kind == STEP_SHUFFLE &&
                   steps[index].lanes > block_lanes(emitter->code) &&
                   steps[steps[index].operands[0]].kind == STEP_LOAD &&
                   steps[steps[index].operands[0]].lanes < steps[index].lanes;
  return is_repeat ? ir_fence(&emitter->b, emitter->values[index]) : emitter->values[index];
}

static MlirValue emit_shuffle(Builder *b, const Step *step, MlirValue x, MlirValue y) {
  if (lanes_of(x) == 1)
    return ir_splat(b, x, step->lanes);
  if (step->lanes == 1)
    return ir_lane(b, x, ir_index(b, step->at[0]));
  int64_t picks[MOST_LANES];
  for (int lane = 0; lane < step->lanes; lane++)
    picks[lane] = step->at[lane];
  return ir_shuffle(b, x, y.ptr ? y : x, step->lanes, picks);
}

static MlirValue emit_flip(Emitter *emitter, const Step *step, MlirValue x) {
  Builder *b = &emitter->b;
  double signs[MOST_LANES] = {0};
  bool flips_all = true;
  for (int lane = 0; lane < step->lanes; lane++) {
    signs[lane] = step->at[lane] ? -0.0 : 0.0;
    flips_all &= step->at[lane];
  }
  if (flips_all)
    return ir_neg(b, x);
  MlirType word =
      element_type(b->context, emitter->code->kernel->real == DSP_F32 ? DSP_I32 : DSP_I64);
  MlirValue mask = ir_cast(b, OP_BITCAST, constants(emitter, step->lanes, signs), word);
  MlirValue flipped = ir_binary(b, OP_XORI, ir_cast(b, OP_BITCAST, x, word), mask);
  return ir_cast(b, OP_BITCAST, flipped, emitter->real);
}

static MlirValue emit_accumulate(Builder *b, const Step *step, const MlirValue *x) {
  MlirValue first = step->at[0] ? ir_neg(b, x[0]) : x[0];
  if (x[1].ptr && x[2].ptr)
    return ir_mul_add(b, first, x[1], x[2]);
  return x[1].ptr ? ir_mul(b, first, x[1]) : ir_add(b, first, x[2]);
}

static MlirValue emit_opaque(Builder *b, const Step *step, const MlirValue *x) {
  OpKind kind = (OpKind)step->at[0];
  if (kind != OP_SELECT)
    return x[1].ptr ? ir_binary(b, kind, x[0], x[1]) : ir_unary(b, kind, x[0]);
  MlirType flags = lanes_type(element_type(b->context, DSP_BOOL), step->lanes);
  ScalarOp test = {.kind = OP_CMPF, .predicate = step->at[1]};
  return ir_select(b, ir_apply(b, test, flags, VALUES(x[0], x[1])), x[2], x[3]);
}

static MlirValue emit_step(Emitter *emitter, const Step *step) {
  Builder *b = &emitter->b;
  MlirValue x[MAX_OPERANDS];
  for (int i = 0; i < MAX_OPERANDS; i++)
    x[i] = step->operands[i] == NONE ? NO_VALUE : emitter->values[step->operands[i]];
  MlirValue port = emitter->ports[step->port].value;
  switch (step->kind) {
  case STEP_LOAD:
    return is_buffer(port) ? ir_load(b, port, place_of(emitter, step), step->lanes) : port;
  case STEP_STORE: ir_store(b, x[0], port, place_of(emitter, step)); return NO_VALUE;
  case STEP_CONSTANT:
  case STEP_ZERO: return emit_constant(emitter, step);
  case STEP_SHUFFLE:
    return emit_shuffle(b, step, fenced(emitter, step->operands[0]),
                        fenced(emitter, step->operands[1]));
  case STEP_FLIP: return emit_flip(emitter, step, x[0]);
  case STEP_ACCUMULATE: return emit_accumulate(b, step, x);
  default: return emit_opaque(b, step, x);
  }
}

static void emit_steps(Emitter *emitter, int first, int end) {
  const Step *steps = emitter->code->steps;
  for (int s = first; s < end; s++) {
    if (s == first || steps[s].piece != steps[s - 1].piece)
      emitter->origin = emitter->repeat || steps[s].piece ? hidden_zero(emitter, steps[s].piece)
                                                          : ir_index(&emitter->b, 0);
    emitter->values[s] = emit_step(emitter, &steps[s]);
  }
}

static void emit_body(Emitter *emitter) {
  const Code *code = emitter->code;
  Builder *b = &emitter->b;
  arrsetlen(emitter->values, arrlenu(code->steps));
  int done = 0;
  for (ptrdiff_t i = 0; i < arrlen(code->repeats); i++) {
    const Repeat *repeat = &code->repeats[i];
    emit_steps(emitter, done, repeat->first);
    Loop loop = loop_over(b, ir_index(b, repeat->turns));
    loop_keep_rolled(&loop);
    emitter->repeat = repeat;
    emitter->turn = loop.index;
    emit_steps(emitter, repeat->first, repeat->first + repeat->count);
    emitter->repeat = NULL;
    loop_end(b, &loop, NO_VALUES);
    done = repeat->first + repeat->turns * repeat->count;
  }
  emit_steps(emitter, done, (int)arrlen(code->steps));
  arrfree(emitter->values);
}

static bool is_complex(const KernelPort *port) {
  return category_of(element_of(port->value)) == DSP_COMPLEX;
}

static MlirValue input_of(Builder *b, const KernelPort *port) {
  if (is_array(port->value) || !is_complex(port))
    return port->whole.ptr ? port->whole : port->value;
  return ir_part(b, port->part ? OP_COMPLEX_IM : OP_COMPLEX_RE, port->value);
}

// A scalar comes out as an array of one element.
static MlirType result_type(const KernelPort *port) {
  return array_type(scalar_type_of(type_of(port->value)),
                    port->shape.rank ? &port->shape : &(Shape){1, {1}});
}

void emit_code(const Code *code, Builder *b, MlirValue **results) {
  const KernelPort *ports = code->kernel->ports;
  Emitter emitter = {.code = code,
                     .b = *b,
                     .body = block_like(b, NO_VALUES),
                     .real = element_type(b->context, code->kernel->real)};
  MlirValue *inputs = NULL;
  MlirType *types = NULL;
  for (const KernelPort *port = ports; port < ports + arrlen(ports); port++) {
    bool is_scalar = !port->exprs && port->shape.rank == 0;
    Access access = {.value =
                         block_add(b, emitter.body,
                                   is_scalar ? emitter.real : buffer_type(emitter.real, DYNAMIC))};
    if (port->exprs)
      arrput(types, result_type(port));
    else
      arrput(inputs, input_of(b, port));
    if (port->whole.ptr) {
      arrput(inputs, ir_times(b, start_of_slice(b, port->value), is_complex(port) ? 2 : 1));
      access.start = block_add(b, emitter.body, type_of(arrlast(inputs)));
    }
    arrput(emitter.ports, access);
  }
  builder_enter(&emitter.b, emitter.body);
  builder_relax(&emitter.b);
  emitter.b = builder_in_order(&emitter.b);
  emit_body(&emitter);
  MlirOperation op = dsp_kernel(b, values_of(inputs), types, arrlen(types), emitter.body);
  for (ptrdiff_t i = 0; i < arrlen(types); i++) {
    MlirValue old = ports[arrlen(ports) - arrlen(types) + i].value;
    MlirValue made = is_array(old) ? ir_retype(b, result(op, i), type_of(old))
                                   : ir_extract(b, result(op, i), (MlirValue[]){ir_index(b, 0)});
    arrput(*results, made);
  }
  arrfree(emitter.ports);
  arrfree(inputs);
  arrfree(types);
}
