// A combination of symmetric sequences is marked, so that only half of it is computed.
// RUN: %mlir-opt %s --canonicalize -verify-diagnostics | FileCheck %s

!window = tensor<?xf64>

// CHECK-LABEL: @cosine_is_even
// CHECK: } {symmetry = "even"}
func.func @cosine_is_even(%n: index) -> !window {
  %m = dsp.offsets %n : !window
  // expected-remark @below {{[symmetric-design] this combines symmetric sequences: computing half and mirroring it}}
  %w = dsp.map(%m : !window) [%n] {
  ^bb0(%i: index, %t: f64):
    %c = math.cos %t : f64
    dsp.yield %c : f64
  } : !window
  return %w : !window
}

// CHECK-LABEL: @sine_is_odd
// CHECK: } {symmetry = "odd"}
func.func @sine_is_odd(%n: index) -> !window {
  %m = dsp.offsets %n : !window
  // expected-remark @below {{[symmetric-design]}}
  %w = dsp.map(%m : !window) [%n] {
  ^bb0(%i: index, %t: f64):
    %s = math.sin %t : f64
    dsp.yield %s : f64
  } : !window
  return %w : !window
}

// CHECK-LABEL: @shifted_cosine_is_neither
// CHECK-NOT: symmetry
func.func @shifted_cosine_is_neither(%n: index, %phase: f64) -> !window {
  %m = dsp.offsets %n : !window
  %w = dsp.map(%m : !window) [%n] {
  ^bb0(%i: index, %t: f64):
    %shifted = arith.addf %t, %phase : f64
    %c = math.cos %shifted : f64
    dsp.yield %c : f64
  } : !window
  return %w : !window
}

// CHECK-LABEL: module @disabled
// CHECK-NOT: symmetry
module @disabled attributes {dsp.settings = {disabled = ["symmetric-design"]}} {
  func.func @cosine(%n: index) -> !window {
    %m = dsp.offsets %n : !window
    %w = dsp.map(%m : !window) [%n] {
    ^bb0(%i: index, %t: f64):
      %c = math.cos %t : f64
      dsp.yield %c : f64
    } : !window
    return %w : !window
  }
}
