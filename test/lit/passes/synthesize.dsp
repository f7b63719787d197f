# A small product becomes vector code in a dsp.kernel, which the lowering puts in its place.
# RUN: dsp-opt %s --cpu=haswell | %mlir-opt \
# RUN:   --pass-pipeline='builtin.module(dsp-expand,dsp-synthesize)' | %mlir-opt > %t
# RUN: FileCheck %s < %t
# RUN: %mlir-opt --pass-pipeline='builtin.module(dsp-lower)' %t \
# RUN:   | FileCheck %s --check-prefix=LOWERED

# CHECK: dsp.kernel(%arg0, %arg1) : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
# CHECK: vector.shuffle
# CHECK: vector.fma
# CHECK: vector.store {{.*}} vector<4xf32>
# CHECK-NOT: dsp.reduce

# LOWERED-NOT: dsp.kernel
# LOWERED: vector.fma
def main(a: f32[2, 2], b: f32[2, 2]) { return a @ b; }
