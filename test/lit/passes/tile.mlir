// A chain becomes one loop over tiles, in which each operation computes a window of its signal.
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(dsp-tile,canonicalize,cse)' | FileCheck %s

// The loop carries the output, the recursion's state, and the outputs that the taps read again.
// CHECK-LABEL: func.func @recursion_then_taps
// CHECK-NOT:   dsp.iir
// CHECK:       %[[LOOP:.*]]:3 = scf.for {{.*}} iter_args(%[[OUT:[^ ]*]] = %{{[^,]*}}, %[[STATE:[^ ]*]] =
// CHECK:         dsp.iir {{.*}} state %[[STATE]]
// CHECK:         dsp.conv
// CHECK:         dsp.scatter %[[OUT]]
// CHECK-NOT:   dsp.parallel
// CHECK:       return %[[LOOP]]#0, %[[LOOP]]#1
func.func @recursion_then_taps(%x: tensor<?xf32>, %c: tensor<1x3xf64>, %zi: tensor<1x2xf64>,
                               %h: tensor<31xf32>) -> (tensor<?xf32>, tensor<1x2xf64>) {
  %c0 = arith.constant 0 : index
  %y, %zf = dsp.iir %x, %c, %c state %zi
      : tensor<?xf32>, tensor<1x3xf64>, tensor<1x3xf64>, tensor<1x2xf64>
  %n = tensor.dim %y, %c0 : tensor<?xf32>
  %z = dsp.conv %y, %h offset %c0 length %n : tensor<?xf32>, tensor<31xf32> -> tensor<?xf32>
  return %z, %zf : tensor<?xf32>, tensor<1x2xf64>
}

// Without state, tiles are independent. The first filter reads its input in place.
// CHECK-LABEL: func.func @two_filters
// CHECK-SAME:    %[[X:[^:]*]]: tensor<?xf32>
// CHECK:       scf.for
// CHECK:         %[[WINDOW:.*]] = dsp.conv %[[X]]
// CHECK:         dsp.upfirdn %[[WINDOW]]
// CHECK:       } {dsp.parallel
func.func @two_filters(%x: tensor<?xf32>, %h: tensor<31xf32>, %n: index, %m: index)
    -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %y = dsp.conv %x, %h offset %c0 length %n : tensor<?xf32>, tensor<31xf32> -> tensor<?xf32>
  %z = dsp.upfirdn %y, %h up %c3 down %c2 offset %c0 length %m
      : tensor<?xf32>, tensor<31xf32> -> tensor<?xf32>
  return %z : tensor<?xf32>
}

// CHECK-LABEL: func.func @used_twice
// CHECK-NOT:   scf.for
func.func @used_twice(%x: tensor<?xf32>, %h: tensor<31xf32>, %n: index)
    -> (tensor<?xf32>, tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %y = dsp.conv %x, %h offset %c0 length %n : tensor<?xf32>, tensor<31xf32> -> tensor<?xf32>
  %z = dsp.conv %y, %h offset %c0 length %n : tensor<?xf32>, tensor<31xf32> -> tensor<?xf32>
  return %y, %z : tensor<?xf32>, tensor<?xf32>
}
