// A gain after an adaptive filter moves into its loop, and leaves the step size alone.
// RUN: %mlir-opt %s --canonicalize -verify-diagnostics | FileCheck %s

!signal = tensor<?xf32>

// CHECK-LABEL: @scalar_gain
// CHECK-SAME: %[[MU:arg[0-9]]]: f32, %[[G:arg[0-9]]]: f32
// CHECK:      %[[Y:[^,]*]], %{{.*}} = dsp.lms {{.*}} step %[[MU]] gain %[[G]] :
// CHECK-NEXT: return %[[Y]]
func.func @scalar_gain(%x: !signal, %d: !signal, %w: !signal, %mu: f32, %g: f32) -> !signal {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : !signal
  %one = arith.constant 1.0 : f32
  %y:2 = dsp.lms %x, %d, %w step %mu gain %one : !signal, !signal, !signal, f32, f32
  // expected-remark @below {{[lms-gain] the output is linear in the desired signal: the gain moves into the filter's loop}}
  %louder = dsp.map(%y#0 : !signal) [%n] {
  ^bb0(%i: index, %sample: f32):
    %product = arith.mulf %g, %sample : f32
    dsp.yield %product : f32
  } : !signal
  return %louder : !signal
}

// CHECK-LABEL: @gain_per_sample
// CHECK: dsp.lms
// CHECK: dsp.map
func.func @gain_per_sample(%x: !signal, %w: !signal, %mu: f32, %g: !signal, %n: index) -> !signal {
  %one = arith.constant 1.0 : f32
  %y:2 = dsp.lms %x, %x, %w step %mu gain %one : !signal, !signal, !signal, f32, f32
  %louder = dsp.map(%y#0, %g : !signal, !signal) [%n] {
  ^bb0(%i: index, %sample: f32, %gain: f32):
    %product = arith.mulf %gain, %sample : f32
    dsp.yield %product : f32
  } : !signal
  return %louder : !signal
}

// CHECK-LABEL: module @disabled
// CHECK: dsp.lms
// CHECK: dsp.map
module @disabled attributes {dsp.settings = {disabled = ["lms-gain"]}} {
  func.func @scalar_gain(%x: !signal, %w: !signal, %mu: f32, %g: f32, %n: index) -> !signal {
    %one = arith.constant 1.0 : f32
    %y:2 = dsp.lms %x, %x, %w step %mu gain %one : !signal, !signal, !signal, f32, f32
    %louder = dsp.map(%y#0 : !signal) [%n] {
    ^bb0(%i: index, %sample: f32):
      %product = arith.mulf %g, %sample : f32
      dsp.yield %product : f32
    } : !signal
    return %louder : !signal
  }
}
