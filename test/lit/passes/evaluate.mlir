// What depends only on constants is replaced by its value.
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(dsp-evaluate)' \
// RUN:   -split-input-file -verify-diagnostics | FileCheck %s

// CHECK-LABEL: @design
// CHECK-NEXT: arith.constant dense<[2.250000e+00, 2.500000e-01, 2.500000e-01, 2.250000e+00]>
// CHECK-NEXT: return
func.func @design() -> tensor<4xf64> {
  %c4 = arith.constant 4 : index
  %m = dsp.offsets %c4 : tensor<4xf64>
  // expected-remark @below {{[partial-eval] this depends only on constants: computed its 4 values now}}
  %w = dsp.map(%m : tensor<4xf64>) [%c4] {
  ^bb0(%i: index, %t: f64):
    %square = arith.mulf %t, %t : f64
    dsp.yield %square : f64
  } : tensor<4xf64>
  return %w : tensor<4xf64>
}

// CHECK-LABEL: @too_large_for_a_table
// CHECK: dsp.offsets
func.func @too_large_for_a_table() -> tensor<1000000xf64> {
  %n = arith.constant 1000000 : index
  %m = dsp.offsets %n : tensor<1000000xf64>
  return %m : tensor<1000000xf64>
}

// CHECK-LABEL: @endless_loop
// CHECK: scf.while
func.func @endless_loop() -> i1 {
  %true = arith.constant true
  %never = scf.while (%again = %true) : (i1) -> i1 {
    scf.condition(%again) %again : i1
  } do {
  ^bb0(%again: i1):
    scf.yield %again : i1
  }
  return %never : i1
}

// CHECK-LABEL: @check_that_may_not_be_reached
// CHECK-NOT: "holds"
// CHECK:     "fails"
func.func @check_that_may_not_be_reached(%taken: i1) {
  %true = arith.constant true
  %false = arith.constant false
  dsp.check %true, "holds"
  scf.if %taken {
    dsp.check %false, "fails"
  }
  return
}

// -----

// CHECK-LABEL: @only_scalars_fold_at_level_zero
// CHECK: %[[N:.*]] = arith.constant 4 : index
// CHECK: dsp.offsets %[[N]]
module attributes {dsp.settings = {level = 0}} {
  func.func @only_scalars_fold_at_level_zero() -> tensor<?xf64> {
    %c2 = arith.constant 2 : index
    %n = arith.addi %c2, %c2 : index
    %m = dsp.offsets %n : tensor<?xf64>
    return %m : tensor<?xf64>
  }
}

// -----

func.func @check_that_must_fail() {
  %false = arith.constant false
  %c4 = arith.constant 4 : index
  // expected-error @below {{4 is even}}
  dsp.check %false, "{} is even" (%c4 : index)
  return
}
