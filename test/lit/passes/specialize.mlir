// The constant part of a loop runs now, although the rest reads data.
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(dsp-evaluate,canonicalize)' | FileCheck %s

// CHECK-LABEL: @table_for_the_turns
// CHECK: %[[TABLE:.*]] = arith.constant dense<[1.000000e+00, 0.5403{{.*}}]> : tensor<3xf64>
// CHECK: scf.for %[[I:[a-z0-9]+]] =
// CHECK-NOT: math.cos
// CHECK: tensor.extract %[[TABLE]][%[[I]]]
// CHECK-NOT: math.cos
func.func @table_for_the_turns(%x: f64) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %y = scf.for %i = %c0 to %c3 step %c1 iter_args(%product = %x) -> f64 {
    %whole = arith.index_cast %i : index to i64
    %angle = arith.sitofp %whole : i64 to f64
    %factor = math.cos %angle : f64
    %next = arith.mulf %product, %factor : f64
    scf.yield %next : f64
  }
  return %y : f64
}

// CHECK-LABEL: @constant_result
// CHECK: %[[POWER:.*]] = arith.constant 2.560000e+02
// CHECK: %[[Y:[0-9]+]] = scf.for {{.*}} -> (f64) {
// CHECK: return %[[Y]], %[[POWER]]
func.func @constant_result(%x: f64) -> (f64, f64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %two = arith.constant 2.0 : f64
  %y:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%open = %x, %known = %two) -> (f64, f64) {
    %first = arith.mulf %open, %open : f64
    %second = arith.mulf %known, %known : f64
    scf.yield %first, %second : f64, f64
  }
  return %y#0, %y#1 : f64, f64
}
