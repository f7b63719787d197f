// A check becomes a return of its own error code, and a call takes pointers.
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(dsp-lower-effects)' \
// RUN:   -split-input-file -verify-diagnostics | FileCheck %s

// CHECK: dsp.checks = [{{.*}}, "first", {{.*}}, "second"]
// CHECK-LABEL: @checks
// CHECK:     cf.cond_br %arg0, ^{{.*}}, ^[[FIRST:.*]]
// CHECK:     cf.cond_br %arg1, ^{{.*}}, ^[[SECOND:.*]]
// CHECK:     ^[[SECOND]]:
// CHECK-NEXT:  arith.constant -2 : i32
// CHECK:     ^[[FIRST]]:
// CHECK-NEXT:  arith.constant -1 : i32
func.func @checks(%a: i1, %b: i1) -> i32 {
  dsp.check %a, "first"
  dsp.check %b, "second"
  %success = arith.constant 0 : i32
  return %success : i32
}

// -----

// CHECK-LABEL: func.func @call
// CHECK: call @work({{.*}}) : (!llvm.ptr, i64) -> i32
func.func @call(%buffer: memref<?xf32>, %n: i64) -> i32 {
  %status = dsp.call "work"(%buffer, %n) : (memref<?xf32>, i64) -> i32
  return %status : i32
}

// -----

func.func @structured(%a: i1) {
  scf.if %a {
    // expected-error @below {{a check can be lowered only after convert-scf-to-cf}}
    dsp.check %a, "nested"
  }
  return
}
