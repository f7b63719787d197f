// Settings to and from the module's attribute.
#include "dialect/dsp/settings.h"

#include "dialect/ir/attributes.h"

#include <string.h>

static const char attribute_name[] = "dsp.settings";

static const struct {
  const char *name;
  bool changes_rounding;
} optimizations[] = {
#define X(id, name, changes_rounding) {name, changes_rounding},
    OPTIMIZATIONS(X)
#undef X
};

const char *optimization_name(Optimization optimization) {
  return optimizations[optimization].name;
}

bool optimization_named(const char *name, Optimization *optimization) {
  for (int i = 0; i < OPTIMIZATION_COUNT; i++) {
    if (strcmp(optimizations[i].name, name) == 0) {
      *optimization = (Optimization)i;
      return true;
    }
  }
  return false;
}

static bool needs_vectors(Optimization optimization) {
  return optimization == VECTORIZE || optimization == FAST_FIR || optimization == FAST_CONVOLUTION;
}

bool is_enabled(const Settings *settings, Optimization optimization) {
  return settings->level >= (optimization == LOOP_FUSION ? 1 : 2) &&
         !(settings->disabled >> optimization & 1) &&
         !(settings->target.is_scalar && needs_vectors(optimization)) &&
         !(settings->strict_fp && optimizations[optimization].changes_rounding);
}

static GivenFile file_from(MlirAttribute entries) {
  return (GivenFile){string_or(entry_of(entries, "path"), "<settings>"),
                     string_or(entry_of(entries, "text"), NULL)};
}

static MlirAttribute file_attribute(MlirContext context, GivenFile file) {
  return file.text ? dictionary_attribute(
                         context, ATTRIBUTES({"path", string_attribute(context, file.path)},
                                             {"text", string_attribute(context, file.text)}))
                   : NO_ATTRIBUTE;
}

Settings settings_of(MlirOperation op) {
  while (op.ptr && op_kind(op) != OP_MODULE)
    op = mlirOperationGetParentOperation(op);
  MlirAttribute entries = op.ptr ? attribute_of(op, attribute_name) : NO_ATTRIBUTE;
  Settings settings = {
      .level = (int)integer_or(entry_of(entries, "level"), DEFAULT_SETTINGS.level),
      .strict_fp = entry_of(entries, "strict_fp").ptr,
      .fft = (FftChoice)integer_or(entry_of(entries, "fft"), FFT_NATIVE),
      .threads = (int)integer_or(entry_of(entries, "threads"), 0),
      .cores = (int)integer_or(entry_of(entries, "cores"), 0),
      .platform = file_from(entry_of(entries, "platform")),
      .times = file_from(entry_of(entries, "times")),
      .costs = file_from(entry_of(entries, "costs")),
      .is_exhaustive = entry_of(entries, "exhaustive").ptr,
      .is_object = entry_of(entries, "object").ptr,
      .is_heap_free = entry_of(entries, "heap_free").ptr,
      .target = {.vector_bytes = (int)integer_or(entry_of(entries, "vector_bytes"), 0),
                 .vector_registers = (int)integer_or(entry_of(entries, "vector_registers"), 0),
                 .has_fma = entry_of(entries, "fma").ptr,
                 .is_scalar = entry_of(entries, "scalar").ptr,
                 .is_32_bit = entry_of(entries, "narrow_addresses").ptr,
                 .lacks_doubles = entry_of(entries, "soft_doubles").ptr,
                 .is_tiny = entry_of(entries, "tiny").ptr}};

  MlirAttribute names = entry_of(entries, "disabled");
  bool is_list = names.ptr && mlirAttributeIsAArray(names);
  for (intptr_t i = 0; is_list && i < mlirArrayAttrGetNumElements(names); i++) {
    Optimization optimization;
    if (optimization_named(string_or(mlirArrayAttrGetElement(names, i), ""), &optimization))
      settings.disabled |= UINT64_C(1) << optimization;
  }
  return settings;
}

int64_t block_bytes(MlirOperation op, int64_t usual) {
  enum { TINY_BLOCK_BYTES = 512 };
  return settings_of(op).target.is_tiny ? TINY_BLOCK_BYTES : usual;
}

void settings_attach(MlirOperation module, const Settings *settings) {
  MlirContext context = mlirOperationGetContext(module);
  MlirAttribute names[OPTIMIZATION_COUNT];
  int count = 0;
  for (int i = 0; i < OPTIMIZATION_COUNT; i++)
    if (settings->disabled >> i & 1)
      names[count++] = string_attribute(context, optimizations[i].name);

  const Target *target = &settings->target;
  Attributes entries = ATTRIBUTES(
      {"level", integer_attribute(context, settings->level)},
      {"disabled", mlirArrayAttrGet(context, count, names)},
      {"strict_fp", flag_attribute(context, settings->strict_fp)},
      {"fft", integer_attribute(context, settings->fft)},
      {"threads", integer_attribute(context, settings->threads)},
      {"cores", settings->cores ? integer_attribute(context, settings->cores) : NO_ATTRIBUTE},
      {"platform", file_attribute(context, settings->platform)},
      {"times", file_attribute(context, settings->times)},
      {"costs", file_attribute(context, settings->costs)},
      {"exhaustive", flag_attribute(context, settings->is_exhaustive)},
      {"object", flag_attribute(context, settings->is_object)},
      {"heap_free", flag_attribute(context, settings->is_heap_free)},
      {"vector_bytes", integer_attribute(context, target->vector_bytes)},
      {"vector_registers", integer_attribute(context, target->vector_registers)},
      {"fma", flag_attribute(context, target->has_fma)},
      {"scalar", flag_attribute(context, target->is_scalar)},
      {"narrow_addresses", flag_attribute(context, target->is_32_bit)},
      {"soft_doubles", flag_attribute(context, target->lacks_doubles)},
      {"tiny", flag_attribute(context, target->is_tiny)});
  set_attribute(module, attribute_name, dictionary_attribute(context, entries));
}

void settings_detach(MlirOperation module) {
  set_attribute(module, attribute_name, NO_ATTRIBUTE);
}
