// A recursion narrows only if it is shown to be accurate, and an unstable one is a warning.
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(dsp-check-stability,dsp-widen)' \
// RUN:   -verify-diagnostics | FileCheck %s

// CHECK-LABEL: @filters
func.func @filters(%x: tensor<?xf32>, %open: tensor<1x2xf64>, %zi: tensor<1x1xf64>) {
  %b = arith.constant dense<[[1.0, 0.0]]> : tensor<1x2xf64>
  %mild = arith.constant dense<[[1.0, -0.5]]> : tensor<1x2xf64>
  %slow = arith.constant dense<[[1.0, -0.99999]]> : tensor<1x2xf64>
  %growing = arith.constant dense<[[1.0, -2.0]]> : tensor<1x2xf64>
  // CHECK: dsp.iir {{.*}} {narrow}
  %0:2 = dsp.iir %x, %b, %mild state %zi
      : tensor<?xf32>, tensor<1x2xf64>, tensor<1x2xf64>, tensor<1x1xf64>
  // CHECK-NEXT: dsp.iir {{.*}} state %arg2 :
  // expected-remark @below {{[widen] the recursion runs in f64: f32 could be off by}}
  %1:2 = dsp.iir %x, %b, %slow state %zi
      : tensor<?xf32>, tensor<1x2xf64>, tensor<1x2xf64>, tensor<1x1xf64>
  // CHECK-NEXT: dsp.iir {{.*}} state %arg2 :
  // expected-remark @below {{its coefficients cannot be checked now}}
  %2:2 = dsp.iir %x, %b, %open state %zi
      : tensor<?xf32>, tensor<1x2xf64>, tensor<1x2xf64>, tensor<1x1xf64>
  // expected-warning @below {{this filter is unstable: it has a pole outside the unit circle}}
  %3:2 = dsp.iir %x, %b, %growing state %zi
      : tensor<?xf32>, tensor<1x2xf64>, tensor<1x2xf64>, tensor<1x1xf64>
  return
}
