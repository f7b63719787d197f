#include "lib/passes.h"

bool pass_demand(MlirOperation module) {
  (void)module;
  return true;
}
