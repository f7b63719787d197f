// Positions and errors during instantiation.
#include "dsl/gen/gen.h"

#include "dialect/dsp/remarks.h"

enum { MAX_NOTES = 3 };

static bool is_library_frame(const Frame *frame) {
  return frame && frame->decl->name.position.source->is_library;
}

bool in_library(const Gen *gen) {
  return is_library_frame(gen->frame);
}

void gen_at(Gen *gen, Position position) {
  if (!position.source || position.source->is_library)
    return;
  gen->position = position;
  gen->b.location = mlirLocationFileLineColGet(gen->b.context, string_ref(position.source->name),
                                               (unsigned)position.line, (unsigned)position.column);
}

// Inside the library, a message starts with the name of the function that the user called.
static const char *attributed(Gen *gen, const char *message) {
  const char *name = NULL;
  for (const Frame *frame = gen->frame; is_library_frame(frame); frame = frame->caller)
    name = frame->decl->name.text;
  return name && name[0] != '_' ? arena_format(gen->arena, "%s: %s", name, message) : message;
}

static bool has_statements(const Decl *decl) {
  return decl->kind != DECL_CONSTANT && decl->kind != DECL_STRUCT && decl->kind != DECL_EXTERN;
}

Value fail(Gen *gen, const char *format, ...) {
  if (gen->has_stopped) {
    gen->diagnostics->error_count++;
    return ERROR_VALUE;
  }
  va_list arguments;
  va_start(arguments, format);
  const char *message = attributed(gen, arena_vformat(gen->arena, format, arguments));
  va_end(arguments);
  report(gen->diagnostics, SEVERITY_ERROR, gen->position, "%s", message);

  int notes = 0;
  for (const Frame *frame = gen->frame; frame && notes < MAX_NOTES; frame = frame->caller) {
    bool is_here =
        frame->call.line == gen->position.line && frame->call.source == gen->position.source;
    if (frame->caller && !is_library_frame(frame) && has_statements(frame->decl) && !is_here) {
      report(gen->diagnostics, SEVERITY_NOTE, frame->call, "in this call of '%s'",
             frame->decl->name.text);
      notes++;
    }
  }
  return ERROR_VALUE;
}

Value fail_expected(Gen *gen, const char *what, Value found) {
  return is_error(found) ? found
                         : fail(gen, "expected %s, found %s", what, describe(gen->arena, found));
}

// The block in which a check that is false is an error now. In a user's branch or loop it might
// never be reached; but the library counts on its checks to stop it, wherever it is called from.
static MlirBlock certain_block(const Gen *gen) {
  MlirBlock block = gen->certain;
  for (const Frame *frame = gen->frame; is_library_frame(frame); frame = frame->caller)
    block = frame->block;
  return block;
}

Outside enter_region(Gen *gen, MlirBlock block) {
  Outside outside = {builder_enter(&gen->b, block).block, gen->certain};
  if (mlirBlockEqual(outside.block, gen->certain))
    gen->certain = block;
  return outside;
}

void leave_region(Gen *gen, Outside outside) {
  builder_enter(&gen->b, outside.block);
  gen->certain = outside.certain;
}

bool gen_check(Gen *gen, MlirValue condition, const char *message, Values details) {
  if (gen->in_element)
    return true;
  if (is_integer_constant(condition, 0) && mlirBlockEqual(gen->b.block, certain_block(gen))) {
    fail(gen, "%s", check_text(gen->arena, message, details));
    return false;
  }
  dsp_check(&gen->b, condition, attributed(gen, message), details);
  return true;
}

Value make_aggregate(Gen *gen, const Decl *structure, const Value *items, int count) {
  for (int i = 0; i < count; i++)
    if (is_error(items[i]))
      return ERROR_VALUE;
  gen_spend(gen, COST_OF_COPY, 2 * (int64_t)count); // the caller's, and this one
  Value aggregate = {.kind = structure ? VALUE_STRUCT : VALUE_TUPLE,
                     .count = count,
                     .items = arena_copy(gen->arena, items, (size_t)count * sizeof *items),
                     .structure = structure};
  return check_aggregate(gen, aggregate) ? aggregate : ERROR_VALUE;
}

Value weak_scalar(Gen *gen, DspElement element, Scalar value) {
  MlirValue ir = ir_constant(&gen->b, element_type(gen->b.context, element), value);
  return derived_value(ir, element, NULL, 0);
}

Value length_value(Gen *gen, MlirValue index) {
  Value length = number_value(ir_to_i64(&gen->b, index), DSP_I64);
  length.is_weak = true;
  return length;
}
