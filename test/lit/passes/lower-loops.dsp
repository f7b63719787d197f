# Loops and accesses are affine where their bounds and indices are, and otherwise scf and memref.
# DEFINE: %{passes} = %mlir-opt --pass-pipeline='builtin.module(dsp-lower)'

# RUN: dsp-opt %s -O0 --entry triangle | %{passes} | FileCheck %s --check-prefix=AFFINE
# AFFINE: affine.for %[[I:.*]] = 0 to
# AFFINE:   affine.for %[[K:.*]] = 0 to #{{.*}}(%[[I]])
# AFFINE:     affine.load %arg0[%[[I]] - %[[K]]]
def triangle(x: f32[]) {
  for i in 0..len(x) {
    for k in 0..i { print(x[i - k]); }
  }
}

# RUN: dsp-opt %s -O0 --entry runs | %{passes} | FileCheck %s --check-prefix=DATA
# DATA: affine.for
# DATA:   scf.for
# DATA:     memref.load %arg0
def runs(x: f32[], counts: i64[]) {
  for i in 0..len(counts) {
    for k in 0..counts[i] { print(x[k]); }
  }
}

# RUN: dsp-opt %s -O0 --entry search | %{passes} | FileCheck %s --check-prefix=EARLY
# EARLY: scf.while
def search(x: f32[]) {
  for i in 0..len(x) {
    if x[i] > 0 { return i; }
  }
  return -1;
}
