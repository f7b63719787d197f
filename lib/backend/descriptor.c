// Copies a DspProgram into a module as constants, for an executable's `main` to find. Structures
// are copied byte for byte around their pointers, so their layout is the C compiler's own.
#include "lib/backend/native.h"

#include "dialect/support/containers.h"
#include "lib/runtime/graph.h"

#include <llvm-c/Core.h>
#include <string.h>

typedef struct {
  size_t offset;
  LLVMValueRef target; // NULL for a null pointer
} Pointer;

static LLVMValueRef bytes(const Native *native, const void *data, size_t from, size_t to) {
  return LLVMConstStringInContext2(native->context, to > from ? (const char *)data + from : "",
                                   to - from, true);
}

// `pointers` is an stb_ds array in the order of its offsets, which this frees.
static LLVMValueRef define(const Native *native, const void *data, size_t size, Pointer *pointers) {
  LLVMValueRef *fields = NULL;
  size_t done = 0;
  for (ptrdiff_t i = 0; i < arrlen(pointers); i++) {
    LLVMValueRef null = LLVMConstPointerNull(LLVMPointerTypeInContext(native->context, 0));
    arrput(fields, bytes(native, data, done, pointers[i].offset));
    arrput(fields, pointers[i].target ? pointers[i].target : null);
    done = pointers[i].offset + sizeof(void *);
  }
  arrput(fields, bytes(native, data, done, size));
  LLVMValueRef value =
      LLVMConstStructInContext(native->context, fields, (unsigned)arrlen(fields), true);
  LLVMValueRef global = LLVMAddGlobal(native->module, LLVMTypeOf(value), "");
  LLVMSetInitializer(global, value);
  LLVMSetGlobalConstant(global, true);
  LLVMSetLinkage(global, LLVMPrivateLinkage);
  LLVMSetAlignment(global, _Alignof(max_align_t));
  arrfree(fields);
  arrfree(pointers);
  return global;
}

static Pointer to_data(const Native *native, size_t offset, const void *data, size_t size) {
  return (Pointer){offset, data ? define(native, data, size, NULL) : NULL};
}

static Pointer to_string(const Native *native, size_t offset, const char *text) {
  return to_data(native, offset, text, text ? strlen(text) + 1 : 0);
}

static LLVMValueRef define_ports(const Native *native, const DspPort *ports, size_t count,
                                 size_t parameter_count) {
  Pointer *pointers = NULL;
  for (size_t i = 0; i < count; i++) {
    const DspPort *port = &ports[i];
    size_t base = i * sizeof *port;
    size_t size = dsp_element_size(port->value.element);
    for (int axis = 0; axis < port->value.rank; axis++)
      size *= (size_t)port->default_shape[axis];
    arrput(pointers, to_string(native, base + offsetof(DspPort, name), port->name));
    arrput(pointers, to_data(native, base + offsetof(DspPort, value.data), port->value.data, size));
    arrput(pointers, to_data(native, base + offsetof(DspPort, rate_powers), port->rate_powers,
                             (parameter_count + 1) * sizeof(int32_t)));
  }
  return define(native, ports, count * sizeof *ports, pointers);
}

static LLVMValueRef define_checks(const Native *native, const DspCheck *checks, size_t count) {
  Pointer *pointers = NULL;
  for (size_t i = 0; i < count; i++) {
    size_t base = i * sizeof *checks;
    arrput(pointers, to_string(native, base + offsetof(DspCheck, position), checks[i].position));
    arrput(pointers, to_string(native, base + offsetof(DspCheck, message), checks[i].message));
    arrput(pointers, to_string(native, base + offsetof(DspCheck, excerpt), checks[i].excerpt));
  }
  return define(native, checks, count * sizeof *checks, pointers);
}

static LLVMValueRef define_sections(const Native *native, const DspSection *sections, size_t count,
                                    const char *const *steps) {
  Pointer *pointers = NULL;
  for (size_t i = 0; i < count; i++) {
    size_t base = i * sizeof *sections;
    size_t components = (size_t)sections[i].input_count + (size_t)sections[i].output_count;
    arrput(pointers, ((Pointer){base + offsetof(DspSection, step),
                                LLVMGetNamedFunction(native->module, steps[i])}));
    arrput(pointers, to_data(native, base + offsetof(DspSection, item_sizes),
                             sections[i].item_sizes, components * sizeof(int64_t)));
  }
  return define(native, sections, count * sizeof *sections, pointers);
}

// The offset of a field of one structure in an array.
#define FIELD(Type, place, field) (((size_t)(place) * sizeof(Type)) + offsetof(Type, field))

static LLVMValueRef define_actors(const Native *native, const DspGraph *graph) {
  Pointer *pointers = NULL;
  for (int32_t i = 0; i < graph->actor_count; i++) {
    const DspActor *actor = &graph->actors[i];
    arrput(pointers, to_string(native, FIELD(DspActor, i, name), actor->name));
    arrput(pointers, to_string(native, FIELD(DspActor, i, position), actor->position));
    arrput(pointers, to_data(native, FIELD(DspActor, i, beats), actor->beats,
                             (size_t)actor->beat_count * sizeof(DspBeat)));
  }
  return define(native, graph->actors, (size_t)graph->actor_count * sizeof(DspActor), pointers);
}

