# What is emitted can be read by the tools of that stage.
# RUN: dsp-opt %s --emit=mlir | %mlir-opt | FileCheck %s
# RUN: dsp-opt %s --emit=mlir-affine | %mlir-opt | FileCheck %s
# RUN: dsp-opt %s --emit=mlir-llvm | mlir-translate --mlir-to-llvmir | FileCheck %s
# RUN: dsp-opt %s --emit=llvm | opt -S -passes=verify | FileCheck %s
# CHECK: {{func.func @main|define .*@dsp_entry}}(

def main(x: f32[], y: f32[]) { return abs(rfft(x + y)); }
