# Under the runtime, buffers are reserved from slots of the call's heap, which they share in turn.
# DEFINE: %{passes} = %mlir-opt --pass-pipeline='builtin.module(dsp-lower,dsp-lower-affine,dsp-hosted-interface,canonicalize)'

# RUN: dsp-opt %s -O0 | %{passes} | FileCheck %s --implicit-check-not=memref.alloc
# CHECK-LABEL: @main(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: !llvm.ptr) -> i32
# CHECK: dsp.call "dsp_reserve"(%arg0, %c0,
# CHECK: dsp.check %{{.*}}, "out of memory
# CHECK: dsp.call "dsp_reserve"(%arg0, %c1,
# CHECK: dsp.call "dsp_reserve"(%arg0, %c0,

# The result has a slot of its own.
# CHECK: dsp.call "dsp_reserve"(%arg0, %c2,
def main(x: f32[]) { return reverse(reverse(reverse(reverse(x)))); }