static LLVMValueRef define_units(const Native *native, const DspGraph *graph,
                                 const char *const *functions) {
  Pointer *pointers = NULL;
  for (int32_t i = 0; i < graph->unit_count; i++) {
    LLVMValueRef fire = functions[i] ? LLVMGetNamedFunction(native->module, functions[i]) : NULL;
    arrput(pointers, to_string(native, FIELD(DspUnit, i, name), graph->units[i].name));
    arrput(pointers, ((Pointer){FIELD(DspUnit, i, fire), fire}));
  }
  return define(native, graph->units, (size_t)graph->unit_count * sizeof(DspUnit), pointers);
}

static Pointer to_runs(const Native *native, size_t offset, DspPhases phases) {
  return to_data(native, offset, phases.runs, (size_t)phases.run_count * sizeof(DspRun));
}

static LLVMValueRef define_channels(const Native *native, const DspGraph *graph) {
  Pointer *pointers = NULL;
  for (int32_t i = 0; i < graph->channel_count; i++) {
    const DspChannel *channel = &graph->channels[i];
    arrput(pointers, to_string(native, FIELD(DspChannel, i, name), channel->name));
    arrput(pointers, to_runs(native, FIELD(DspChannel, i, from.rate.runs), channel->from.rate));
    arrput(pointers, to_runs(native, FIELD(DspChannel, i, to.rate.runs), channel->to.rate));
  }
  return define(native, graph->channels, (size_t)graph->channel_count * sizeof(DspChannel),
                pointers);
}

static LLVMValueRef define_parameters(const Native *native, const DspGraph *graph) {
  Pointer *pointers = NULL;
  for (int32_t i = 0; i < graph->parameter_count; i++) {
    const DspParameter *parameter = &graph->parameters[i];
    arrput(pointers, to_string(native, FIELD(DspParameter, i, name), parameter->name));
    arrput(pointers, to_data(native, FIELD(DspParameter, i, values), parameter->values,
                             (size_t)parameter->value_count * sizeof(int64_t)));
  }
  return define(native, graph->parameters, (size_t)graph->parameter_count * sizeof(DspParameter),
                pointers);
}

static Pointer *listed(const Pointer *fields, int count) {
  Pointer *pointers = NULL;
  for (int i = 0; i < count; i++)
    arrput(pointers, fields[i]);
  return pointers;
}

static LLVMValueRef define_graph(const Native *native, const DspGraph *graph,
                                 const char *const *functions) {
  Pointer fields[] = {{offsetof(DspGraph, actors), define_actors(native, graph)},
                      {offsetof(DspGraph, units), define_units(native, graph, functions)},
                      {offsetof(DspGraph, channels), define_channels(native, graph)},
                      {offsetof(DspGraph, parameters), define_parameters(native, graph)},
                      to_data(native, offsetof(DspGraph, initial_types), graph->initial_types,
                              (size_t)graph->initial_count * sizeof(DspArray))};
  return define(native, graph, sizeof *graph, listed(fields, COUNT_OF(fields)));
}

void native_define_program(const Native *native, const DspProgram *program,
                           const char *const *entries, const char *const *firings) {
  const DspSignature *signature = &program->signature;
  size_t parameters = (size_t)signature->parameter_count;
  Pointer fields[] = {
      {offsetof(DspProgram, signature.parameters),
       define_ports(native, signature->parameters, parameters, parameters)},
      {offsetof(DspProgram, signature.results),
       define_ports(native, signature->results, (size_t)signature->result_count, parameters)},
      {offsetof(DspProgram, entry),
       program->section_count ? NULL : LLVMGetNamedFunction(native->module, entries[0])},
      {offsetof(DspProgram, checks),
       define_checks(native, program->checks, (size_t)program->check_count)},
      {offsetof(DspProgram, sections),
       define_sections(native, program->sections, (size_t)program->section_count, entries)},
      {offsetof(DspProgram, graph),
       program->graph ? define_graph(native, program->graph, firings) : NULL}};
  LLVMValueRef global = define(native, program, sizeof *program, listed(fields, COUNT_OF(fields)));
  LLVMSetLinkage(global, LLVMExternalLinkage);
  LLVMSetValueName2(global, "dsp_program", strlen("dsp_program"));
}

void native_define_pipeline(const Native *native, const char *name, const DspProgram *program,
                            const char *const *steps, int threads) {
  LLVMValueRef function = LLVMGetNamedFunction(native->module, name);
  LLVMTypeRef i32 = LLVMInt32TypeInContext(native->context);
  size_t count = (size_t)program->section_count;
  LLVMValueRef arguments[] = {define_sections(native, program->sections, count, steps),
                              LLVMConstInt(i32, count, false),
                              LLVMConstInt(i32, (unsigned)threads, false),
                              LLVMGetParam(function, 0),
                              LLVMGetParam(function, 1),
                              LLVMGetParam(function, 2)};
  LLVMTypeRef types[COUNT_OF(arguments)];
  for (int i = 0; i < COUNT_OF(arguments); i++)
    types[i] = LLVMTypeOf(arguments[i]);
  LLVMTypeRef type = LLVMFunctionType(i32, types, COUNT_OF(types), false);
  LLVMValueRef callee = LLVMAddFunction(native->module, "dsp_step_sections", type);

  LLVMBuilderRef builder = LLVMCreateBuilderInContext(native->context);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(native->context, function, ""));
  LLVMBuildRet(builder, LLVMBuildCall2(builder, type, callee, arguments, COUNT_OF(arguments), ""));
  LLVMDisposeBuilder(builder);
  LLVMSetLinkage(function, LLVMInternalLinkage);
  for (size_t i = 0; i < count; i++)
    LLVMSetLinkage(LLVMGetNamedFunction(native->module, steps[i]), LLVMInternalLinkage);
}
