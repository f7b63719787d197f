// Loads, stores and copies.
#include "lib/lower/array.h"

#include <stdlib.h>

// Up to this many places between lanes, one wide load and a shuffle beat a load per lane.
enum { MAX_SHUFFLED_STRIDE = 4 };

MlirType storage_type(MlirContext context, DspElement element) {
  return element_type(context, bits_of(element) == 1 ? DSP_I8 : component_of(element));
}

Array array_alloc(Builder *b, DspElement element, const Extents *extents) {
  MlirValue places = ir_times(b, extents_product(b, extents), part_count(element));
  return (Array){ir_alloc(b, storage_type(b->context, element), places), element, *extents, true};
}

MlirValue array_position(Builder *b, const Array *array, const MlirValue *indices) {
  MlirValue position = indices[0];
  for (int axis = 1; axis < array->extents.rank; axis++)
    position = ir_add(b, ir_mul(b, position, array->extents.lengths[axis]), indices[axis]);
  return position;
}

static Number load_together(Builder *b, const Array *array, MlirValue position, int64_t stride,
                            int lanes) {
  int parts = part_count(array->element);
  int64_t step = stride * parts;
  int64_t reach = llabs(step) * (lanes - 1);
  int64_t first = step < 0 ? reach : 0;
  MlirValue start = ir_plus(b, ir_times(b, position, parts), -first);
  MlirValue loaded[2] = {{0}};
  MlirValue all = lanes > 1 ? ir_load(b, array->buffer, start, (int)reach + parts) : NO_VALUE;
  for (int part = 0; part < parts; part++)
    loaded[part] = lanes > 1 ? ir_every(b, all, lanes, first + part, step)
                             : ir_load(b, array->buffer, ir_plus(b, start, part), 1);
  if (array->element == DSP_BOOL)
    loaded[0] = ir_compare(b, NOT_EQUAL, loaded[0], ir_like(b, loaded[0], 0));
  return (Number){loaded[0], loaded[1]};
}

// Of a lane: `positions` is a vector, or else the first of those that are `stride` apart.
static MlirValue lane_position(Builder *b, MlirValue positions, MlirValue stride, int lane) {
  return stride.ptr ? ir_add(b, positions, ir_times(b, stride, lane))
                    : ir_lane(b, positions, ir_index(b, lane));
}

static Number load_apart(Builder *b, const Array *array, MlirValue positions, MlirValue stride,
                         int lanes) {
  Number vector = {0};
  for (int lane = 0; lane < lanes; lane++) {
    Number x = load_together(b, array, lane_position(b, positions, stride, lane), 1, 1);
    vector = lane ? number_set_lane(b, vector, ir_index(b, lane), x) : number_splat(b, x, lanes);
  }
  return vector;
}

Number array_load(Builder *b, const Array *array, MlirValue position, MlirValue stride, int lanes) {
  int64_t constant = 1;
  if (lanes == 1 || !stride.ptr ||
      (constant_integer(stride, &constant) && constant >= -MAX_SHUFFLED_STRIDE &&
       constant * part_count(array->element) <= MAX_SHUFFLED_STRIDE))
    return load_together(b, array, position, constant, lanes);
  return load_apart(b, array, position, stride, lanes);
}

Number array_gather(Builder *b, const Array *array, MlirValue positions) {
  return load_apart(b, array, positions, NO_VALUE, lanes_of(positions));
}

static void store_together(Builder *b, const Array *array, MlirValue position, Number value) {
  MlirValue start = ir_times(b, position, part_count(array->element));
  if (array->element == DSP_BOOL)
    value.re = ir_cast(b, OP_EXTUI, value.re, storage_type(b->context, DSP_BOOL));
  if (value.im.ptr && lanes_of(value.re) > 1)
    value = (Number){.re = ir_interleave(b, value.re, value.im)};
  ir_store(b, value.re, array->buffer, start);
  if (value.im.ptr)
    ir_store(b, value.im, array->buffer, ir_plus(b, start, 1));
}

static void store_apart(Builder *b, const Array *array, MlirValue positions, MlirValue stride,
                        Number value) {
  for (int lane = 0; lane < lanes_of(value.re); lane++) {
    Number x = number_lane(b, value, ir_index(b, lane));
    store_together(b, array, lane_position(b, positions, stride, lane), x);
  }
}

