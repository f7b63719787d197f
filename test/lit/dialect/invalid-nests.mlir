// What the verifiers of dsp.map, dsp.reduce, dsp.scatter and dsp.kernel refuse.
// RUN: %mlir-opt %s -split-input-file -verify-diagnostics

func.func @too_few_sizes(%v: f32, %n: index) {
  // expected-error @below {{needs a size per axis of the result}}
  %y = dsp.map [%n] {
  ^bb0(%i: index):
    dsp.yield %v : f32
  } : tensor<?x?xf32>
  return
}

// -----

func.func @other_size(%v: f32) {
  %c3 = arith.constant 3 : index
  // expected-error @below {{sizes differ from the result's shape}}
  %y = dsp.map [%c3] {
  ^bb0(%i: index):
    dsp.yield %v : f32
  } : tensor<4xf32>
  return
}

// -----

func.func @no_sizes(%v: f32) {
  // expected-error @below {{needs 1 to 16 sizes and at most 8 inputs}}
  %y = dsp.reduce "add" [] {
    dsp.yield %v : f32
  } : f32
  return
}

// -----

func.func @no_element(%x: tensor<4xf32>, %n: index, %v: f32) {
  // expected-error @below {{body must take an index per size and an element per input}}
  %y = dsp.map(%x : tensor<4xf32>) [%n] {
  ^bb0(%i: index):
    dsp.yield %v : f32
  } : tensor<?xf32>
  return
}

// -----

func.func @element_before_index(%x: tensor<4xf32>, %n: index) {
  // expected-error @below {{body must take its indices first}}
  %y = dsp.map(%x : tensor<4xf32>) [%n] {
  ^bb0(%v: f32, %i: index):
    dsp.yield %v : f32
  } : tensor<?xf32>
  return
}

// -----

func.func @other_element(%x: tensor<4xf32>, %n: index) {
  // expected-error @below {{body must take each input's element type}}
  %y = dsp.map(%x : tensor<4xf32>) [%n] {
  ^bb0(%i: index, %v: f64):
    dsp.yield %v : f64
  } : tensor<?xf64>
  return
}

// -----

func.func @other_yield(%v: f32, %n: index) {
  // expected-error @below {{body must yield one element of the result}}
  %y = dsp.map [%n] {
  ^bb0(%i: index):
    dsp.yield %v : f32
  } : tensor<?xf64>
  return
}

// -----

func.func @input_of_higher_rank(%x: tensor<2x2xf32>, %n: index) {
  // expected-error @below {{input has more axes than there are sizes}}
  %y = dsp.map(%x : tensor<2x2xf32>) [%n] {
  ^bb0(%i: index, %v: f32):
    dsp.yield %v : f32
  } : tensor<?xf32>
  return
}

// -----

func.func @input_of_other_length(%x: tensor<4xf32>) {
  %c3 = arith.constant 3 : index
  // expected-error @below {{input does not broadcast to the sizes}}
  %y = dsp.map(%x : tensor<4xf32>) [%c3] {
  ^bb0(%i: index, %v: f32):
    dsp.yield %v : f32
  } : tensor<3xf32>
  return
}

// -----

func.func @effect_in_body(%v: f32, %n: index) {
  // expected-error @below {{body must only compute scalars}}
  %y = dsp.map [%n] {
  ^bb0(%i: index):
    dsp.print %v as "f32" : f32
    dsp.yield %v : f32
  } : tensor<?xf32>
  return
}

// -----

func.func @array_in_body(%v: f32, %n: index) {
  // expected-error @below {{body must only compute scalars}}
  %y = dsp.map [%n] {
  ^bb0(%i: index):
    %m = dsp.offsets %n : tensor<?xf64>
    dsp.yield %v : f32
  } : tensor<?xf32>
  return
}

// -----

func.func @unknown_symmetry(%v: f32, %n: index) {
  // expected-error @below {{symmetry must be "even" or "odd"}}
  %y = dsp.map [%n] {
  ^bb0(%i: index):
    dsp.yield %v : f32
  } {symmetry = "round"} : tensor<?xf32>
  return
}

// -----

func.func @unknown_reduction(%v: f32, %n: index) {
  // expected-error @below {{kind must be "add", "mul", "min", "max", "umin" or "umax"}}
  %y = dsp.reduce "mean" [%n] {
  ^bb0(%i: index):
    dsp.yield %v : f32
  } : f32
  return
}

// -----

func.func @unsigned_float(%v: f32, %n: index) {
  // expected-error @below {{kind does not apply to this element type}}
  %y = dsp.reduce "umax" [%n] {
  ^bb0(%i: index):
    dsp.yield %v : f32
  } : f32
  return
}

// -----

func.func @no_position(%x: tensor<4xf32>, %n: index, %v: f32) {
  // expected-error @below {{body must yield an element of the target and an index per axis}}
  %y = dsp.scatter %x [%n] {
  ^bb0(%i: index):
    dsp.yield %v : f32
  } : tensor<4xf32>
  return
}

// -----

func.func @float_position(%x: tensor<4xf32>, %n: index, %v: f32) {
  // expected-error @below {{positions must be indices}}
  %y = dsp.scatter %x [%n] {
  ^bb0(%i: index):
    dsp.yield %v, %v : f32, f32
  } : tensor<4xf32>
  return
}

// -----

func.func @kernel_without_its_result(%x: tensor<4xf32>) {
  // expected-error @below {{body must take each input and each result}}
  %y = dsp.kernel(%x) : (tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%from: memref<?xf32>):
    dsp.yield
  }
  return
}
