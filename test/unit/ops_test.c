// The table of operations. MLIR builds an operation of any name, so a slip in it shows only here.
#include "dialect/glue/shims.h"
#include "dialect/ir/ops.h"
#include "test/unit/unit.h"

#include <mlir-c/RegisterEverything.h>
#include <string.h>

static void the_table_is_sorted(void **state) {
  (void)state;
  for (OpKind kind = 1; kind < OP_UNKNOWN; kind++)
    if (strcmp(op_kind_name(kind - 1), op_kind_name(kind)) >= 0)
      fail_msg("'%s' is out of order", op_kind_name(kind));
}

static void only_whole_names_are_found(void **state) {
  (void)state;
  for (OpKind kind = 0; kind < OP_UNKNOWN; kind++)
    assert_int_equal(op_kind_named(op_kind_name(kind)), kind);
  assert_int_equal(op_kind_named("dsp.con"), OP_UNKNOWN);
  assert_int_equal(op_kind_named(""), OP_UNKNOWN);
}

static void every_name_is_a_registered_operation(void **state) {
  (void)state;
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirRegisterAllDialects(registry);
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__dsp__(), registry);
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__stream__(), registry);
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__flow__(), registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  mlirContextLoadAllAvailableDialects(context);
  for (OpKind kind = 0; kind < OP_UNKNOWN; kind++) {
    const char *name = op_kind_name(kind);
    if (!mlirContextIsRegisteredOperation(context, mlirStringRefCreateFromCString(name)))
      fail_msg("MLIR has no operation '%s'", name);
  }
  mlirContextDestroy(context);
  mlirDialectRegistryDestroy(registry);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_table_is_sorted),
      cmocka_unit_test(only_whole_names_are_found),
      cmocka_unit_test(every_name_is_a_registered_operation),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
