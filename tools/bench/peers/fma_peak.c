// The most arithmetic that one core can do: multiply-adds on the widest vectors, with no loads.
#include "tools/bench/peers/peers.h"

#if defined(__AVX512F__)
enum { LANES = 16 };
#elif defined(__AVX__)
enum { LANES = 8 };
#else
enum { LANES = 4 };
#endif

// Twelve chains hide the latency of two FMA units, and fit in sixteen registers.
enum { CHAINS = 12, STEPS = 100000 };

typedef float Vector __attribute__((vector_size(LANES * sizeof(float))));

// The operands come from memory and the results go back there, so that nothing can be folded.
typedef struct {
  Vector chains[CHAINS];
  Vector factor;
  Vector addend;
} Operands;

static int run_chains(Contender *self) {
  Operands *stored = self->state;
  Operands held = *stored;
  for (int step = 0; step < STEPS; step++)
    for (int i = 0; i < CHAINS; i++)
      held.chains[i] = held.chains[i] * held.factor + held.addend;
  *stored = held;
  return 0;
}

Contender fma_peak(Scope *scope) {
  Operands *operands = scope_allocate(scope, 1, sizeof *operands);
  // The chains settle at 2, far from overflow and from subnormal numbers.
  operands->factor += 0.5F;
  operands->addend += 1.0F;
  return (Contender){.name = "FMA peak", .run = run_chains, .state = operands};
}

double fma_peak_operations(void) {
  return 2.0 * LANES * CHAINS * STEPS;
}
