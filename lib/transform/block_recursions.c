#include "lib/passes.h"

bool pass_block_recursions(MlirOperation module) {
  (void)module;
  return true;
}
