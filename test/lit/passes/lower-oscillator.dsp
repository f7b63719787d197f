# A tone that ends in f32 is a table, an anchor for each block, and a rotation in f32 for each row.
# RUN: dsp-opt %s --emit=mlir-affine | FileCheck %s
# RUN: dsp-opt %s --emit=mlir-affine --disable=oscillator | FileCheck %s --check-prefix=DIRECT

# CHECK: memref.alloc() : memref<129xf32>
# CHECK: scf.while
# CHECK:   arith.fptosi
# CHECK:   scf.for
# CHECK-NOT: f64
# CHECK:     vector.store
# DIRECT-NOT: scf.while
def main(x: f32[], w: f64) { return x * sin(w * arange(len(x))); }
