// RUN: %mlir-opt %s --pass-pipeline='builtin.module(stream-coalesce)' -verify-diagnostics \
// RUN:   | FileCheck %s

#items = [{dsp.type = f32}]

// A round without state becomes a map over what is waiting.
// CHECK-LABEL: @elementwise
// CHECK: stream.wanted
// CHECK: stream.available {{.*}} {waits}
// CHECK: stream.takes {{.*}} {ready} : tensor<?xf32>
// CHECK: dsp.map
// CHECK: math.tanh
// CHECK: stream.emits
func.func @elementwise() attributes {stream.input = #items, stream.output = #items} {
  // expected-remark @below {{[coalesce] a round takes 1 and emits 1; up to 2048 run as one block}}
  stream.repeat {
    %x = stream.take : f32
    %y = math.tanh %x : f32
    stream.emit %y : f32
    stream.yield
  }
  return
}

// A round that emits before it takes must not wait, and runs as written when nothing is there.
// CHECK-LABEL: @delayed
// CHECK:      stream.available %{{[0-9]+$}}
// CHECK:      scf.if
// CHECK:      stream.emits
// CHECK:      } else {
// CHECK:      stream.emit %
// CHECK-NEXT: stream.take
func.func @delayed(%first: f32) attributes {stream.input = #items, stream.output = #items} {
  // expected-remark @below {{[coalesce] a round takes 1 and emits 1}}
  stream.repeat(%first : f32) {
  ^bb0(%held: f32):
    stream.emit %held : f32
    %x = stream.take : f32
    stream.yield %x : f32
  }
  return
}

// A computer asks for no more than its loop has left.
// CHECK-LABEL: @counted
// CHECK: scf.while
// CHECK: %[[LEFT:.*]] = arith.subi %arg0,
// CHECK: %[[NEEDED:.*]] = arith.minsi %[[LEFT]],
// CHECK: stream.available %[[NEEDED]] {waits}
func.func @counted(%n: index) attributes {stream.input = #items, stream.output = #items} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{[coalesce] a round takes 1 and emits 0}}
  scf.for %i = %c0 to %n step %c1 {
    %x = stream.take : f32
  }
  return
}

// CHECK-LABEL: @printing
// CHECK-NOT: stream.available
func.func @printing() attributes {stream.input = #items, stream.output = #items} {
  stream.repeat {
    %x = stream.take : f32
    // expected-remark @below {{[coalesce missed] this stage prints or calls C}}
    dsp.print %x as "f32" : f32
    stream.yield
  }
  return
}
