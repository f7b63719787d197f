// The `fire` block of an actor. It is generated once for each value of a parameter, or each phase,
// of which there are few: lengths are then constants, and so are the options of library functions.
#include "dsl/gen/graph.h"

#include "dialect/ir/lists.h"

#include <string.h>

enum { MAX_CHOICES = 8, MAX_VARIANTS = 16, PHASE = DSP_MAX_PARAMETERS };

typedef struct {
  const Stmt *fire;
  Node *node;
  const Value *outer;             // the slots as they are outside
  MlirValue variables[PHASE + 1]; // each parameter that is read, and the phase
  bool is_specialised[PHASE + 1];
  int *state_slots;     // stb_ds array
  Values state, inputs; // as the body receives them
} Firing;

static const GraphParameter *own_parameter(const Gen *gen, int slot) {
  for (int i = 0; i < gen->assembly->parameter_count; i++) {
    const GraphParameter *parameter = &gen->assembly->parameters[i];
    if (parameter->modifier == gen->assembly->current && parameter->slot == slot)
      return parameter;
  }
  return NULL;
}

// The parameters as they are now: those that the actor sets are variables.
static const MlirValue *current_values(Gen *gen, const Firing *f) {
  MlirValue *values = arena_copy(gen->arena, f->variables, sizeof f->variables);
  for (int i = 0; i < gen->assembly->parameter_count; i++)
    if (gen->assembly->parameters[i].modifier == f->node)
      values[i] = gen->frame->slots[gen->assembly->parameters[i].slot].ir;
  return values;
}

// Of what a socket's variable holds: its ports, their tokens, and the axes of each token.
static Extents socket_extents(Gen *gen, const Firing *f, const Socket *socket) {
  Builder *b = &gen->b;
  const Terminal *first = socket->terminals;
  Extents extents = {0};
  if (socket->is_array)
    extents.lengths[extents.rank++] = ir_index(b, socket->count);
  if (!first->is_single)
    extents.lengths[extents.rank++] =
        phased_value(b, &first->rate, f->variables[PHASE], current_values(gen, f));
  for (int axis = 0; axis < first->item->shape.rank; axis++)
    extents.lengths[extents.rank++] = ir_index(b, first->item->shape.lengths[axis]);
  return extents;
}

static Value received(Gen *gen, const Firing *f, const Socket *socket) {
  Extents extents = socket_extents(gen, f, socket);
  Shape all = shape_from(&extents);
  Shape shape = {.rank = all.rank - socket->is_array};
  memcpy(shape.lengths, all.lengths + socket->is_array, (size_t)shape.rank * sizeof(int64_t));
  Value *ports = ARENA_NEW(gen->arena, Value, socket->count);
  for (int i = 0; i < socket->count; i++) {
    MlirValue tokens = f->inputs.at[socket->terminals[i].index];
    ports[i] = number_value(
        ir_retype(&gen->b, tokens, array_type(scalar_type_of(type_of(tokens)), &shape)),
        socket->terminals->item->element);
  }
  return socket->is_array ? gen_stack(gen, ports, socket->count) : ports[0];
}

static Value unwritten(Gen *gen, const Firing *f, const Socket *socket) {
  DspElement element = socket->terminals->item->element;
  Extents extents = socket_extents(gen, f, socket);
  MlirValue zero = ir_number(&gen->b, element_type(gen->b.context, element), 0);
  return number_value(extents.rank ? dsp_fill(&gen->b, &extents, zero) : zero, element);
}

static void bind_variables(Gen *gen, const Firing *f) {
  Value *slots = gen->frame->slots;
  memcpy(slots, f->outer, (size_t)slot_count(gen->frame) * sizeof *slots);
  const MlirValue *next = f->state.at;
  for (ptrdiff_t i = 0; i < arrlen(f->state_slots); i++) {
    int slot = f->state_slots[i];
    slots[slot] = own_parameter(gen, slot) ? number_value(*next++, DSP_I64)
                                           : rebuild(gen, slots[slot], &next);
  }
  const MlirValue *values = current_values(gen, f);
  for (int slot = 0; slot < gen->frame->decl->local_count; slot++)
    if (slots[slot].kind == VALUE_PARAMETER)
      slots[slot] = length_value(gen, product_value(&gen->b, slots[slot].product, values));
  if (f->fire->target->slot != NO_SLOT)
    slots[f->fire->target->slot] = length_value(gen, f->variables[PHASE]);
  for (const Socket *s = f->node->sockets; s < f->node->sockets + f->node->socket_count; s++)
    slots[s->slot] = (s->direction == INPUTS ? received : unwritten)(gen, f, s);
}

