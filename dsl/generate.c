// Instantiates the entry point for its declared parameters, and describes its ports.
#include "dsl/generate.h"

#include "dialect/dsp/ports.h"
#include "dialect/stream/function.h"
#include "dsl/gen/graph.h"

#include <string.h>

// A length that depends on other parameters is left to run time, where instantiation checks it.
static bool declared_shape(Gen *gen, const TypeExpr *type, Shape *shape) {
  Extents extents = {.rank = type->rank};
  for (int axis = 0; axis < type->rank; axis++) {
    const Expr *length = type->lengths[axis];
    extents.lengths[axis] = !length || names_locals(length)
                                ? ir_index(&gen->b, DYNAMIC)
                                : to_count(gen, gen_expr(gen, length), "a length");
    if (!extents.lengths[axis].ptr)
      return false;
  }
  *shape = shape_from(&extents);
  return shape_size(shape) == DYNAMIC || check_size(gen, &extents);
}

static MlirAttribute constant_default(Gen *gen, Value value, const Port *port) {
  if (is_error(value))
    return NO_ATTRIBUTE;
  Scalar scalar;
  if (is_number(value) && constant_scalar(value.ir, &scalar)) {
    Scalar data;
    scalar_store(port->element, &data, 0, scalar);
    return dense_attribute(array_type(type_of(value.ir), &(Shape){1, {1}}), &data);
  }
  MlirAttribute dense = is_number(value) ? constant_array(value.ir) : NO_ATTRIBUTE;
  if (!dense.ptr)
    fail(gen, "the default of '%s' must be a constant number or a list of them", port->name);
  return dense;
}

// The parameters of a graph shape it, so each is a constant.
static MlirValue fixed_argument(Gen *gen, const Port *port, MlirValue argument) {
  MlirAttribute value = port->fallback;
  for (ptrdiff_t i = 0; i < arrlen(gen->fixed); i++)
    value = strcmp(gen->fixed[i].name, port->name) == 0 ? gen->fixed[i].value : value;
  if (value.ptr)
    return is_array(argument) ? ir_dense_constant(&gen->b, value)
                              : ir_constant(&gen->b, type_of(argument), dense_element(value, 0));
  fail(gen, "a graph is built at compile time, so '%s' needs a value now; give it as %s=VALUE",
       port->name, port->name);
  return argument;
}

static Value open_parameter(Gen *gen, const Parameter *parameter, const char *name, Value fallback,
                            Port **ports);

// A struct arrives as a parameter per field.
static Value open_struct(Gen *gen, Decl *structure, const char *name, Value fallback,
                         Port **ports) {
  if (!gen_descend(gen))
    return ERROR_VALUE;
  Frame frame;
  push_frame(gen, &frame, structure);
  Value *fields = ARENA_NEW(gen->arena, Value, structure->parameter_count);
  for (int i = 0; i < structure->parameter_count; i++) {
    const Parameter *field = &structure->parameters[i];
    fields[i] =
        open_parameter(gen, field, arena_format(gen->arena, "%s.%s", name, field->name.text),
                       fallback.kind == VALUE_STRUCT ? fallback.items[i] : (Value){0}, ports);
  }
  pop_frame(gen);
  gen->depth--;
  return make_aggregate(gen, structure, fields, structure->parameter_count);
}

// Adds the arguments that carry a parameter. `fallback` overrides its own default, unless unset.
static Value open_parameter(Gen *gen, const Parameter *parameter, const char *name, Value fallback,
                            Port **ports) {
  gen_at(gen, parameter->name.position);
  if (!parameter->type)
    return fail(gen, "'%s' needs a type, because it is a parameter of the entry point", name);
  Port port = {.name = name};
  Decl *structure = NULL;
  if (!find_type(gen, parameter->type, &port.element, &structure))
    return ERROR_VALUE;
  if (fallback.kind == VALUE_UNSET && parameter->fallback) {
    TypeExpr any_lengths = {parameter->type->name, (Expr *[DSP_MAX_RANK]){0},
                            parameter->type->rank};
    gen_at(gen, parameter->fallback->token.position);
    fallback = names_locals(parameter->fallback)
                   ? fail(gen, "a default of the entry point cannot depend on a parameter")
                   : conform(gen, gen_expr(gen, parameter->fallback), &any_lengths,
                             arena_format(gen->arena, "'%s'", name));
  }
  if (structure)
    return open_struct(gen, structure, name, fallback, ports);
  if (!declared_shape(gen, parameter->type, &port.shape))
    return ERROR_VALUE;
  if (fallback.kind != VALUE_UNSET)
    port.fallback = constant_default(gen, fallback, &port);
  arrput(*ports, port);

  MlirType type = array_type(element_type(gen->b.context, port.element), &port.shape);
  MlirValue argument = block_add(&gen->b, gen->top, type);
  Value value =
      number_value(gen->assembly ? fixed_argument(gen, &port, argument) : argument, port.element);
  bool is_weak = port.shape.rank == 0 && !parameter->is_ref;
  if (is_weak && is_floating(port.element))
    value = convert(gen, value, element_with(category_of(port.element), 64));
  value.is_weak = is_weak;
  return value;
}

