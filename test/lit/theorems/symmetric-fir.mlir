// A filter whose taps mirror exactly is marked, for the kernel to fold them.
// RUN: %mlir-opt %s --canonicalize -verify-diagnostics | FileCheck %s

!signal = tensor<?xf64>

// CHECK-LABEL: @even
// CHECK: dsp.conv {{.*}} {symmetry = "even"}
func.func @even(%x: !signal, %k: index, %n: index) -> !signal {
  %h = arith.constant dense<[1.0, 2.0, 1.0]> : tensor<3xf64>
  // expected-remark @below {{[symmetric-fir] the taps are symmetric: pairs of samples can share a multiplication}}
  %y = dsp.conv %x, %h offset %k length %n : !signal, tensor<3xf64> -> !signal
  return %y : !signal
}

// CHECK-LABEL: @odd_and_of_unknown_length
// CHECK: dsp.conv {{.*}} {symmetry = "odd"}
func.func @odd_and_of_unknown_length(%x: !signal, %taps: index, %k: index, %n: index) -> !signal {
  %h = dsp.offsets %taps : !signal
  // expected-remark @below {{[symmetric-fir] the taps are antisymmetric}}
  %y = dsp.conv %x, %h offset %k length %n : !signal, !signal -> !signal
  return %y : !signal
}

// CHECK-LABEL: @middle_tap_is_not_zero
// CHECK-NOT: symmetry
func.func @middle_tap_is_not_zero(%x: !signal, %k: index, %n: index) -> !signal {
  %h = arith.constant dense<[1.0, 2.0, -1.0]> : tensor<3xf64>
  %y = dsp.conv %x, %h offset %k length %n : !signal, tensor<3xf64> -> !signal
  return %y : !signal
}

// CHECK-LABEL: module @disabled
// CHECK-NOT: symmetry
module @disabled attributes {dsp.settings = {disabled = ["symmetric-fir"]}} {
  func.func @even(%x: !signal, %k: index, %n: index) -> !signal {
    %h = arith.constant dense<[1.0, 2.0, 1.0]> : tensor<3xf64>
    %y = dsp.conv %x, %h offset %k length %n : !signal, tensor<3xf64> -> !signal
    return %y : !signal
  }
}
