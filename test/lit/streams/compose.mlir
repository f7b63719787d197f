// Neighbouring functions of whole signals become one, so that theorems see both.
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(stream-compose)' -verify-diagnostics \
// RUN:   | FileCheck %s

// CHECK-NOT:  stream.pipe
// CHECK:      stream.causal
// CHECK:      %[[ONCE:.*]] = dsp.delay
// CHECK-NEXT: dsp.delay %[[ONCE]]
// CHECK-NOT:  stream.causal
func.func @main(%k: index)
    attributes {stream.input = [{dsp.type = f32}], stream.output = [{dsp.type = f32}]} {
  // expected-remark @below {{[stream-fusion] 2 functions of whole signals are one}}
  stream.pipe {
    stream.causal {
    ^bb0(%x: tensor<?xf32>):
      %y = dsp.delay %x by %k : tensor<?xf32>
      stream.yield %y : tensor<?xf32>
    } {items = [f32]}
    stream.yield
  } into {
    stream.causal {
    ^bb0(%x: tensor<?xf32>):
      %y = dsp.delay %x by %k : tensor<?xf32>
      stream.yield %y : tensor<?xf32>
    } {items = [f32]}
    stream.yield
  }
  return
}
