// A thread boundary cuts a stream into two functions, wherever it lies among the pipes.
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(stream-threads)' -verify-diagnostics \
// RUN:   | FileCheck %s

// Both sections have the parameter. Only the second needs what is computed from it.
// CHECK-LABEL: func.func @cut(%{{.*}}: f32)
// CHECK-SAME:    stream.input = [{dsp.type = i8}], stream.output = [{dsp.type = f32}]
// CHECK-NEXT:    stream.repeat
// CHECK:           arith.sitofp
// CHECK-NOT:     stream.pipe
// CHECK:       func.func @cut.1(%{{.*}}: f32)
// CHECK-SAME:    stream.input = [{dsp.type = f32}], stream.output = [{dsp.type = f64}]
// CHECK-NEXT:    arith.negf
// CHECK-NEXT:    stream.pipe {
// CHECK-NEXT:      stream.take : f32
// CHECK:         } into {
// CHECK:         } {computer = "producer"}
func.func @cut(%gain: f32)
    attributes {stream.input = [{dsp.type = i8}], stream.output = [{dsp.type = f64}]} {
  %negated = arith.negf %gain : f32
  %result = stream.pipe {
    // expected-remark @below {{[threads] the two sides run on threads}}
    %last = stream.pipe {
      stream.repeat {
        %x = stream.take : i8
        %y = arith.sitofp %x : i8 to f32
        stream.emit %y : f32
        stream.yield
      }
      stream.yield
    } into {
      %x = stream.take : f32
      %y = arith.mulf %x, %negated : f32
      stream.emit %y : f32
      stream.yield %y : f32
    } {computer = "consumer", threaded} : f32
    stream.yield %last : f32
  } into {
    stream.repeat {
      %x = stream.take : f32
      %y = arith.extf %x : f32 to f64
      stream.emit %y : f64
      stream.yield
    }
    stream.yield
  } {computer = "producer"} : f32
  return
}

// CHECK-LABEL: func.func @followed
// CHECK:         } {computer = "consumer"}
// CHECK-NOT:   func.func
func.func @followed()
    attributes {stream.input = [{dsp.type = i8}], stream.output = [{dsp.type = i8}]} {
  // expected-remark @below {{[threads missed] this runs as '>>>': something follows it}}
  %first = stream.pipe {
    stream.repeat {
      %x = stream.take : i8
      stream.emit %x : i8
      stream.yield
    }
    stream.yield
  } into {
    %x = stream.take : i8
    stream.yield %x : i8
  } {computer = "consumer", threaded} : i8
  stream.emit %first : i8
  return
}
