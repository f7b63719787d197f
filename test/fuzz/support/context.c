#include "test/fuzz/support/context.h"

#include "test/fuzz/support/target.h"

#include <mlir-c/Diagnostics.h>

static bool has_error;

static MlirLogicalResult note_error(MlirDiagnostic diagnostic, void *user) {
  (void)user;
  has_error |= mlirDiagnosticGetSeverity(diagnostic) == MlirDiagnosticError;
  return mlirLogicalResultSuccess();
}

MlirContext shared_context(void) {
  static MlirContext context;
  if (!context.ptr) {
    context = mlirContextCreateWithThreading(false);
    mlirContextAttachDiagnosticHandler(context, note_error, NULL, NULL);
  }
  return context;
}

void require_error_unless(bool has_succeeded) {
  REQUIRE(has_error != has_succeeded);
  has_error = false;
}