static void return_results(Gen *gen, Value value, MlirValue **results, Port **ports) {
  if (is_number(value)) {
    arrput(*results, value.ir);
    arrput(*ports, ((Port){.element = value.element, .shape = shape_of(value.ir)}));
  } else if (is_aggregate(value)) {
    for (int i = 0; i < value.count; i++)
      return_results(gen, value.items[i], results, ports);
  } else if (value.kind != VALUE_VOID) {
    fail_expected(gen, "numbers as the results of the entry point", value);
  }
}

// Null after an error.
static MlirValue bound_term(Gen *gen, const Expr *expr) {
  Value value = gen_expr(gen, expr);
  gen_at(gen, expr->token.position);
  if (is_number(value) && category_of(value.element) != DSP_COMPLEX && !is_array(value.ir)) {
    MlirValue term = convert(gen, value, DSP_F64).ir;
    Scalar constant;
    if (!constant_scalar(term, &constant) || (constant.re >= 0 && constant.re <= MAX_PROMISE))
      return term;
  }
  if (!is_error(value))
    fail(gen, "a bound must be a constant from 0 to %d", MAX_PROMISE);
  return NO_VALUE;
}

static void promise_bound(Gen *gen, const Decl *decl) {
  MlirValue per_item = bound_term(gen, decl->bound_per_item);
  MlirValue extra = decl->bound_extra ? bound_term(gen, decl->bound_extra) : per_item;
  if (per_item.ptr && extra.ptr)
    stream_promise(&gen->b, per_item, extra);
}

static void describe_stream(Gen *gen, MlirOperation function) {
  const Channel *channels[] = {gen->around.input, gen->around.output};
  for (int i = 0; i < COUNT_OF(channels); i++) {
    Port *ports = NULL;
    append_ports(gen, channels[i]->item, i ? NULL : "in", &ports);
    ports_attach_typed(function, i ? OUTPUT : INPUT, ports);
    arrfree(ports);
  }
  if (!gen->has_stopped)
    prune_keeps(gen, function);
}

static MlirOperation generate_function(Gen *gen, MlirModule module, Decl *decl, bool is_entry) {
  gen_at(gen, decl->name.position);
  gen->certain = gen->top = block_like(&gen->b, NO_VALUES);
  gen->around = (Surroundings){.input = ARENA_NEW(gen->arena, Channel, 1),
                               .output = ARENA_NEW(gen->arena, Channel, 1)};
  builder_enter(&gen->b, gen->top);
  index_map_free(&gen->constant);

  Port *ports[2] = {NULL, NULL};
  Argument *arguments = ARENA_NEW(gen->arena, Argument, decl->parameter_count);
  Frame frame;
  push_frame(gen, &frame, decl);
  for (int i = 0; i < decl->parameter_count; i++) {
    const Parameter *parameter = &decl->parameters[i];
    arguments[i].position = parameter->name.position;
    frame.slots[i] = arguments[i].value =
        open_parameter(gen, parameter, parameter->name.text, (Value){0}, &ports[PARAMETERS]);
    if (is_entry && parameter->is_ref)
      fail(gen, "'%s' cannot be passed by 'ref', because it is a parameter of the entry point",
           parameter->name.text);
  }
  if (is_entry && decl->bound_per_item)
    promise_bound(gen, decl);
  pop_frame(gen);
  bool has_body = decl->kind != DECL_GRAPH || (gen->assembly && gen->diagnostics->error_count == 0);
  Value value = has_body ? instantiate(gen, decl, arguments, decl->parameter_count) : VOID_VALUE;
  ParameterNames names = gen->assembly ? assemble(gen, value) : (ParameterNames){0};
  MlirValue *results = NULL;
  if (is_entry && decl->kind == DECL_FUNCTION)
    return_results(gen, value, &results, &ports[RESULTS]);
  ir_return(&gen->b, values_of(results));

  builder_enter(&gen->b, mlirModuleGetBody(module));
  MlirOperation function = ir_function(&gen->b, decl->name.text, gen->top);
  for (PortSide side = PARAMETERS; side <= RESULTS; side++) {
    ports_attach(function, side, ports[side]);
    arrfree(ports[side]);
  }
  arrfree(results);
  if (decl->kind == DECL_STREAM && !is_error(value))
    describe_stream(gen, function);
  if (decl->kind == DECL_GRAPH) {
    prune_keeps(gen, function);
    set_parameter_names(function, &names);
  }
  return function;
}

