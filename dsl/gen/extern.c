// Calls of C functions.
#include "dsl/gen/gen.h"

Value gen_extern_call(Gen *gen) {
  return fail(gen, "an 'extern def' cannot be called");
}
