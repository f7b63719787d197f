#include "lib/passes.h"

bool pass_polyphase(MlirOperation module) {
  (void)module;
  return true;
}
