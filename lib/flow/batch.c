// Each port is a tape, which a firing reads or writes at its own place.
#include "lib/flow/batch.h"

#include "dialect/ir/lists.h"
#include "lib/stream/tape.h"

typedef struct {
  Builder *b;
  Arena *arena;
  const ActorInfo *info;
  MlirBlock body;
  Batch batch;
} Batcher;

static Tape tape_at(const MlirType *token, const MlirValue *tokens, MlirValue at) {
  return (Tape){{token, 1}, tokens, false, at};
}

// `count` is null for a single token.
static MlirValue read_tokens(Builder *b, MlirValue tokens, MlirValue at, MlirValue count) {
  Tape tape = tape_at(&(MlirType){item_type(type_of(tokens)).ptr}, &tokens, at);
  return read_tape(b, &tape, 0, count);
}

static MlirValue write_tokens(Builder *b, MlirValue tokens, MlirValue at, MlirValue count,
                              MlirValue some) {
  Tape tape = tape_at(&(MlirType){item_type(type_of(tokens)).ptr}, &tokens, at);
  return write_tape(b, &tape, 0, some, count);
}

static MlirValue unwritten_tokens(Builder *b, Arena *arena, MlirType token, MlirValue count) {
  return unwritten_tape(b, arena, (Types){&token, 1}, count).components[0];
}

MlirValue as_tokens(Builder *b, Arena *arena, MlirValue tokens, MlirType token) {
  if (!mlirTypeEqual(type_of(tokens), token))
    return tokens;
  return write_tokens(b, unwritten_tokens(b, arena, token, ir_index(b, 1)), ir_index(b, 0),
                      NO_VALUE, tokens);
}

MlirValue some_tokens(Builder *b, MlirValue tokens, MlirValue first, MlirValue count) {
  return read_tokens(b, tokens, first, count);
}

MlirValue joined_tokens(Builder *b, Arena *arena, MlirValue first, MlirValue second) {
  MlirValue counts[] = {extent_of(b, first, 0), extent_of(b, second, 0)};
  MlirValue both =
      unwritten_tokens(b, arena, item_type(type_of(first)), ir_add(b, counts[0], counts[1]));
  both = write_tokens(b, both, ir_index(b, 0), counts[0], first);
  return write_tokens(b, both, counts[0], counts[1], second);
}

static bool is_single(MlirValue carrier, const ActorPort *port) {
  return rank_of(carrier) == port->token.shape.rank;
}

static MlirValue rate_at(const Batcher *s, const ActorPort *port, MlirValue phase) {
  return phased_value(s->b, &port->rate, phase, s->batch.values);
}

static MlirValue phase_after(const Batcher *s, MlirValue firings) {
  Builder *b = s->b;
  return s->info->phase_count == 1 ? ir_index(b, 0)
                                   : ir_binary(b, OP_REMUI, ir_add(b, s->batch.phase, firings),
                                               ir_index(b, s->info->phase_count));
}

static bool is_steady(const ActorPort *port) {
  return port->rate.phases.run_count == 1;
}

// One firing, which reads each input at its place. Returns what the body yields.
static Values fire_once(const Batcher *s, MlirValue phase, Values state, const MlirValue *places) {
  const ActorInfo *info = s->info;
  MlirValue *arguments = ARENA_NEW(s->arena, MlirValue, argument_count(s->body));
  intptr_t next = 0;
  arguments[next++] = phase;
  for (int i = 0; i < DSP_MAX_PARAMETERS; i++)
    if (info->reads >> i & 1)
      arguments[next++] = s->batch.values[i];
  for (intptr_t i = 0; i < state.count; i++)
    arguments[next++] = state.at[i];
  for (int i = 0; i < info->port_count[INPUTS]; i++, next++) {
    const ActorPort *port = &info->ports[INPUTS][i];
    MlirValue carrier = argument(s->body, next);
    MlirValue count = is_single(carrier, port) ? NO_VALUE : rate_at(s, port, phase);
    MlirValue all = s->batch.inputs.at[i];
    if (count.ptr || !is_integer_constant(s->batch.count, 1))
      all = as_tokens(s->b, s->arena, all, token_type(s->b->context, port));
    bool is_all = count.ptr ? is_integer_constant(s->batch.count, 1) : is_single(all, port);
    arguments[next] =
        ir_retype(s->b, is_all ? all : read_tokens(s->b, all, places[i], count), type_of(carrier));
  }
  return copy_block(s->b, s->arena, s->body, (Values){arguments, next});
}

static MlirValue *same_places(const Batcher *s, MlirValue place) {
  MlirValue *places = ARENA_NEW(s->arena, MlirValue, s->info->port_count[INPUTS]);
  for (int i = 0; i < s->info->port_count[INPUTS]; i++)
    places[i] = place;
  return places;
}

// Its outputs are handed on as they are, so theorems see from one actor into the next.
static Values fire_alone(const Batcher *s) {
  Builder *b = s->b;
  MlirValue zero = ir_index(b, 0);
  return fire_once(s, phase_after(s, zero), s->batch.state, same_places(s, zero));
}