static void check_extents(Gen *gen, MlirValue array, const Extents *wanted, const char *message) {
  for (int axis = 0; axis < wanted->rank; axis++) {
    MlirValue actual = extent_of(&gen->b, array, axis);
    gen_check(gen, ir_compare(&gen->b, EQUAL, wanted->lengths[axis], actual), message,
              VALUES(wanted->lengths[axis], actual));
  }
}

static void yield_state(Gen *gen, const Firing *f, MlirValue **yields) {
  for (ptrdiff_t i = 0; i < arrlen(f->state_slots); i++) {
    int slot = f->state_slots[i];
    ptrdiff_t first = arrlen(*yields);
    append_numbers(yields, gen->frame->slots[slot]);
    for (ptrdiff_t k = first; k < arrlen(*yields); k++) {
      Extents before = extents_of(&gen->b, f->node->state.at[k]);
      check_extents(gen, (*yields)[k], &before,
                    arena_format(gen->arena, "the state '%s' must keep its length {}, not {}",
                                 gen->frame->decl->locals[slot].name));
      (*yields)[k] = ir_retype(&gen->b, (*yields)[k], type_of(f->state.at[k]));
    }
  }
}

static MlirValue row_of(Builder *b, MlirValue array, int row) {
  Extents all = extents_of(b, array);
  MlirValue position[DSP_MAX_RANK] = {ir_index(b, row)};
  if (all.rank == 1)
    return ir_extract(b, array, position);
  Extents extents = {.rank = all.rank - 1};
  memcpy(extents.lengths, all.lengths + 1, (size_t)extents.rank * sizeof(MlirValue));
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  memcpy(position + 1, nest.indices, (size_t)extents.rank * sizeof(MlirValue));
  return map_end(b, &nest, ir_extract(b, array, position));
}

static MlirType carrier_type(Gen *gen, const Terminal *terminal) {
  ActorPort port = {{.element = terminal->item->element, .shape = terminal->item->shape},
                    terminal->rate};
  return (terminal->is_single ? token_type : tokens_type)(gen->b.context, &port);
}

static void yield_output(Gen *gen, const Firing *f, const Socket *socket, MlirValue **yields) {
  MlirValue all = gen->frame->slots[socket->slot].ir;
  Extents wanted = socket_extents(gen, f, socket);
  gen_at(gen, socket->terminals->connected_at);
  check_extents(
      gen, all, &wanted,
      arena_format(gen->arena, "a firing must give '%s' the length {}, not {}", socket->name));
  for (int i = 0; i < socket->count; i++) {
    MlirValue tokens = socket->is_array ? row_of(&gen->b, all, i) : all;
    arrput(*yields, ir_retype(&gen->b, tokens, carrier_type(gen, socket->terminals)));
  }
}

// The next state and the outputs. After an error there are none.
static Values gen_variant(Gen *gen, const Firing *f) {
  int errors = gen->diagnostics->error_count;
  bind_variables(gen, f);
  gen_block(gen, f->fire->body);
  if (gen->diagnostics->error_count > errors)
    return NO_VALUES;
  gen_at(gen, f->fire->token.position);
  MlirValue *yields = NULL;
  yield_state(gen, f, &yields);
  for (const Socket *s = f->node->sockets; s < f->node->sockets + f->node->socket_count; s++)
    if (s->direction == OUTPUTS)
      yield_output(gen, f, s, &yields);
  Values list = joined_lists(gen->arena, values_of(yields), NO_VALUES);
  arrfree(yields);
  return list;
}

static int64_t choice_count(const Gen *gen, const Firing *f, int variable) {
  if (variable == PHASE)
    return f->node->info.phase_count;
  const Setting *setting = &gen->assembly->parameters[variable].setting;
  return setting->values ? setting->value_count : setting->most - setting->least + 1;
}

static int64_t choice_at(const Gen *gen, int variable, int64_t choice) {
  if (variable == PHASE)
    return choice;
  const Setting *setting = &gen->assembly->parameters[variable].setting;
  return setting->values ? setting->values[choice] : setting->least + choice;
}

// Branches on the choices of `variable` from `choice` on, and within each on the later variables.
static Values gen_variants(Gen *gen, const Firing *f, int variable, int64_t choice) {
  while (variable <= PHASE && !f->is_specialised[variable])
    variable++;
  if (variable > PHASE)
    return gen_variant(gen, f);
  Builder *b = &gen->b;
  Firing chosen = *f;
  chosen.variables[variable] =
      ir_integer(b, type_of(f->variables[variable]), choice_at(gen, variable, choice));
  if (choice + 1 == choice_count(gen, f, variable))
    return gen_variants(gen, &chosen, variable + 1, 0);
  MlirBlock arms[] = {block_like(b, NO_VALUES), block_like(b, NO_VALUES)};
  for (int side = 0; side < 2; side++) {
    Outside outside = enter_region(gen, arms[side]);
    ir_yield(b, side == 0 ? gen_variants(gen, &chosen, variable + 1, 0)
                          : gen_variants(gen, f, variable, choice + 1));
    leave_region(gen, outside);
  }
  MlirValue is_chosen = ir_compare(b, EQUAL, f->variables[variable], chosen.variables[variable]);
  return result_list(gen->arena, ir_if(b, is_chosen, arms[0], arms[1]));
}

