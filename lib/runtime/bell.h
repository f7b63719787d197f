// Lets a thread sleep until another has news for it, and tells when all of them sleep.
#ifndef DSP_RUNTIME_BELL_H
#define DSP_RUNTIME_BELL_H

#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  _Atomic int32_t state;
  _Atomic int32_t *awake; // the number of threads that are, which all their bells share
  sem_t alarm;
} DspBell;

void dsp_bell_open(DspBell *bell, _Atomic int32_t *awake);
void dsp_bell_close(DspBell *bell);

// The caller counts as awake. It makes a system call only if the owner sleeps.
void dsp_bell_ring(DspBell *bell);

// The rest is for the owner, which clears the bell before it looks for work.
void dsp_bell_clear(DspBell *bell);
bool dsp_bell_has_rung(DspBell *bell);
// Waits briefly without sleeping, so that news which comes soon costs no system call to bring.
void dsp_bell_linger(DspBell *bell);
// Returns true once it has rung, or false if nobody is left awake to ring it.
bool dsp_bell_await(DspBell *bell);

#endif
