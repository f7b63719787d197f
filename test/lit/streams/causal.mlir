// RUN: %mlir-opt %s --pass-pipeline='builtin.module(stream-causal)' -verify-diagnostics \
// RUN:   -split-input-file | FileCheck %s

#items = [{dsp.type = f32}]

// A recursion needs no window: its state goes round, and the input is read where it lies.
// CHECK-LABEL: @recursion
// CHECK-SAME: stream.latency = 0
// CHECK: stream.repeat
// CHECK-NEXT: ^bb0(%{{.*}}: index, %[[STATE:.*]]: tensor<1x1xf64>):
// CHECK: stream.available %{{.*}} {waits}
// CHECK: %[[X:.*]] = stream.takes %{{.*}} {ready}
// CHECK: %[[Y:.*]], %[[NEXT:.*]] = dsp.iir %[[X]], %arg0, %arg1 state %[[STATE]]
// CHECK: stream.emits %[[Y]]
// CHECK: stream.yield %{{.*}}, %[[NEXT]]
// CHECK: finally {
// CHECK-NEXT: stream.yield
func.func @recursion(%b: tensor<1x2xf64>, %a: tensor<1x2xf64>)
    attributes {stream.input = #items, stream.output = #items} {
  // expected-remark @below {{[causal] this runs a block at a time: 1 out for every 1 in, with a latency of 0}}
  stream.causal {
  ^bb0(%x: tensor<?xf32>):
    %rest = arith.constant dense<0.0> : tensor<1x1xf64>
    %y, %state = dsp.iir %x, %b, %a state %rest
        : tensor<?xf32>, tensor<1x2xf64>, tensor<1x2xf64>, tensor<1x1xf64>
    stream.yield %y : tensor<?xf32>
  }
  return
}

// -----

#items = [{dsp.type = f32}]

// A filter that looks ahead keeps its history, and finishes in the `finally`.
// CHECK-LABEL: @ahead
// CHECK-SAME: stream.bound_extra = 2
// CHECK-SAME: stream.latency = 2
// CHECK: stream.keep
// CHECK: dsp.conv {{.*}} history
// CHECK: finally {
// CHECK: stream.recall
// CHECK: dsp.conv {{.*}} history
// CHECK: stream.emits
func.func @ahead(%h: tensor<5xf32>) attributes {stream.input = #items, stream.output = #items} {
  // expected-remark @below {{with a latency of 2}}
  stream.causal {
  ^bb0(%x: tensor<?xf32>):
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %n = tensor.dim %x, %c0 : tensor<?xf32>
    %y = dsp.conv %x, %h offset %c2 length %n : tensor<?xf32>, tensor<5xf32> -> tensor<?xf32>
    stream.yield %y : tensor<?xf32>
  }
  return
}

// -----

#items = [{dsp.type = f32}]

func.func @backwards() attributes {stream.input = #items, stream.output = #items} {
  stream.causal {
  ^bb0(%x: tensor<?xf32>):
    // expected-error @below {{this cannot stream: it counts from the end of a signal}}
    %y = dsp.reverse %x : tensor<?xf32>
    stream.yield %y : tensor<?xf32>
  }
  return
}
