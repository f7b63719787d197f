// The FIR kernel is sized from the target that the module describes.
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(dsp-lower)' \
// RUN:   -split-input-file -verify-diagnostics | FileCheck %s

// CHECK-LABEL: @eight_floats
// CHECK-COUNT-10: vector.fma {{.*}} : vector<8xf32>
module attributes {dsp.settings = {vector_bytes = 32, vector_registers = 16, fma}} {
  func.func @eight_floats(%x: tensor<?xf32>, %h: tensor<31xf32>) {
    %c0 = arith.constant 0 : index
    %n = tensor.dim %x, %c0 : tensor<?xf32>
    // expected-remark @below {{[vectorize] this filter computes 80 outputs at a time in registers}}
    %y = dsp.conv %x, %h offset %c0 length %n
        : tensor<?xf32>, tensor<31xf32> -> tensor<?xf32>
    dsp.print %y as "f32" : tensor<?xf32>
    return
  }
}

// -----

// CHECK-LABEL: @eight_doubles_and_more_registers
// CHECK-COUNT-16: vector.fma {{.*}} : vector<8xf64>
module attributes {dsp.settings = {vector_bytes = 64, vector_registers = 32, fma}} {
  func.func @eight_doubles_and_more_registers(%x: tensor<?xf64>, %h: tensor<31xf64>) {
    %c0 = arith.constant 0 : index
    %n = tensor.dim %x, %c0 : tensor<?xf64>
    // expected-remark @below {{[vectorize] this filter computes 128 outputs at a time in registers}}
    %y = dsp.conv %x, %h offset %c0 length %n
        : tensor<?xf64>, tensor<31xf64> -> tensor<?xf64>
    dsp.print %y as "f64" : tensor<?xf64>
    return
  }
}

// -----

// CHECK-LABEL: @complex_stays_interleaved
// CHECK: vector.fma {{.*}} : vector<8xf32>
// CHECK: vector.shuffle
module attributes {dsp.settings = {vector_bytes = 32, vector_registers = 16, fma,
                                   disabled = ["fast-convolution"]}} {
  func.func @complex_stays_interleaved(%x: tensor<?xcomplex<f32>>, %h: tensor<31xcomplex<f32>>) {
    %c0 = arith.constant 0 : index
    %n = tensor.dim %x, %c0 : tensor<?xcomplex<f32>>
    // expected-remark @below {{[vectorize] this filter computes 20 outputs at a time in registers}}
    %y = dsp.conv %x, %h offset %c0 length %n
        : tensor<?xcomplex<f32>>, tensor<31xcomplex<f32>> -> tensor<?xcomplex<f32>>
    dsp.print %y as "cf32" : tensor<?xcomplex<f32>>
    return
  }
}

// -----

// CHECK-LABEL: @folded_without_fma
// CHECK:      %[[PAIR:.*]] = arith.subf {{.*}} : vector<4xf32>
// CHECK-NEXT: vector.fma %{{.*}}, %[[PAIR]],
module attributes {dsp.settings = {vector_bytes = 16, vector_registers = 16,
                                   disabled = ["fast-convolution", "fast-fir"]}} {
  func.func @folded_without_fma(%x: tensor<?xf32>, %h: tensor<31xf32>) {
    %c0 = arith.constant 0 : index
    %n = tensor.dim %x, %c0 : tensor<?xf32>
    // expected-remark @below {{[vectorize] this filter computes 40 outputs at a time in registers, with folded taps}}
    %y = dsp.conv %x, %h offset %c0 length %n {symmetry = "odd"}
        : tensor<?xf32>, tensor<31xf32> -> tensor<?xf32>
    dsp.print %y as "f32" : tensor<?xf32>
    return
  }
}

// -----

// CHECK-LABEL: @not_folded_with_fma
// CHECK-NOT: arith.subf {{.*}} : vector<
module attributes {dsp.settings = {vector_bytes = 16, vector_registers = 16, fma}} {
  func.func @not_folded_with_fma(%x: tensor<?xf32>, %h: tensor<31xf32>) {
    %c0 = arith.constant 0 : index
    %n = tensor.dim %x, %c0 : tensor<?xf32>
    // expected-remark @below {{[vectorize] this filter computes 40 outputs at a time in registers}}
    %y = dsp.conv %x, %h offset %c0 length %n {symmetry = "odd"}
        : tensor<?xf32>, tensor<31xf32> -> tensor<?xf32>
    dsp.print %y as "f32" : tensor<?xf32>
    return
  }
}

// -----

// CHECK-LABEL: @in_the_written_order
// CHECK-NOT: vector.fma
module attributes {dsp.settings = {strict_fp}} {
  func.func @in_the_written_order(%x: tensor<?xf32>, %h: tensor<31xf32>) {
    %c0 = arith.constant 0 : index
    %n = tensor.dim %x, %c0 : tensor<?xf32>
    %y = dsp.conv %x, %h offset %c0 length %n
        : tensor<?xf32>, tensor<31xf32> -> tensor<?xf32>
    dsp.print %y as "f32" : tensor<?xf32>
    return
  }
}
