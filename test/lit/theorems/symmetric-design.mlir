// A combination of symmetric sequences is marked, so that only half of it is computed.
// RUN: %mlir-opt %s --canonicalize -verify-diagnostics | FileCheck %s

!window = tensor<?xf64>

// CHECK-LABEL: @even_times_even
// CHECK: } {symmetry = "even"}
func.func @even_times_even(%n: index) -> !window {
  %m = dsp.offsets %n : !window
  // expected-remark @below {{[symmetric-design] this combines symmetric sequences: computing half and mirroring it}}
  %w = dsp.map(%m, %m : !window, !window) [%n] {
  ^bb0(%i: index, %t: f64, %u: f64):
    %a = math.cos %t : f64
    %b = math.absf %u : f64
    %c = arith.mulf %a, %b : f64
    dsp.yield %c : f64
  } : !window
  return %w : !window
}

// CHECK-LABEL: @odd_times_even
// CHECK: } {symmetry = "odd"}
func.func @odd_times_even(%n: index) -> !window {
  %m = dsp.offsets %n : !window
  // expected-remark @below {{[symmetric-design]}}
  %w = dsp.map(%m, %m : !window, !window) [%n] {
  ^bb0(%i: index, %t: f64, %u: f64):
    %a = math.sin %t : f64
    %b = math.absf %u : f64
    %s = arith.mulf %a, %b : f64
    dsp.yield %s : f64
  } : !window
  return %w : !window
}

// CHECK-LABEL: @shifted_cosine_is_neither
// CHECK-NOT: symmetry
func.func @shifted_cosine_is_neither(%n: index, %phase: f64) -> !window {
  %m = dsp.offsets %n : !window
  %w = dsp.map(%m, %m : !window, !window) [%n] {
  ^bb0(%i: index, %t: f64, %u: f64):
    %shifted = arith.addf %t, %phase : f64
    %a = math.cos %shifted : f64
    %b = math.absf %u : f64
    %c = arith.mulf %a, %b : f64
    dsp.yield %c : f64
  } : !window
  return %w : !window
}

// A lone window fuses into whatever reads it instead.
// CHECK-LABEL: @nothing_is_combined
// CHECK-NOT: symmetry
func.func @nothing_is_combined(%n: index) -> !window {
  %m = dsp.offsets %n : !window
  %w = dsp.map(%m : !window) [%n] {
  ^bb0(%i: index, %t: f64):
    %c = math.cos %t : f64
    dsp.yield %c : f64
  } : !window
  return %w : !window
}

// CHECK-LABEL: module @disabled
// CHECK-NOT: symmetry
module @disabled attributes {dsp.settings = {disabled = ["symmetric-design"]}} {
  func.func @cosine(%n: index) -> !window {
    %m = dsp.offsets %n : !window
    %w = dsp.map(%m, %m : !window, !window) [%n] {
    ^bb0(%i: index, %t: f64, %u: f64):
      %a = math.cos %t : f64
      %b = math.absf %u : f64
      %c = arith.mulf %a, %b : f64
      dsp.yield %c : f64
    } : !window
    return %w : !window
  }
}
