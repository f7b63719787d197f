# An error in an imported file has that file's position, and a note at the call.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

import "Inputs/faulty.dsp";

def main(x: f32[]) {
  # CHECK: Inputs/faulty.dsp:2:24: error: cannot apply '&'
  # CHECK: import-notes.dsp:[[@LINE+1]]:10: note: in this call of 'mask'
  return mask(x);
}
