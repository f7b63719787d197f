// From a file or a text to a module that holds just the entry point.
#include "lib/api/compiler.h"

#include "dialect/dsp/remarks.h"
#include "dialect/glue/shims.h"
#include "dialect/ir/control.h"
#include "dialect/stream/function.h"
#include "dsl/generate.h"
#include "lib/api/ir_limits.h"

#include <string.h>

static bool load(DspoptCompiler *compiler, const char *name, Source *source, const char *problem) {
  if (compiler->source)
    return refuse(compiler, "a compiler holds one program, and this one has been given '%s'",
                  compiler->source->name);
  if (!source)
    return refuse(compiler, "cannot read '%s': %s", name, problem);
  const char *ending = strrchr(name, '.');
  compiler->source = source;
  compiler->is_ir = compiler->input == INPUT_BY_NAME ? ending && strcmp(ending, ".mlir") == 0
                                                     : compiler->input == INPUT_IR;
  source->is_classic |= compiler->is_classic;
  arrput(compiler->diagnostics.sources, source);
  compiler->is_faulty =
      !compiler->is_ir && !source->is_xml && !program_load(&compiler->program, source);
  return !compiler->is_faulty;
}

bool dspopt_load_file(DspoptCompiler *compiler, const char *path) {
  if (!is_given(compiler, path, "path"))
    return false;
  const char *problem = NULL;
  Source *source = source_from_file(&compiler->arena, path, &problem);
  return load(compiler, path, source, problem);
}

bool dspopt_load_text(DspoptCompiler *compiler, const char *name, const char *text, size_t length) {
  if (!is_given(compiler, name, "name") || !is_given(compiler, text, "text"))
    return false;
  const char *problem = NULL;
  Source *source = source_from_text(&compiler->arena, name, text, length, &problem);
  return load(compiler, name, source, problem);
}

bool dspopt_load_stream(DspoptCompiler *compiler, const char *name, FILE *stream) {
  if (!is_given(compiler, name, "name") || !is_given(compiler, stream, "stream"))
    return false;
  const char *problem = NULL;
  Source *source = source_from_stream(&compiler->arena, name, stream, &problem);
  return load(compiler, name, source, problem);
}

// A block of items has one axis more.
static bool items_leave_an_axis(MlirOperation function, PortSide side) {
  Port *items = ports_of(function, side);
  bool fits = true;
  for (ptrdiff_t i = 0; i < arrlen(items); i++)
    fits &= items[i].shape.rank < DSP_MAX_RANK && dynamic_count(&items[i].shape) == 0;
  arrfree(items);
  return fits;
}

// The front end's own output needs none of this; IR from elsewhere may hold anything.
static bool accept_entry(DspoptCompiler *compiler, MlirOperation function) {
  MlirBlock body = body_of(function, 0);
  MlirOperation exit = mlirBlockGetTerminator(body);
  bool is_plain =
      !is_lowered(function) && op_kind(exit) == OP_RETURN && !mlirBlockGetNextInRegion(body).ptr;
  for (intptr_t i = 0; is_plain && i < argument_count(body) + operand_count(exit); i++) {
    MlirType type = type_of(i < argument_count(body) ? argument(body, i)
                                                     : operand(exit, i - argument_count(body)));
    is_plain = is_supported_type(type) && !mlirTypeIsAIndex(type);
  }
  if (!is_plain) {
    error_at(function,
             "the entry point must be one block that takes and returns scalars and tensors, "
             "as --emit=mlir prints it");
    return false;
  }
  if (!items_leave_an_axis(function, INPUT) || !items_leave_an_axis(function, OUTPUT)) {
    error_at(function, "an item has a fixed shape, of at most %d axes", DSP_MAX_RANK - 1);
    return false;
  }
  Port *ports = ports_of(function, PARAMETERS);
  for (ptrdiff_t i = 0; i < arrlen(ports); i++)
    if (!ports[i].name)
      ports[i].name = arena_format(&compiler->arena, "arg%td", i);
  ports_attach(function, PARAMETERS, ports);
  arrfree(ports);
  set_attribute(function, "sym_visibility", NO_ATTRIBUTE);
  return true;
}

static MlirOperation find_function(MlirOperation module, const char *name) {
  MlirOperation *functions = functions_of(module);
  MlirOperation found = {0};
  for (ptrdiff_t i = 0; i < arrlen(functions); i++)
    if (strcmp(function_name(functions[i]), name) == 0)
      found = functions[i];
  arrfree(functions);
  return found;
}

static MlirModule parse_ir(DspoptCompiler *compiler) {
  const Source *source = compiler->source;
  if (!check_ir_text(&compiler->diagnostics, source))
    return (MlirModule){0};
  MlirModule parsed = shim_parse_module(compiler->context, source->name, source->text);
  if (!parsed.ptr)
    return parsed;
  MlirOperation module = mlirModuleGetOperation(parsed);
  MlirOperation function = find_function(module, compiler->entry);
  if (!function.ptr)
    error_at(module, "there is no function '%s' to start from; name another with --entry",
             compiler->entry);
  bool is_cut = find_function(module, section_name(&compiler->arena, compiler->entry, 1)).ptr;
  if (is_cut)
    error_at(module,
             "this stream has been cut at its thread boundaries; emit it without --threads");
  if (!function.ptr || is_cut || !accept_entry(compiler, function) || !check_ir_growth(module) ||
      !run_pipeline(compiler, module, "inline{default-pipeline=}")) {
    mlirModuleDestroy(parsed);
    return (MlirModule){0};
  }
  MlirModule alone = mlirModuleCreateEmpty(mlirOperationGetLocation(module));
  mlirOperationRemoveFromParent(function);
  mlirBlockAppendOwnedOperation(mlirModuleGetBody(alone), function);
  mlirModuleDestroy(parsed);
  return alone;
}

bool has_program(DspoptCompiler *compiler) {
  if (!compiler->source)
    return refuse(compiler, "no program has been loaded");
  if (compiler->is_faulty)
    return refuse(compiler, "'%s' had errors when it was loaded", compiler->source->name);
  return !compiler->source->is_xml ||
         refuse(compiler,
                "'%s' is an SDF3 graph, which has no code; it goes with 'analyze', --emit=sdf3 or "
                "--emit=dot",
                compiler->source->name);
}

// A failure is forgotten, since another entry point or another value of a parameter may mend it.
static void make_module(DspoptCompiler *compiler) {
  DiagnosticsMark mark = diagnostics_mark(&compiler->diagnostics);
  compiler->module = compiler->is_ir ? parse_ir(compiler)
                                     : generate_module(compiler->context, &compiler->program,
                                                       compiler->entry, compiler->fixed, WHOLE);
  if (!compiler->module.ptr)
    diagnostics_forget(&compiler->diagnostics, mark);
}

MlirOperation entry_function(DspoptCompiler *compiler) {
  if (has_program(compiler) && !compiler->module.ptr && compiler->diagnostics.error_count == 0)
    make_module(compiler);
  return compiler->module.ptr ? mlirBlockGetFirstOperation(mlirModuleGetBody(compiler->module))
                              : (MlirOperation){0};
}

void forget_entry_function(DspoptCompiler *compiler) {
  if (compiler->module.ptr)
    mlirModuleDestroy(compiler->module);
  compiler->module = (MlirModule){0};
  compiler->signature = NULL;
}

void choose_entry(DspoptCompiler *compiler, const char *name) {
  if (strcmp(name, compiler->entry) == 0)
    return;
  compiler->entry = name;
  forget_entry_function(compiler);
  compiler->graph_parameters = NULL;
  arrfree(compiler->fixed);
}
