# Declaring and assigning variables.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

let rate = 48000;

def main(x: f32[]) {
  let a = 1;
  # CHECK: :[[@LINE+1]]:7: error: 'a' is declared twice in this block
  let a = 2;
  # CHECK: :[[@LINE+1]]:3: error: 'a' is fixed and cannot be assigned; declare a 'var' instead
  a = 3;
  # CHECK: :[[@LINE+1]]:3: error: 'x' is fixed and cannot be assigned; declare a 'var' instead
  x[0] = 1;
  # CHECK: :[[@LINE+1]]:3: error: 'rate' is fixed and cannot be assigned; declare a 'var' instead
  rate = 44100;
  # CHECK: :[[@LINE+1]]:5: error: only a variable, or a part of one, can be assigned
  1 + 2 = 3;
  # CHECK: :[[@LINE+1]]:3: error: 'break' is outside a loop
  break;
  # CHECK: :[[@LINE+1]]:3: error: 'continue' is outside a loop
  continue;
}
