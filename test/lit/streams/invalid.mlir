// RUN: %mlir-opt %s --pass-pipeline='builtin.module(dsp-lower)' -split-input-file \
// RUN:   -verify-diagnostics

func.func @open_shape() {
  // expected-error @below {{'stream.take' op needs items of a fixed shape}}
  %x = stream.take : tensor<?xf32>
  return
}

// -----

func.func @state(%x: f32) {
  // expected-error @below {{'stream.repeat' op must receive and yield the types of its state}}
  stream.repeat(%x : f32) {
  ^bb0(%held: f32):
    stream.yield
  }
  return
}

// -----

func.func @endless_with_result(%x: f32) {
  // expected-error @below {{'stream.pipe' op has results, but never ends}}
  %y = stream.pipe { stream.yield } into { stream.yield } : f32
  return
}

// -----

func.func @no_time() {
  // expected-error @below {{'stream.causal' op needs signals with one axis of unknown length}}
  stream.causal {
  ^bb0(%x: tensor<4xf32>):
    stream.yield %x : tensor<4xf32>
  }
  return
}

// -----

// expected-error @below {{a function that streams needs 'stream.input' and 'stream.output'}}
func.func @undeclared() {
  %x = stream.take : f32
  return
}

// -----

func.func @disagreeing(%x: f32) attributes {stream.input = [], stream.output = []} {
  stream.pipe {
    stream.emit %x : f32
    stream.yield
  } into {
    // expected-error @below {{the items of 'stream.take' are not those of its channel}}
    %y = stream.take : i32
    stream.yield
  } {computer = "consumer"}
  return
}
