// Rearrangements and recorded symmetries become nests that read by index.
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(dsp-expand)' \
// RUN:   -verify-diagnostics | FileCheck %s

!signal = tensor<?xf32>

// CHECK-LABEL: @downsample
// CHECK:      dsp.map [%arg2] {
// CHECK-NEXT: ^bb0(%[[I:.*]]: index):
// CHECK-NEXT:   %[[AT:.*]] = arith.muli %[[I]], %arg1
// CHECK-NEXT:   tensor.extract %arg0[%[[AT]]]
func.func @downsample(%x: !signal, %k: index, %n: index) -> !signal {
  %y = dsp.downsample %x by %k length %n : !signal -> !signal
  return %y : !signal
}

// CHECK-LABEL: @upsample_scatters_into_zeros
// CHECK: %[[ZEROS:.*]] = dsp.map [%arg2]
// CHECK: dsp.scatter %[[ZEROS]]
func.func @upsample_scatters_into_zeros(%x: !signal, %k: index, %n: index) -> !signal {
  %y = dsp.upsample %x by %k length %n : !signal -> !signal
  return %y : !signal
}

// CHECK-LABEL: @odd_map_is_half_and_a_negated_image
// CHECK:      dsp.scatter %{{.*}} [%c4] {
// CHECK-NEXT: ^bb0(%[[I:.*]]: index):
// CHECK:        %[[VALUE:.*]] = math.sin
// CHECK:        %[[IMAGE:.*]] = arith.negf %[[VALUE]]
// CHECK:        %[[MIRRORED:.*]] = arith.subi %c6, %[[I]]
// CHECK:        dsp.yield %[[IMAGE]], %[[MIRRORED]], %[[VALUE]], %[[I]]
func.func @odd_map_is_half_and_a_negated_image(%m: tensor<7xf64>) -> tensor<7xf64> {
  %c7 = arith.constant 7 : index
  %w = dsp.map(%m : tensor<7xf64>) [%c7] {
  ^bb0(%i: index, %t: f64):
    %s = math.sin %t : f64
    dsp.yield %s : f64
  } {symmetry = "odd"} : tensor<7xf64>
  return %w : tensor<7xf64>
}

// CHECK-LABEL: @hermitian_transform_is_half_and_a_conjugate_image
// CHECK: dsp.dft "rfft" %arg0 {{.*}} -> tensor<5xcomplex<f32>>
// CHECK: complex.conj
func.func @hermitian_transform_is_half_and_a_conjugate_image(%x: tensor<8xf32>)
    -> tensor<8xcomplex<f32>> {
  %c8 = arith.constant 8 : index
  %X = dsp.dft "fft" %x points %c8 length %c8 norm "backward" {hermitian}
      : tensor<8xf32> -> tensor<8xcomplex<f32>>
  return %X : tensor<8xcomplex<f32>>
}
