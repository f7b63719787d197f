// A value changes its form only when an actor asks for the other, through a dearray or a rearray
// actor. A pair of those that would cancel is therefore never made.
#include "lib/patterns/wiring.h"

#include "dialect/dsp/patterns.h"
#include "dialect/dsp/remarks.h"
#include "dialect/ir/control.h"
#include "dialect/stream/ops.h"

#include <string.h>

MlirType fixed_type(MlirValue value) {
  Shape shape = known_shape(value);
  if (!is_array(value))
    return type_of(value);
  return dynamic_count(&shape) > 0 ? (MlirType){0}
                                   : array_type(scalar_type_of(type_of(value)), &shape);
}

MlirValue origin_of(MlirValue value) {
  MlirOperation cast = defined_by(value, OP_CAST);
  return cast.ptr && fixed_type(operand(cast, 0)).ptr ? origin_of(operand(cast, 0)) : value;
}

static const Outlet *find_outlet(const Wiring *w, MlirValue value, Form form) {
  return pointer_map_get(w->outlets[form], origin_of(value).ptr);
}

static void put_outlet(Wiring *w, MlirValue value, Form form, Outlet outlet) {
  pointer_map_put(&w->outlets[form], origin_of(value).ptr,
                  arena_copy(w->arena, &outlet, sizeof outlet));
}

bool is_wired(const Wiring *w, MlirValue value) {
  return find_outlet(w, value, WHOLE) || find_outlet(w, value, ROWS);
}

bool travels_as_rows(const Wiring *w, MlirValue value) {
  return find_outlet(w, value, ROWS);
}

// Tokens

// An index travels as an i64.
static MlirType token_of(MlirValue value, Form form) {
  MlirType type = fixed_type(origin_of(value));
  if (mlirTypeIsAIndex(type))
    return element_type(mlirTypeGetContext(type), DSP_I64);
  return form == ROWS ? item_type(type) : type;
}

static MlirValue as_token(Builder *b, MlirValue value, MlirType token) {
  return mlirTypeIsAIndex(type_of(value)) ? ir_to_i64(b, value) : ir_retype(b, value, token);
}

MlirValue zeros_of(Builder *b, MlirType type) {
  Shape shape = shape_of_type(type);
  Extents extents = extents_of_shape(b, shape, NO_VALUE);
  MlirValue zero = ir_number(b, scalar_type_of(type), 0);
  return shape.rank == 0 ? zero : dsp_fill(b, &extents, zero);
}

static MlirValue repeated(Builder *b, MlirValue token, MlirValue count) {
  Extents extents = extents_of_shape(b, shape_of(token), count);
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  return map_end(b, &nest, is_array(token) ? ir_extract(b, token, nest.indices + 1) : token);
}

static ActorPort port_of(const char *name, MlirType token, Phased rate) {
  return (ActorPort){{name, element_of_type(token), .shape = shape_of_type(token)}, rate};
}

static void add_port(Draft *d, PortDirection direction, MlirType token, Span span, int64_t count) {
  DspRun all[] = {
      {span.first, 0}, {span.count, count}, {d->phase_count - span.first - span.count, 0}};
  DspRun *runs = ARENA_NEW(d->w->arena, DspRun, COUNT_OF(all));
  int32_t used = 0;
  for (int i = 0; i < COUNT_OF(all); i++)
    if (all[i].count > 0)
      runs[used++] = all[i];
  const char *name = arena_format(d->w->arena, "%s%d", direction == INPUTS ? "in" : "out",
                                  (int)arrlen(d->ports[direction]));
  arrput(d->ports[direction], port_of(name, token, (Phased){{runs, used}, DSP_PRODUCT_OF(1)}));
}

// Changes of form

static Outlet outlet_of(Wiring *w, MlirValue value, Form form);

static MlirValue add_input(Draft *d, MlirValue value, Form form, Span span, int64_t count,
                           MlirType carrier) {
  Outlet source = outlet_of(d->w, value, form);
  arrput(d->sources, source);
  add_port(d, INPUTS, token_of(value, form), span, count);
  return block_add(&d->b, d->b.block, carrier);
}

static void add_output(Draft *d, MlirValue value, Form form, Span span, int64_t count,
                       MlirValue tokens) {
  add_port(d, OUTPUTS, token_of(value, form), span, count);
  arrput(d->sent, ((struct Sent){value, form}));
  arrput(d->tokens, tokens);
}

// An array is the tokens of its rows, so these actors compute nothing. A constant needs no input.
static void change_form(Wiring *w, MlirValue value, Form form) {
  Draft d = draft_begin(w, mlirValueGetLocation(value), 1);
  Form other = form == ROWS ? WHOLE : ROWS;
  MlirType whole = token_of(value, WHOLE);
  int64_t rows = is_array(value) ? known_extent(value, 0) : 1;
  int64_t counts[] = {[WHOLE] = 1, [ROWS] = rows};
  Span once = {0, 1};
  bool is_constant = !is_wired(w, value);
  add_output(&d, value, form, once, counts[form],
             is_constant ? as_token(&d.b, value, whole)
                         : add_input(&d, value, other, once, counts[other], whole));
  if (form == WHOLE && is_constant)
    draft_end(&d, "value", 0);
  else
    draft_end(&d, form == ROWS ? "dearray" : "rearray",
              (double)rows * (form == ROWS ? w->costs.dearray : w->costs.rearray));
}

static Outlet outlet_of(Wiring *w, MlirValue value, Form form) {
  if (!find_outlet(w, value, form))
    change_form(w, origin_of(value), form);
  return *find_outlet(w, value, form);
}

// The boundary

