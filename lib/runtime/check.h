// What is said when a run-time check fails.
#ifndef DSP_RUNTIME_CHECK_H
#define DSP_RUNTIME_CHECK_H

#include "lib/files/report.h"
#include "lib/runtime/program.h"

// Reports the check that made a call return `code`. Always false.
bool dsp_report_check(const DspSubject *subject, const DspProgram *program, int32_t code,
                      const DspCall *call);

#endif
