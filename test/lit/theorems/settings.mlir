// Below level 2 no theorem fires, and with strict_fp only those that keep the rounding.
// RUN: %mlir-opt %s --canonicalize -verify-diagnostics | FileCheck %s

!signal = tensor<?xf64>

// CHECK-LABEL: module @level_one
// CHECK-COUNT-2: dsp.reverse
module @level_one attributes {dsp.settings = {level = 1}} {
  func.func @double_reverse(%x: !signal) -> !signal {
    %r = dsp.reverse %x : !signal
    %y = dsp.reverse %r : !signal
    return %y : !signal
  }
}

// CHECK-LABEL: module @strict
// CHECK:     dsp.conv %arg0,
// CHECK-NOT: symmetry
module @strict attributes {dsp.settings = {strict_fp}} {
  func.func @double_reverse_then_fir(%x: !signal, %k: index, %n: index) -> !signal {
    %r = dsp.reverse %x : !signal
    // expected-remark @below {{[inverse-pair]}}
    %same = dsp.reverse %r : !signal
    %h = arith.constant dense<[1.0, 2.0, 1.0]> : tensor<3xf64>
    %y = dsp.conv %same, %h offset %k length %n : !signal, tensor<3xf64> -> !signal
    return %y : !signal
  }
}
