// The test signal that a program's response is measured with. Channel 0 is an impulse. Channel 1
// has echoes of it, to which a linear, time-invariant program answers with the same echoes of its
// impulse response.
#ifndef DSP_PICTURES_PROBE_H
#define DSP_PICTURES_PROBE_H

#include <stdint.h>

enum { DSP_PROBE_CHANNELS = 2, DSP_PROBE_ECHOES = 3, DSP_LEAST_PROBE_LENGTH = 8 };

typedef struct {
  int64_t length; // 0 if there is no probe
  double height;  // of the impulse
} DspProbe;

typedef struct {
  int64_t at;
  double height;
} DspPulse;

// It comes late enough for a filter that looks ahead.
static inline DspPulse dsp_probe_impulse(const DspProbe *probe) {
  return (DspPulse){probe->length / 4, probe->height};
}

// Two adjoin, for what depends on neighbours, and one is far off, for what changes slowly.
static inline DspPulse dsp_probe_echo(const DspProbe *probe, int index) {
  const DspPulse echoes[DSP_PROBE_ECHOES] = {{1, -2.5}, {2, 0.75}, {3 + (probe->length / 17), 1.5}};
  DspPulse impulse = dsp_probe_impulse(probe);
  return (DspPulse){impulse.at + echoes[index].at, impulse.height * echoes[index].height};
}

#endif
