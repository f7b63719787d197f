// Formats remarks and errors.
#include "dialect/dsp/remarks.h"

#include "dialect/glue/shims.h"
#include "dialect/ir/attributes.h"

#include <string.h>

static void emit(MlirLocation location, MlirDiagnosticSeverity severity, const char *name,
                 const char *suffix, const char *format, va_list arguments) {
  Arena arena = {0};
  const char *text = arena_vformat(&arena, format, arguments);
  if (name)
    text = arena_format(&arena, "[%s%s] %s", name, suffix, text);
  shim_emit(location, severity, text);
  arena_free(&arena);
}

void remark(MlirOperation op, Optimization optimization, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  emit(mlirOperationGetLocation(op), MlirDiagnosticRemark, optimization_name(optimization), "",
       format, arguments);
  va_end(arguments);
}

void remark_missed(MlirOperation op, Optimization optimization, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  emit(mlirOperationGetLocation(op), MlirDiagnosticRemark, optimization_name(optimization),
       " missed", format, arguments);
  va_end(arguments);
}

void remark_named(MlirOperation op, const char *name, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  emit(mlirOperationGetLocation(op), MlirDiagnosticRemark, name, "", format, arguments);
  va_end(arguments);
}

void warning_at(MlirOperation op, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  emit(mlirOperationGetLocation(op), MlirDiagnosticWarning, NULL, NULL, format, arguments);
  va_end(arguments);
}

void error_at(MlirOperation op, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  emit(mlirOperationGetLocation(op), MlirDiagnosticError, NULL, NULL, format, arguments);
  va_end(arguments);
}

void report_at(MlirLocation location, MlirDiagnosticSeverity severity, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  emit(location, severity, NULL, NULL, format, arguments);
  va_end(arguments);
}

static const char *detail_text(Arena *arena, MlirValue detail) {
  Scalar known;
  if (!constant_scalar(detail, &known))
    return "?";
  return is_floating(element_of(detail)) ? arena_format(arena, "%.15g", known.re)
                                         : arena_format(arena, "%lld", (long long)known.integer);
}

char *check_text(Arena *arena, const char *message, Values details) {
  char *text = arena_format(arena, "%s", message);
  for (intptr_t i = 0; i < details.count; i++) {
    const char *hole = strstr(text, "{}");
    if (hole)
      text = arena_format(arena, "%.*s%s%s", (int)(hole - text), text,
                          detail_text(arena, details.at[i]), hole + 2);
  }
  return text;
}