static MlirValue boundary_node(Wiring *w, OpKind kind, const char *name, MlirValue value) {
  PortDirection direction = kind == OP_INPUT ? OUTPUTS : INPUTS;
  ActorPort port = port_of(kind == OP_INPUT ? "out" : "in", token_of(value, WHOLE),
                           steady_phases(w->arena, 1, DSP_PRODUCT_OF(1)));
  ActorInfo info = {.kind = kind, .name = name, .phase_count = 1};
  info.ports[direction] = &port;
  info.port_count[direction] = 1;
  return flow_node(&w->b, &info, &(ParameterNames){0}, NO_VALUES, (MlirBlock){0});
}

static void connect(Wiring *w, Outlet from, MlirValue to, int input) {
  flow_channel(&w->b, (ChannelLink){from.node, to, from.port, input, NO_VALUE});
}

void wire_input(Wiring *w, const char *name, MlirValue value) {
  put_outlet(w, value, WHOLE, (Outlet){boundary_node(w, OP_INPUT, name, value), 0});
}

void wire_output(Wiring *w, const char *name, MlirValue value) {
  Outlet source = outlet_of(w, value, WHOLE);
  connect(w, source, boundary_node(w, OP_OUTPUT, name, value), 0);
}

// Drafts

Draft draft_begin(Wiring *w, MlirLocation location, int64_t phase_count) {
  Draft d = {.w = w,
             .b = builder_at_end(block_like(&w->b, NO_VALUES), location),
             .phase_count = phase_count};
  d.phase = block_add(&d.b, d.b.block, mlirIndexTypeGet(d.b.context));
  return d;
}

MlirValue is_within(Draft *d, Span span) {
  Builder *b = &d->b;
  return ir_and(b, ir_compare(b, GREATER_EQUAL, d->phase, ir_index(b, span.first)),
                ir_compare(b, LESS, d->phase, ir_index(b, span.first + span.count)));
}

MlirValue draft_receive(Draft *d, MlirValue value, Form form, Span span, MlirValue otherwise) {
  MlirType token = token_of(value, form);
  if (span.count == d->phase_count)
    return add_input(d, value, form, span, 1, token);
  MlirValue tokens = add_input(d, value, form, span, 1, items_type(token, DYNAMIC));
  Branch due = branch_begin(&d->b, is_within(d, span));
  branch_else(&d->b, &due, VALUES(dsp_row(&d->b, tokens, ir_index(&d->b, 0))));
  return result(branch_end(&d->b, &due, VALUES(otherwise)), 0);
}

void draft_send(Draft *d, MlirValue value, Form form, Span span, MlirValue token) {
  Builder *b = &d->b;
  token = as_token(b, token, token_of(value, form));
  if (span.count < d->phase_count)
    token = repeated(b, token, ir_select(b, is_within(d, span), ir_index(b, 1), ir_index(b, 0)));
  add_output(d, value, form, span, 1, token);
}

MlirValue draft_state(Draft *d, MlirType type) {
  arrput(d->initial, zeros_of(&d->w->b, type));
  return mlirBlockInsertArgument(d->b.block, arrlen(d->initial), type, d->b.location);
}

MlirValue draft_capture(Draft *d, MlirValue value) {
  bool is_kept = d->phase_count > 1;
  MlirValue token = draft_receive(d, value, WHOLE, (Span){0, 1},
                                  is_kept ? draft_state(d, token_of(value, WHOLE)) : NO_VALUE);
  if (is_kept)
    arrput(d->next, token);
  return mlirTypeIsAIndex(type_of(value)) ? ir_to_index(&d->b, token) : token;
}

// A pair of actors stands where it could have been cancelled.
static void keep_pairs(Wiring *w, const struct Sent *sent) {
  for (ptrdiff_t i = 0; i < arrlen(sent); i++) {
    if (sent[i].form == ROWS && !find_outlet(w, sent[i].value, WHOLE)) {
      outlet_of(w, sent[i].value, WHOLE);
      pointer_map_put(&w->outlets[ROWS], origin_of(sent[i].value).ptr, NULL);
    }
  }
}

void draft_end(Draft *d, const char *kind, double cycles) {
  Wiring *w = d->w;
  if (!d->sources && w->pace.ptr)
    add_input(d, w->pace, WHOLE, (Span){0, 1}, 1, items_type(token_of(w->pace, WHOLE), DYNAMIC));
  flow_yield(&d->b, joined_lists(w->arena, values_of(d->next), values_of(d->tokens)));
  ActorInfo info = {.kind = OP_ACTOR,
                    .name = arena_format(w->arena, "%s.%d", kind, ++w->actor_count),
                    .ports = {d->ports[INPUTS], d->ports[OUTPUTS]},
                    .port_count = {(int)arrlen(d->ports[INPUTS]), (int)arrlen(d->ports[OUTPUTS])},
                    .phase_count = d->phase_count,
                    .pin = d->pin,
                    .time = steady_phases(w->arena, d->phase_count,
                                          DSP_PRODUCT_OF(whole_cycles(cycles, d->phase_count)))};
  w->b.location = d->b.location;
  MlirValue node = flow_node(&w->b, &info, &(ParameterNames){0}, values_of(d->initial), d->b.block);
  for (int i = 0; i < arrlen(d->sources); i++)
    connect(w, d->sources[i], node, i);
  for (int i = 0; i < arrlen(d->sent); i++)
    put_outlet(w, d->sent[i].value, d->sent[i].form, (Outlet){node, i});
  if (!w->cancels_pairs && strcmp(kind, "dearray") != 0)
    keep_pairs(w, d->sent);
  arrfree(d->ports[INPUTS]);
  arrfree(d->ports[OUTPUTS]);
  arrfree(d->sources);
  arrfree(d->initial);
  arrfree(d->next);
  arrfree(d->tokens);
  arrfree(d->sent);
}
