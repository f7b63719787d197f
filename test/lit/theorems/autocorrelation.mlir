// The full convolution of a real signal with its own reverse is marked as symmetric.
// RUN: %mlir-opt %s --canonicalize -verify-diagnostics | FileCheck %s

!signal = tensor<4xf32>

// CHECK-LABEL: @own_reverse
// CHECK: dsp.conv {{.*}} {autocorrelation}
func.func @own_reverse(%x: !signal) -> tensor<7xf32> {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %r = dsp.reverse %x : !signal
  // expected-remark @below {{[autocorrelation] a signal convolved with its own reverse is symmetric: computing half}}
  %y = dsp.conv %x, %r offset %c0 length %c7 : !signal, !signal -> tensor<7xf32>
  return %y : tensor<7xf32>
}

// CHECK-LABEL: @reverse_of_another
// CHECK-NOT: {autocorrelation}
func.func @reverse_of_another(%x: !signal, %other: !signal) -> tensor<7xf32> {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %r = dsp.reverse %other : !signal
  %y = dsp.conv %x, %r offset %c0 length %c7 : !signal, !signal -> tensor<7xf32>
  return %y : tensor<7xf32>
}

// CHECK-LABEL: @cut_short
// CHECK-NOT: {autocorrelation}
func.func @cut_short(%x: !signal) -> tensor<6xf32> {
  %c0 = arith.constant 0 : index
  %c6 = arith.constant 6 : index
  %r = dsp.reverse %x : !signal
  %y = dsp.conv %x, %r offset %c0 length %c6 : !signal, !signal -> tensor<6xf32>
  return %y : tensor<6xf32>
}

// CHECK-LABEL: module @disabled
// CHECK-NOT: {autocorrelation}
module @disabled attributes {dsp.settings = {disabled = ["autocorrelation"]}} {
  func.func @own_reverse(%x: !signal) -> tensor<7xf32> {
    %c0 = arith.constant 0 : index
    %c7 = arith.constant 7 : index
    %r = dsp.reverse %x : !signal
    %y = dsp.conv %x, %r offset %c0 length %c7 : !signal, !signal -> tensor<7xf32>
    return %y : tensor<7xf32>
  }
}