// Whether a firing gives one number from single tokens alone, by arithmetic that works in lanes.
static bool is_elementwise(const Batcher *s) {
  const ActorInfo *info = s->info;
  bool is_map = s->batch.state.count == 0 && info->port_count[OUTPUTS] == 1 &&
                !is_array(yielded(s->body, 0)) && works_in_lanes(s->body);
  for (int i = 0; i < info->port_count[INPUTS]; i++)
    is_map &= !is_array(argument(s->body, first_state_argument(info) + i));
  return is_map;
}

static Values fire_as_map(const Batcher *s) {
  Extents extents = one_axis(s->batch.count);
  Nest nest = nest_begin(s->b, &extents, NO_VALUES);
  Values yields =
      fire_once(s, phase_after(s, nest.indices[0]), NO_VALUES, same_places(s, nest.indices[0]));
  return joined_lists(s->arena, VALUES(map_end(s->b, &nest, yields.at[0])), NO_VALUES);
}

static MlirValue total_of(const Batcher *s, const ActorPort *port) {
  Builder *b = s->b;
  int64_t count = 0;
  if (is_steady(port))
    return ir_mul(b, s->batch.count, rate_at(s, port, ir_index(b, 0)));
  if (constant_integer(s->batch.count, &count) && count % s->info->phase_count == 0)
    return ir_times(b, product_value(b, &port->rate.scale, s->batch.values),
                    count / s->info->phase_count * dsp_cycle_sum(port->rate.phases));
  MlirValue zero = ir_index(b, 0);
  Loop loop = loop_begin_stepping(b, zero, s->batch.count, ir_index(b, 1), VALUES(zero));
  MlirValue sum = ir_add(b, loop_carried(&loop, 0), rate_at(s, port, phase_after(s, loop.index)));
  return result(loop_end(b, &loop, VALUES(sum)), 0);
}

// The place of a port in a turn of the loop. One that is not steady is carried: `*carried` moves
// past it, and `next` gains its place in the next turn.
static MlirValue place_in_turn(const Batcher *s, const ActorPort *port, MlirValue turn,
                               const MlirValue **carried, MlirValue **next) {
  MlirValue rate = rate_at(s, port, phase_after(s, turn));
  if (is_steady(port))
    return ir_mul(s->b, turn, rate);
  MlirValue place = *(*carried)++;
  arrput(*next, ir_add(s->b, place, rate));
  return place;
}

// It carries the state, the outputs, and the places that are not steady.
static Values fire_in_loop(const Batcher *s) {
  Builder *b = s->b;
  const ActorInfo *info = s->info;
  intptr_t states = s->batch.state.count;
  intptr_t kept = states + info->port_count[OUTPUTS];
  MlirValue *values = NULL;
  append_values(&values, s->batch.state);
  for (const ActorPort *port = info->ports[OUTPUTS]; arrlen(values) < kept; port++)
    arrput(values, unwritten_tokens(b, s->arena, token_type(b->context, port), total_of(s, port)));
  for (PortDirection direction = INPUTS; direction <= OUTPUTS; direction++)
    for (int i = 0; i < info->port_count[direction]; i++)
      if (!is_steady(&info->ports[direction][i]))
        arrput(values, ir_index(b, 0));
  Loop loop =
      loop_begin_stepping(b, ir_index(b, 0), s->batch.count, ir_index(b, 1), values_of(values));

  Values carried = list_from(argument_list(s->arena, b->block), FOR_COUNTERS);
  const MlirValue *moving = carried.at + kept;
  MlirValue *places = same_places(s, NO_VALUE);
  arrsetlen(values, (size_t)kept);
  for (int i = 0; i < info->port_count[INPUTS]; i++)
    places[i] = place_in_turn(s, &info->ports[INPUTS][i], loop.index, &moving, &values);
  MlirValue phase = phase_after(s, loop.index);
  Values yields = fire_once(s, phase, (Values){carried.at, states}, places);
  for (intptr_t i = 0; i < kept; i++) {
    MlirValue next = yields.at[i];
    if (i >= states) {
      const ActorPort *port = &info->ports[OUTPUTS][i - states];
      MlirValue place = place_in_turn(s, port, loop.index, &moving, &values);
      next = write_tokens(b, carried.at[i], place,
                          is_single(next, port) ? NO_VALUE : rate_at(s, port, phase), next);
    }
    values[i] = next;
  }
  MlirOperation op = loop_end(b, &loop, values_of(values));
  arrfree(values);
  return (Values){result_list(s->arena, op).at, kept};
}

Values fire_batch(Builder *b, Arena *arena, const ActorInfo *info, MlirBlock body, Batch batch) {
  Batcher s = {b, arena, info, body, batch};
  if (is_integer_constant(batch.count, 1))
    return fire_alone(&s);
  return is_elementwise(&s) ? fire_as_map(&s) : fire_in_loop(&s);
}