void array_store(Builder *b, const Array *array, MlirValue position, MlirValue stride,
                 Number value) {
  int lanes = lanes_of(value.re);
  if (lanes == 1 || !stride.ptr || is_integer_constant(stride, 1))
    store_together(b, array, position, value);
  else if (is_integer_constant(stride, -1))
    store_together(b, array, ir_plus(b, position, 1 - lanes),
                   number_every(b, value, lanes, lanes - 1, -1));
  else
    store_apart(b, array, position, stride, value);
}

void array_scatter(Builder *b, const Array *array, MlirValue positions, Number value) {
  store_apart(b, array, positions, NO_VALUE, value);
}

static void copy_lanes(Builder *b, const Array *to, MlirValue target, const Array *from,
                       MlirValue source, MlirValue offset, int lanes) {
  MlirValue value = from
                        ? ir_load(b, from->buffer, ir_add(b, source, offset), lanes)
                        : ir_number(b, lanes_type(storage_type(b->context, to->element), lanes), 0);
  if (from && !from->is_owned && from->element == DSP_BOOL) // a caller's true is any byte but 0
    value = ir_binary(b, OP_MINUI, value, ir_number(b, type_of(value), 1));
  ir_store(b, value, to->buffer, ir_add(b, target, offset));
}

void array_move(Builder *b, const Array *array, MlirValue to_position, MlirValue from_position,
                MlirValue count, int vector_bytes) {
  int parts = part_count(array->element);
  MlirValue target = ir_times(b, to_position, parts);
  MlirValue source = ir_times(b, from_position, parts);
  MlirValue goes_up = ir_compare(b, LESS, from_position, to_position);
  int width = vector_bytes / (int)dsp_element_size(component_of(array->element));
  Strip strip = {.from = ir_index(b, 0), .to = ir_times(b, count, parts), .width = width};
  while (strip_next(b, &strip)) {
    MlirValue from_end = ir_sub(b, ir_plus(b, strip.to, -strip.lanes), strip.loop.index);
    copy_lanes(b, array, target, array, source, ir_select(b, goes_up, from_end, strip.loop.index),
               strip.lanes);
  }
}

void array_copy(Builder *b, const Array *to, MlirValue to_position, const Array *from,
                MlirValue from_position, MlirValue count, int vector_bytes) {
  int parts = part_count(to->element);
  MlirValue target = ir_times(b, to_position, parts);
  MlirValue source = from ? ir_times(b, from_position, parts) : NO_VALUE;
  int width = vector_bytes / (int)dsp_element_size(component_of(to->element));
  Strip strip = {.from = ir_index(b, 0), .to = ir_times(b, count, parts), .width = width};
  int64_t places = 0;
  if (!constant_integer(strip.to, &places) || places > (int64_t)SMALL_ARRAY_VECTORS * width) {
    while (strip_next(b, &strip))
      copy_lanes(b, to, target, from, source, strip.loop.index, strip.lanes);
    return;
  }
  for (int done = 0; done < places; done += width) {
    while (done + width > places)
      width /= 2;
    copy_lanes(b, to, target, from, source, ir_index(b, done), width);
  }
}

MlirValue end_of_whole_steps(Builder *b, MlirValue from, MlirValue to, int64_t step) {
  return ir_add(b, from, ir_round_down(b, ir_sub(b, to, from), step));
}

static bool is_empty_range(MlirValue from, MlirValue to) {
  return linear_equal(linear_of(from), linear_of(to));
}

bool strip_next(Builder *b, Strip *strip) {
  if (strip->lanes)
    loop_end(b, &strip->loop, NO_VALUES);
  if (strip->lanes == 1)
    return false;
  if (strip->lanes == 0 && strip->width > 1) {
    MlirValue from = strip->from;
    strip->from = end_of_whole_steps(b, from, strip->to, strip->width);
    if (!is_empty_range(from, strip->from)) {
      strip->lanes = strip->width;
      strip->loop = loop_begin(b, from, strip->from, strip->width, NO_VALUES);
      loop_keep_rolled(&strip->loop);
      return true;
    }
  }
  if (is_empty_range(strip->from, strip->to))
    return false;
  strip->lanes = 1;
  strip->loop = loop_begin(b, strip->from, strip->to, 1, NO_VALUES);
  if (strip->width > 1)
    loop_keep_rolled(&strip->loop);
  return true;
}
