# Affine loops become scf loops, and a remainder loop keeps the hint that LLVM should leave it alone.
# DEFINE: %{passes} = %mlir-opt --pass-pipeline='builtin.module(dsp-lower,dsp-lower-affine)'

# RUN: dsp-opt %s -O0 | %{passes} | FileCheck %s --implicit-check-not=affine.
# CHECK: scf.for
# CHECK:   arith.negf {{.*}} : vector<
# CHECK: scf.for
# CHECK:   arith.negf {{.*}} : f32
# CHECK: } {{.*}}loop_annotation
def main(x: f32[]) { return -x; }
