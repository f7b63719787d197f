// Recursive filters get the responses of their block form.
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(dsp-block-recursions)' -verify-diagnostics \
// RUN:   | FileCheck %s

!signal = tensor<?xf64>
!rows = tensor<?x3xf64>
!state = tensor<?x2xf64>

module attributes {dsp.settings = {vector_bytes = 16, vector_registers = 16}} {

// y[n] = x[n] + y[n - 1] / 2: a row for each of four samples, and one for the state.
// CHECK-LABEL: @constant
// CHECK:      %[[TABLE:.*]] = arith.constant dense<{{\[\[\[\[}}
// CHECK-SAME: 1.000000e+00, 5.000000e-01], [2.500000e-01, 1.250000e-01], [6.250000e-02, 0.000000e+00]
// CHECK-SAME: [0.000000e+00, 1.000000e+00], [5.000000e-01, 2.500000e-01], [1.250000e-01, 0.000000e+00]
// CHECK-NOT:  scf.for
// CHECK:      dsp.iir %arg0, {{.*}} responses(%[[TABLE]] : tensor<1x5x3x2xf64>)
func.func @constant(%x: !signal, %z: tensor<1x1xf64>) -> !signal {
  %b = arith.constant dense<[[1.0, 0.0]]> : tensor<1x2xf64>
  %a = arith.constant dense<[[1.0, -0.5]]> : tensor<1x2xf64>
  // expected-remark @below {{[block-recursion] the recursion advances by 4 samples at once}}
  %y, %zf = dsp.iir %x, %b, %a state %z : !signal, tensor<1x2xf64>, tensor<1x2xf64>, tensor<1x1xf64>
  return %y : !signal
}

// A short signal gets no groups.
// CHECK-LABEL: @open
// CHECK: %[[GROUPS:.*]] = arith.select
// CHECK: %[[TABLE:.*]] = scf.for {{.*}} to %[[GROUPS]]
// CHECK: dsp.iir %arg0, {{.*}} responses(%[[TABLE]] : tensor<?x6x3x2xf64>)
func.func @open(%x: !signal, %b: !rows, %a: !rows, %z: !state) -> !signal {
  // expected-remark @below {{[block-recursion] the recursion advances}}
  %y, %zf = dsp.iir %x, %b, %a state %z : !signal, !rows, !rows, !state
  return %y : !signal
}

// CHECK-LABEL: @repeated
// CHECK:      %[[TABLE:.*]] = scf.for
// CHECK:      scf.for {{.*}} to %arg4
// CHECK-NEXT: dsp.iir {{.*}} responses(%[[TABLE]] :
func.func @repeated(%x: !signal, %b: !rows, %a: !rows, %z: !state, %n: index) -> !signal {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%in = %x) -> !signal {
    // expected-remark @below {{[block-recursion] the recursion advances}}
    %y, %zf = dsp.iir %in, %b, %a state %z : !signal, !rows, !rows, !state
    scf.yield %y : !signal
  }
  return %last : !signal
}

// CHECK-LABEL: @third_order
// CHECK-NOT: responses
func.func @third_order(%x: !signal, %b: tensor<1x4xf64>, %z: tensor<1x3xf64>) -> !signal {
  // expected-remark @below {{[block-recursion missed] above order 2}}
  %y, %zf = dsp.iir %x, %b, %b state %z : !signal, tensor<1x4xf64>, tensor<1x4xf64>, tensor<1x3xf64>
  return %y : !signal
}

}
