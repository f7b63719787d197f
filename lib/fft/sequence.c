// Sequences in memory, and views of others.
#include "lib/fft/sequence.h"

static Number read_array(Lowering *l, const Sequence *self, MlirValue index, int lanes) {
  return array_load(&l->b, self->data, ir_add(&l->b, self->at, index), NO_VALUE, lanes);
}

static void write_array(Lowering *l, const Sequence *self, MlirValue index, Number value) {
  array_store(&l->b, self->data, ir_add(&l->b, self->at, index), NO_VALUE, value);
}

Sequence array_sequence(const Array *array, MlirValue start) {
  return (Sequence){read_array, write_array, array, start};
}

static Number read_swapped(Lowering *l, const Sequence *self, MlirValue index, int lanes) {
  Number x = sequence_read(l, self->data, index, lanes);
  return (Number){x.im, x.re};
}

static void write_swapped(Lowering *l, const Sequence *self, MlirValue index, Number value) {
  sequence_write(l, self->data, index, (Number){value.im, value.re});
}

Sequence swapped_sequence(const Sequence *x) {
  return (Sequence){.read = read_swapped, .write = write_swapped, .data = x};
}

static Number read_real(Lowering *l, const Sequence *self, MlirValue index, int lanes) {
  MlirValue x = sequence_read(l, self->data, index, lanes).re;
  return (Number){x, ir_like(&l->b, x, 0)};
}

static void write_real(Lowering *l, const Sequence *self, MlirValue index, Number value) {
  sequence_write(l, self->data, index, (Number){.re = value.re});
}

Sequence real_sequence(const Sequence *x) {
  return (Sequence){.read = read_real, .write = write_real, .data = x};
}

static Number read_paired(Lowering *l, const Sequence *self, MlirValue index, int lanes) {
  MlirValue both = sequence_read(l, self->data, ir_times(&l->b, index, 2), 2 * lanes).re;
  return (Number){ir_every(&l->b, both, lanes, 0, 2), ir_every(&l->b, both, lanes, 1, 2)};
}

static void write_paired(Lowering *l, const Sequence *self, MlirValue index, Number value) {
  Builder *b = &l->b;
  MlirValue both = lanes_of(value.re) > 1
                       ? ir_interleave(b, value.re, value.im)
                       : ir_set_lane(b, ir_splat(b, value.re, 2), ir_index(b, 1), value.im);
  sequence_write(l, self->data, ir_times(b, index, 2), (Number){.re = both});
}

Sequence paired_sequence(const Sequence *x) {
  return (Sequence){.read = read_paired, .write = write_paired, .data = x};
}

// The planes lie an odd number of cache lines apart, so that they fall in different sets.
static MlirValue distance_between_planes(Builder *b, DspElement part, MlirValue length) {
  int64_t line = BUFFER_ALIGNMENT / (int64_t)dsp_element_size(part);
  return ir_plus(b, ir_round_down(b, ir_plus(b, length, 2 * line - 1), 2 * line), line);
}

Planes planes_alloc(Builder *b, DspElement part, MlirValue length) {
  MlirValue apart = distance_between_planes(b, part, length);
  return (Planes){ir_alloc(b, element_type(b->context, part), ir_times(b, apart, 2)), apart};
}

Planes planes_constant(Lowering *l, DspElement part, const Scalar *values, int64_t length) {
  MlirValue apart = distance_between_planes(&l->b, part, ir_index(&l->b, length));
  int64_t distance = 0;
  constant_integer(apart, &distance);
  void *data = arena_alloc(&l->arena, (size_t)(distance + length) * dsp_element_size(part));
  for (int64_t i = 0; i < length; i++) {
    scalar_store(part, data, i, (Scalar){.re = values[i].re});
    scalar_store(part, data, distance + i, (Scalar){.re = values[i].im});
  }
  return (Planes){constant_buffer(l, part, data, distance + length), apart};
}

static Number read_planes(Lowering *l, const Sequence *self, MlirValue index, int lanes) {
  const Planes *planes = self->data;
  MlirValue re = ir_load(&l->b, planes->buffer, index, lanes);
  return (Number){re, ir_load(&l->b, planes->buffer, ir_add(&l->b, index, planes->apart), lanes)};
}

static void write_planes(Lowering *l, const Sequence *self, MlirValue index, Number value) {
  const Planes *planes = self->data;
  ir_store(&l->b, value.re, planes->buffer, index);
  ir_store(&l->b, value.im, planes->buffer, ir_add(&l->b, index, planes->apart));
}

Sequence planes_sequence(const Planes *planes) {
  return (Sequence){.read = read_planes, .write = write_planes, .data = planes};
}

int lanes_for(const Lowering *l, DspElement part) {
  return vector_bytes(l) ? vector_bytes(l) / (int)dsp_element_size(part) : 1;
}

void sequence_copy(Lowering *l, const Sequence *target, const Sequence *source, MlirValue from,
                   MlirValue to, DspElement part) {
  Builder *b = &l->b;
  for (Strip strip = {.from = from, .to = to, .width = lanes_for(l, part)};
       strip_next(b, &strip);) {
    MlirValue zero = ir_number(b, lanes_type(element_type(b->context, part), strip.lanes), 0);
    sequence_write(l, target, strip.loop.index,
                   source ? sequence_read(l, source, strip.loop.index, strip.lanes)
                          : (Number){zero, zero});
  }
}

Number number_reversed(Builder *b, Number x) {
  int lanes = lanes_of(x.re);
  return lanes == 1 ? x : number_every(b, x, lanes, lanes - 1, -1);
}
