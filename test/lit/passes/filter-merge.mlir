// Gains, sums and cascades of filters move onto their taps.
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(dsp-filter-merge)' \
// RUN:   -split-input-file -verify-diagnostics | FileCheck %s

!signal = tensor<?xf32>
!taps = tensor<3xf32>

// CHECK-LABEL: @gain(
// CHECK:      %[[TAPS:.*]] = dsp.map(%arg1 :
// CHECK:      %[[Y:.*]] = dsp.conv %arg0, %[[TAPS]]
// CHECK-NEXT: return %[[Y]]
func.func @gain(%x: !signal, %h: !taps, %g: f32, %k: index, %n: index) -> !signal {
  %y = dsp.conv %x, %h offset %k length %n : !signal, !taps -> !signal
  // expected-remark @below {{[filter-merge] the gain moves into the filter's taps}}
  %louder = dsp.map(%y : !signal) [%n] {
  ^bb0(%i: index, %sample: f32):
    %product = arith.mulf %g, %sample : f32
    dsp.yield %product : f32
  } : !signal
  return %louder : !signal
}

// CHECK-LABEL: @gain_of_the_input
// CHECK:      %[[TAPS:.*]] = dsp.map(%arg1 :
// CHECK:      %[[Y:.*]] = dsp.conv %arg0, %[[TAPS]]
// CHECK-NEXT: return %[[Y]]
func.func @gain_of_the_input(%x: !signal, %h: !taps, %k: index, %n: index) -> !signal {
  %inverted = dsp.map(%x : !signal) [%n] {
  ^bb0(%i: index, %sample: f32):
    %negative = arith.negf %sample : f32
    dsp.yield %negative : f32
  } : !signal
  // expected-remark @below {{[filter-merge] the gain of the input moves into the filter's taps}}
  %y = dsp.conv %inverted, %h offset %k length %n : !signal, !taps -> !signal
  return %y : !signal
}

// CHECK-LABEL: @sum(
// CHECK:      %[[TAPS:.*]] = dsp.map(%arg1, %arg2 :
// CHECK:      %[[Y:.*]] = dsp.conv %arg0, %[[TAPS]]
// CHECK-NEXT: return %[[Y]]
func.func @sum(%x: !signal, %g: !taps, %h: !taps, %k: index, %n: index) -> !signal {
  %low = dsp.conv %x, %g offset %k length %n : !signal, !taps -> !signal
  %high = dsp.conv %x, %h offset %k length %n : !signal, !taps -> !signal
  // expected-remark @below {{[filter-merge] a sum of filters of one input is one filter}}
  %y = dsp.map(%low, %high : !signal, !signal) [%n] {
  ^bb0(%i: index, %a: f32, %b: f32):
    %both = arith.addf %a, %b : f32
    dsp.yield %both : f32
  } : !signal
  return %y : !signal
}

// CHECK-LABEL: @cascade
// CHECK:      %[[TAPS:.*]] = dsp.conv %arg1, %arg2 {{.*}} -> tensor<5xf32>
// CHECK:      %[[Y:.*]] = dsp.conv %arg0, %[[TAPS]]
// CHECK-NEXT: return %[[Y]]
func.func @cascade(%x: !signal, %g: !taps, %h: !taps, %n: index) -> !signal {
  %c0 = arith.constant 0 : index
  %first = dsp.conv %x, %g offset %c0 length %n : !signal, !taps -> !signal
  // expected-remark @below {{[filter-merge] a cascade of filters is one filter}}
  %y = dsp.conv %first, %h offset %c0 length %n : !signal, !taps -> !signal
  return %y : !signal
}

// CHECK-LABEL: @first_filter_truncates
// CHECK: %[[FIRST:.*]] = dsp.conv %arg0, %arg1
// CHECK: dsp.conv %[[FIRST]], %arg1
func.func @first_filter_truncates(%x: !signal, %h: !taps, %n: index, %longer: index) -> !signal {
  %c0 = arith.constant 0 : index
  %first = dsp.conv %x, %h offset %c0 length %n : !signal, !taps -> !signal
  // expected-remark @below {{[filter-merge missed] the first filter cuts off samples that the second would read}}
  %y = dsp.conv %first, %h offset %c0 length %longer : !signal, !taps -> !signal
  return %y : !signal
}

// CHECK-LABEL: @first_filter_is_needed_too
// CHECK: %[[FIRST:.*]] = dsp.conv %arg0, %arg1
// CHECK: dsp.conv %[[FIRST]], %arg1
func.func @first_filter_is_needed_too(%x: !signal, %h: !taps, %n: index) -> (!signal, !signal) {
  %c0 = arith.constant 0 : index
  %first = dsp.conv %x, %h offset %c0 length %n : !signal, !taps -> !signal
  // expected-remark @below {{[filter-merge missed] the first filter's output is also used by itself}}
  %y = dsp.conv %first, %h offset %c0 length %n : !signal, !taps -> !signal
  return %first, %y : !signal, !signal
}

// CHECK-LABEL: @first_filter_has_state
// CHECK: %[[FIRST:.*]] = dsp.conv %arg0, %arg1
// CHECK: dsp.conv %[[FIRST]], %arg1
func.func @first_filter_has_state(%x: !signal, %h: !taps, %past: !signal, %n: index) -> !signal {
  %c0 = arith.constant 0 : index
  %first = dsp.conv %x, %h offset %c0 length %n history(%past : !signal) : !signal, !taps -> !signal
  %y = dsp.conv %first, %h offset %c0 length %n : !signal, !taps -> !signal
  return %y : !signal
}

// -----

// CHECK-LABEL: module @disabled
// CHECK: %[[FIRST:.*]] = dsp.conv %arg0, %arg1
// CHECK: dsp.conv %[[FIRST]], %arg1
!signal = tensor<?xf32>
module @disabled attributes {dsp.settings = {disabled = ["filter-merge"]}} {
  func.func @cascade(%x: !signal, %h: tensor<3xf32>, %n: index) -> !signal {
    %c0 = arith.constant 0 : index
    %first = dsp.conv %x, %h offset %c0 length %n : !signal, tensor<3xf32> -> !signal
    %y = dsp.conv %first, %h offset %c0 length %n : !signal, tensor<3xf32> -> !signal
    return %y : !signal
  }
}
