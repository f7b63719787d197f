# One filter on its way down.
def main(x: f32[]) { return fir(x, firwin(15, 0.25)); }

# The library is inlined, and at -O0 nothing else has happened.
# RUN: dsp-opt %s -O0 | FileCheck %s --check-prefix=PLAIN --implicit-check-not=symmetry --implicit-check-not=call
# PLAIN: func.func @main(%arg0: tensor<?xf32> {dsp.name = "x"}) -> tensor<?xf32>
# PLAIN: dsp.offsets
# PLAIN: dsp.conv

# RUN: dsp-opt %s --emit=mlir | FileCheck %s --check-prefix=MLIR --implicit-check-not=dsp.map
# MLIR: %[[TAPS:.*]] = arith.constant dense<{{.*}}> : tensor<15xf32>
# MLIR: dsp.conv %arg0, %[[TAPS]] {{.*}} {symmetry = "even"}

# RUN: dsp-opt %s --emit=mlir-affine | FileCheck %s --check-prefix=AFFINE --implicit-check-not=dsp.conv
# AFFINE: func.func @main(%arg0: memref<?xf32>, %arg1: index)
# AFFINE: affine.for
# AFFINE: vector.fma

# RUN: dsp-opt %s --emit=mlir-llvm | FileCheck %s --check-prefix=DIALECT --implicit-check-not=memref.
# DIALECT: llvm.func @dsp_entry
# DIALECT: llvm.intr.fmuladd

# RUN: dsp-opt %s --emit=llvm | FileCheck %s --check-prefix=LLVM
# LLVM: define {{.*}} @dsp_entry(
# LLVM: @llvm.fmuladd.v{{[0-9]+}}f32

# RUN: dsp-opt %s --emit=asm | FileCheck %s --check-prefix=ASM
# ASM: {{^}}dsp_entry:
