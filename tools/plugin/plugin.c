// The entry points that mlir-opt looks for. The structures have the layout of its
// DialectPluginLibraryInfo and PassPluginLibraryInfo.
#include "dialect/glue/shims.h"
#include "lib/passes.h"

enum { PLUGIN_API_VERSION = 1 };

typedef struct {
  uint32_t api_version;
  const char *name, *version;
  void (*register_dialects)(void *registry);
} DialectPluginInfo;

typedef struct {
  uint32_t api_version;
  const char *name, *version;
  void (*register_passes)(void);
} PassPluginInfo;

DialectPluginInfo mlirGetDialectPluginInfo(void);
PassPluginInfo mlirGetPassPluginInfo(void);

static void register_dialects(void *registry) {
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__dsp__(), (MlirDialectRegistry){registry});
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__flow__(), (MlirDialectRegistry){registry});
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__stream__(), (MlirDialectRegistry){registry});
}

DialectPluginInfo mlirGetDialectPluginInfo(void) {
  return (DialectPluginInfo){PLUGIN_API_VERSION, "dsp", DSP_VERSION, register_dialects};
}

PassPluginInfo mlirGetPassPluginInfo(void) {
  return (PassPluginInfo){PLUGIN_API_VERSION, "dsp", DSP_VERSION, register_passes};
}
