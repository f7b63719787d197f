// RUN: %mlir-opt %s --pass-pipeline='builtin.module(stream-bound)' | FileCheck %s

#bytes = [{dsp.type = i8}]

// Three items give two, which come together.
// CHECK-LABEL: @constant
// CHECK-SAME: bound_burst = 2 {{.*}}bound_extra = 1 {{.*}}bound_inputs = 3 {{.*}}bound_outputs = 2
// CHECK-SAME: latency = 2 {{.*}}rate_inputs = 3 {{.*}}rate_outputs = 2
func.func @constant() attributes {stream.input = #bytes, stream.output = #bytes} {
  %c3 = arith.constant 3 : index
  stream.repeat {
    %x = stream.takes %c3 : tensor<3xi8>
    %zero = arith.constant 0 : i8
    stream.emit %zero : i8
    stream.emit %zero : i8
    stream.yield
  }
  return
}

// The count is at most 15.
// CHECK-LABEL: @counted
// CHECK-SAME: bound_extra = 0 {{.*}}bound_inputs = 1 {{.*}}bound_outputs = 15
// CHECK-NOT: rate
func.func @counted() attributes {stream.input = #bytes, stream.output = #bytes} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %mask = arith.constant 15 : i8
  stream.repeat {
    %x = stream.take : i8
    %low = arith.andi %x, %mask : i8
    %n = arith.index_cast %low : i8 to index
    scf.for %i = %c0 to %n step %c1 {
      stream.emit %x : i8
    }
    stream.yield
  }
  return
}

// CHECK-LABEL: @source
// CHECK-NOT: bound
func.func @source() attributes {stream.input = #bytes, stream.output = #bytes} {
  %zero = arith.constant 0 : i8
  stream.repeat {
    stream.emit %zero : i8
    stream.yield
  }
  return
}
