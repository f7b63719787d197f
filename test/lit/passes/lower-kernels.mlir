// LMS and the series for sine run on vectors, and FFTW's transform is a checked call.
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(dsp-lower)' \
// RUN:   | FileCheck %s

!signal = tensor<?xf32>

module attributes {dsp.settings = {vector_bytes = 32, vector_registers = 16, fma, fft = 2}} {
  // CHECK-LABEL: @lms
  // CHECK: arith.mulf {{.*}} : vector<8xf32>
  func.func @lms(%x: !signal, %d: !signal, %w: tensor<32xf32>, %mu: f32, %g: f32) -> !signal {
    %y:2 = dsp.lms %x, %d, %w step %mu gain %g : !signal, !signal, tensor<32xf32>, f32, f32
    return %y#0 : !signal
  }

  // CHECK-LABEL: @sine
  // CHECK: vector.fma {{.*}} : vector<{{[0-9]+}}xf32>
  func.func @sine(%x: !signal) -> !signal {
    %c0 = arith.constant 0 : index
    %n = tensor.dim %x, %c0 : !signal
    %y = dsp.map(%x : !signal) [%n] {
    ^bb0(%i: index, %phase: f32):
      %sample = math.sin %phase : f32
      dsp.yield %sample : f32
    } : !signal
    return %y : !signal
  }

  // CHECK-LABEL: @transform
  // CHECK: dsp.call "dsp_fft_f32"
  // CHECK: dsp.check
  func.func @transform(%x: tensor<8xf32>) -> tensor<5xcomplex<f32>> {
    %c8 = arith.constant 8 : index
    %c5 = arith.constant 5 : index
    %X = dsp.dft "rfft" %x points %c8 length %c5 norm "backward"
        : tensor<8xf32> -> tensor<5xcomplex<f32>>
    return %X : tensor<5xcomplex<f32>>
  }
}
