# A fused chain is one loop, with no array but its result.
# DEFINE: %{passes} = %mlir-opt --pass-pipeline='builtin.module(dsp-expand,dsp-fuse,dsp-lower,canonicalize)'

# RUN: dsp-opt %s -O0 | %{passes} \
# RUN:   | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=.for
# CHECK: memref.alloc
# CHECK: affine.for {{.*}} step
# CHECK:   arith.mulf {{.*}} : vector<
# CHECK:   arith.addf {{.*}} : vector<
# CHECK:   math.sqrt {{.*}} : vector<

# What is left after the last whole vector.
# CHECK: affine.for
# CHECK:   math.sqrt {{.*}} : f32
def main(x: f32[]) { return sqrt(x * x + 1); }
