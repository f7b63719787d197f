// A pass that is given IR which it cannot take says so.
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(dsp-lower,dsp-c-interface)' \
// RUN:   -split-input-file -verify-diagnostics

// expected-error @below {{a function must have one block, and take only the language's types}}
func.func @half_precision(%x: f16) {
  return
}

// -----

func.func @foreign_operation(%x: tensor<4xf32>) -> tensor<8xf32> {
  // expected-error @below {{cannot lower 'tensor.concat' with these types}}
  %y = tensor.concat dim(0) %x, %x : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

module attributes {dsp.settings = {level = 0}} {
  // expected-error @below {{an interface needs a function as dsp-lower and lower-affine leave it}}
  func.func @still_affine(%x: tensor<?xf32>) -> tensor<?xf32> {
    %y = dsp.reverse %x : tensor<?xf32>
    return %y : tensor<?xf32>
  }
}