static bool is_fixed_type(const TypeExpr *type) {
  for (int axis = 0; type && axis < type->rank; axis++)
    if (names_locals(type->lengths[axis]))
      return false;
  return type;
}

// A function that nothing calls can be checked if no argument could be a compile-time option.
static bool can_check_alone(const Decl *decl) {
  for (int i = 0; i < decl->parameter_count; i++) {
    const Parameter *parameter = &decl->parameters[i];
    DspElement element = DSP_BOOL;
    if (!parameter->type || !element_named(parameter->type->name.text, &element) ||
        (parameter->type->rank == 0 && !is_floating(element)))
      return false;
    const Expr *fallback = parameter->fallback;
    if (fallback && fallback->token.kind != TOKEN_INTEGER && fallback->token.kind != TOKEN_REAL)
      return false;
  }
  return decl->kind == DECL_FUNCTION ||
         (decl->kind == DECL_STREAM && is_fixed_type(decl->input) && is_fixed_type(decl->output));
}

static bool can_start(const Decl *decl) {
  return decl &&
         (decl->kind == DECL_FUNCTION || decl->kind == DECL_STREAM || decl->kind == DECL_GRAPH) &&
         !decl->name.position.source->is_library;
}

static void report_missing_entry(const Program *program, const char *entry) {
  Suggestion suggestion = {.unknown = entry};
  for (ptrdiff_t i = 0; i < arrlen(program->own); i++)
    if (can_start(program->own[i]))
      suggestion_consider(&suggestion, program->own[i]->name.text);
  report(program->diagnostics, SEVERITY_ERROR, (Position){program->root, 1, 1},
         "there is no function '%s' to start from%s", entry,
         suggestion.nearest ? suggestion_text(program->arena, &suggestion)
                            : "; define it, or name another with --entry");
}

bool starts_at_graph(const Program *program, const char *entry) {
  const Decl *start = program_find(program, program->root, CALLABLES, entry);
  return can_start(start) && start->kind == DECL_GRAPH;
}

static void generate_entry(Gen *gen, MlirModule module, Decl *start, Extent extent) {
  gen->assembly =
      start->kind == DECL_GRAPH && extent == WHOLE ? ARENA_NEW(gen->arena, Assembly, 1) : NULL;
  generate_function(gen, module, start, true);
  gen->assembly = NULL;
}

// Destroying an operation walks over all that it holds, once more for each level of nesting.
static void empty_from_within(MlirOperation op) {
  for (intptr_t region = 0; region < mlirOperationGetNumRegions(op); region++) {
    MlirOperation *ops = body_of(op, region).ptr ? ops_of(body_of(op, region)) : NULL;
    for (ptrdiff_t i = arrlen(ops) - 1; i >= 0; i--) {
      empty_from_within(ops[i]);
      mlirOperationDestroy(ops[i]);
    }
    arrfree(ops);
  }
}

MlirModule generate_module(MlirContext context, const Program *program, const char *entry,
                           const FixedParameter *fixed, Extent extent) {
  Arena scratch = {0};
  Gen gen = {.fixed = fixed,
             .arena = &scratch,
             .diagnostics = program->diagnostics,
             .program = program,
             .b = {.context = context}};
  gen_at(&gen, (Position){program->root, 1, 1});
  MlirModule module = mlirModuleCreateEmpty(gen.b.location);

  Decl *start = program_find(program, program->root, CALLABLES, entry);
  if (!can_start(start))
    report_missing_entry(program, entry);
  else if (start->kind == DECL_STREAM && !start->input)
    report(program->diagnostics, SEVERITY_ERROR, start->name.position,
           "'%s' needs the types of its items, as in ': f32 -> f32', because it is the entry point",
           entry);
  else
    generate_entry(&gen, module, start, extent);
  for (ptrdiff_t i = 0; extent == WHOLE && !gen.has_stopped && i < arrlen(program->own); i++) {
    Decl *decl = program->own[i];
    resolve_decl(program, decl);
    if (index_map_get(gen.reached, decl) == ABSENT && can_check_alone(decl))
      mlirOperationDestroy(generate_function(&gen, module, decl, false));
  }

  program->diagnostics->error_count += gen.has_stopped; // even in code that a constant rules out
  index_map_free(&gen.constant);
  index_map_free(&gen.reached);
  arrfree(gen.constants);
  arrfree(gen.kept);
  arena_free(&scratch);
  if (program->diagnostics->error_count == 0) {
    erase_dead_ops(mlirModuleGetOperation(module), true);
    return module;
  }
  empty_from_within(mlirModuleGetOperation(module));
  mlirModuleDestroy(module);
  return (MlirModule){0};
}
