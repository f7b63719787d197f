#include "lib/passes.h"

bool pass_tile(MlirOperation module) {
  (void)module;
  return true;
}
