# Assignment copies an array only if its old value is still needed.
# DEFINE: %{passes} = %mlir-opt --pass-pipeline='builtin.module(dsp-lower)'

# RUN: dsp-opt %s -O0 --entry running_sum | %{passes} \
# RUN:   | FileCheck %s --check-prefix=OWN --implicit-check-not=memref.alloc --implicit-check-not=memref.copy
# OWN: %[[Y:.*]] = memref.alloc
# OWN: affine.for %{{.*}} = 1 to
# OWN:   affine.store %{{.*}}, %[[Y]]
# OWN: return %[[Y]],
def running_sum(x: f32[]) {
  var y = -x;
  for i in 1..len(x) { y[i] += y[i - 1]; }
  return y;
}

# RUN: dsp-opt %s -O0 --entry silence | %{passes} \
# RUN:   | FileCheck %s --check-prefix=INPUT --implicit-check-not=memref.alloc
# INPUT: %[[COPY:.*]] = memref.alloc
# INPUT: affine.for %{{.*}} = 1 to
# INPUT:   affine.store %{{.*}}, %[[COPY]]
def silence(x: f32[]) {
  var y = x;
  for i in 1..len(x) { y[i] = 0; }
  return y;
}

# RUN: dsp-opt %s -O0 --entry before_and_after | %{passes} | FileCheck %s --check-prefix=BOTH
# BOTH: %[[OLD:.*]] = memref.alloc
# BOTH: %[[NEW:.*]] = memref.alloc
# BOTH: return %[[OLD]], %[[NEW]]
def before_and_after(x: f32[4]) {
  let old = -x;
  var y = old;
  y[0] = 0;
  return old, y;
}

# A slice moves within its array without a copy, in either direction.
# RUN: dsp-opt %s --entry shift --emit=mlir-affine \
# RUN:   | FileCheck %s --check-prefix=SHIFT --implicit-check-not=memref.alloc
# SHIFT: memref.alloc
def shift(x: f32[1000]) {
  var y = -x;
  y[0] = 1;
  y[:-80] = y[80:];
  y[3:] = y[:-3];
  return y;
}