static void choose_specialised(const Gen *gen, Firing *f) {
  int64_t variants = 1;
  for (int variable = PHASE; variable >= 0; variable--) {
    int64_t count = f->variables[variable].ptr ? choice_count(gen, f, variable) : INT64_MAX;
    f->is_specialised[variable] = count <= MAX_CHOICES && variants * count <= MAX_VARIANTS;
    variants *= f->is_specialised[variable] ? count : 1;
  }
}

static void spread_over_phases(Gen *gen, Phased *phased, int64_t count) {
  if (phased->phases.run_count != 1)
    return;
  DspProduct value = phased->scale;
  value.factor = phased->phases.runs[0].value;
  *phased = steady_phases(gen->arena, count, value);
}

static void receive_parameters(Gen *gen, Firing *f) {
  const Assembly *assembly = gen->assembly;
  f->variables[PHASE] = block_add(&gen->b, gen->b.block, mlirIndexTypeGet(gen->b.context));
  for (int i = 0; i < assembly->parameter_count; i++) {
    bool is_read = false;
    for (int slot = 0; slot < gen->frame->decl->local_count; slot++)
      is_read |= f->outer[slot].kind == VALUE_PARAMETER && f->outer[slot].product->powers[i] > 0;
    if (!is_read || assembly->parameters[i].modifier == f->node)
      continue;
    f->node->info.reads |= UINT32_C(1) << i;
    f->variables[i] = block_add(&gen->b, gen->b.block, element_type(gen->b.context, DSP_I64));
  }
}

// The state is the parameters that the actor sets, and the variables that a firing assigns.
static void find_state(Gen *gen, Firing *f) {
  ActorInfo *info = &f->node->info;
  info->settings = ARENA_NEW(gen->arena, Setting, gen->assembly->parameter_count);
  MlirValue *initial = NULL;
  for (int slot = 0; slot < gen->frame->decl->local_count; slot++) {
    const GraphParameter *own = own_parameter(gen, slot);
    if (own) {
      info->settings[info->setting_count] = own->setting;
      info->settings[info->setting_count++].state = (int)arrlen(initial);
      arrput(initial, weak_scalar(gen, DSP_I64, (Scalar){.integer = own->setting.least}).ir);
    } else if (has_slot(f->fire->assigned, slot) && f->outer[slot].kind != VALUE_UNSET) {
      append_numbers(&initial, f->outer[slot]);
    } else {
      continue;
    }
    arrput(f->state_slots, slot);
  }
  f->node->state = joined_lists(gen->arena, values_of(initial), NO_VALUES);
  arrfree(initial);
}

static void receive_state_and_inputs(Gen *gen, Firing *f) {
  Node *node = f->node;
  MlirBlock body = gen->b.block;
  for (intptr_t i = 0; i < node->state.count; i++)
    block_add(&gen->b, body, type_of(node->state.at[i]));
  int inputs = 0;
  for (const Socket *s = node->sockets; s < node->sockets + node->socket_count; s++) {
    for (Terminal *terminal = s->terminals; terminal < s->terminals + s->count; terminal++) {
      spread_over_phases(gen, &terminal->rate, node->info.phase_count);
      if (s->direction == INPUTS) {
        terminal->index = inputs++;
        block_add(&gen->b, body, carrier_type(gen, terminal));
      }
    }
  }
  Values rest = list_from(argument_list(gen->arena, body), first_state_argument(&node->info));
  f->state = (Values){rest.at, node->state.count};
  f->inputs = list_from(rest, node->state.count);
}

void gen_firing(Gen *gen, const Stmt *fire) {
  Node *node = gen->assembly->current;
  if (gen->diagnostics->error_count > node->errors_before)
    return;
  size_t slot_bytes = (size_t)slot_count(gen->frame) * sizeof(Value);
  Firing f = {fire, node, .outer = copy_slots(gen)};
  node->info.phase_count += node->info.phase_count == 0;
  spread_over_phases(gen, &node->info.time, node->info.phase_count);
  find_state(gen, &f);

  node->body = block_like(&gen->b, NO_VALUES);
  arrput(gen->assembly->actors, node);
  Outside outside = enter_region(gen, node->body);
  receive_parameters(gen, &f);
  receive_state_and_inputs(gen, &f);
  choose_specialised(gen, &f);
  flow_yield(&gen->b, gen_variants(gen, &f, 0, 0));
  leave_region(gen, outside);
  memcpy(gen->frame->slots, f.outer, slot_bytes);
  arrfree(f.state_slots);
}
