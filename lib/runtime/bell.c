// Whoever wakes a thread counts it as awake, so the count is never 0 while news is on its way.
#include "lib/runtime/bell.h"

#include <time.h>

enum { SILENT, RUNG, ASLEEP };

// About what it takes to fall asleep and be woken. Yielding instead would give a whole time slice
// to any other busy process.
static const double linger_seconds = 50e-6;

void dsp_bell_open(DspBell *bell, _Atomic int32_t *awake) {
  atomic_init(&bell->state, SILENT);
  bell->awake = awake;
  sem_init(&bell->alarm, 0, 0);
  atomic_fetch_add(awake, 1);
}

void dsp_bell_close(DspBell *bell) {
  sem_destroy(&bell->alarm);
}

void dsp_bell_ring(DspBell *bell) {
  if (atomic_exchange(&bell->state, RUNG) == ASLEEP) {
    atomic_fetch_add(bell->awake, 1);
    sem_post(&bell->alarm);
  }
}

void dsp_bell_clear(DspBell *bell) {
  atomic_store(&bell->state, SILENT);
}

bool dsp_bell_has_rung(DspBell *bell) {
  return atomic_load(&bell->state) == RUNG;
}

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (1e-9 * (double)now.tv_nsec);
}

void dsp_bell_linger(DspBell *bell) {
  double end = seconds() + linger_seconds;
  while (!dsp_bell_has_rung(bell) && seconds() < end) {
  }
}

bool dsp_bell_await(DspBell *bell) {
  int32_t expected = SILENT;
  if (!atomic_compare_exchange_strong(&bell->state, &expected, ASLEEP))
    return true;
  if (atomic_fetch_sub(bell->awake, 1) == 1)
    return false;
  while (sem_wait(&bell->alarm) != 0) { // a signal has interrupted it
  }
  return true;
}
