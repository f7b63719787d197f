// Every operation prints as it was written, also by way of the generic form.
// RUN: %mlir-opt %s | FileCheck %s
// RUN: %mlir-opt %s --mlir-print-op-generic | %mlir-opt | FileCheck %s

// CHECK-LABEL: @map
func.func @map(%x: tensor<?xf32>, %n: index) {
  // CHECK-NEXT: dsp.map(%arg0 : tensor<?xf32>) [%arg1] {
  // CHECK-NEXT: ^bb0(%{{.*}}: index, %[[SAMPLE:.*]]: f32):
  // CHECK-NEXT:   dsp.yield %[[SAMPLE]] : f32
  // CHECK-NEXT: } {symmetry = "even"} : tensor<?xf32>
  %y = dsp.map(%x : tensor<?xf32>) [%n] {
  ^bb0(%i: index, %sample: f32):
    dsp.yield %sample : f32
  } {symmetry = "even"} : tensor<?xf32>
  return
}

// CHECK-LABEL: @map_without_inputs
func.func @map_without_inputs(%value: i8, %rows: index, %columns: index) {
  // CHECK-NEXT: dsp.map [%arg1, %arg2] {
  // CHECK:      } : tensor<?x?xi8>
  %y = dsp.map [%rows, %columns] {
  ^bb0(%i: index, %j: index):
    dsp.yield %value : i8
  } : tensor<?x?xi8>
  return
}

// CHECK-LABEL: @reduce
func.func @reduce(%x: tensor<?xf32>, %n: index) {
  // CHECK-NEXT: dsp.reduce "max"{{ ?}}(%arg0 : tensor<?xf32>) [%arg1] {
  // CHECK:      } : f32
  %peak = dsp.reduce "max" (%x : tensor<?xf32>) [%n] {
  ^bb0(%i: index, %sample: f32):
    dsp.yield %sample : f32
  } : f32
  return
}

// CHECK-LABEL: @scatter
func.func @scatter(%x: tensor<?xf32>, %count: index, %value: f32) {
  // CHECK-NEXT: dsp.scatter %arg0 [%arg1] {
  // CHECK-NEXT: ^bb0(%[[I:.*]]: index):
  // CHECK-NEXT:   dsp.yield %arg2, %[[I]] : f32, index
  // CHECK-NEXT: } : tensor<?xf32>
  %y = dsp.scatter %x [%count] {
  ^bb0(%i: index):
    dsp.yield %value, %i : f32, index
  } : tensor<?xf32>
  return
}

// CHECK-LABEL: @rearrangements
func.func @rearrangements(%x: tensor<?x2xf32>, %k: index, %n: index) {
  // CHECK-NEXT: dsp.offsets %arg2 : tensor<?xf64>
  %0 = dsp.offsets %n : tensor<?xf64>
  // CHECK-NEXT: dsp.reverse %arg0 : tensor<?x2xf32>
  %1 = dsp.reverse %x : tensor<?x2xf32>
  // CHECK-NEXT: dsp.delay %arg0 by %arg1 : tensor<?x2xf32>
  %2 = dsp.delay %x by %k : tensor<?x2xf32>
  // CHECK-NEXT: dsp.upsample %arg0 by %arg1 length %arg2 : tensor<?x2xf32> -> tensor<?x2xf32>
  %3 = dsp.upsample %x by %k length %n : tensor<?x2xf32> -> tensor<?x2xf32>
  // CHECK-NEXT: dsp.downsample %arg0 by %arg1 length %arg2 : tensor<?x2xf32> -> tensor<?x2xf32>
  %4 = dsp.downsample %x by %k length %n : tensor<?x2xf32> -> tensor<?x2xf32>
  // CHECK-NEXT: dsp.transpose %arg0 [1, 0] : tensor<?x2xf32> -> tensor<2x?xf32>
  %5 = dsp.transpose %x [1, 0] : tensor<?x2xf32> -> tensor<2x?xf32>
  // CHECK-NEXT: dsp.cast %arg0 : tensor<?x2xf32> -> tensor<4x?xf32>
  %6 = dsp.cast %x : tensor<?x2xf32> -> tensor<4x?xf32>
  return
}

// CHECK-LABEL: @conv
func.func @conv(%x: tensor<?xf32>, %h: tensor<3xf32>, %k: index, %n: index, %past: tensor<2xf32>) {
  // CHECK-NEXT: dsp.conv %arg0, %arg1 offset %arg2 length %arg3 {autocorrelation}
  // CHECK-SAME: : tensor<?xf32>, tensor<3xf32> -> tensor<?xf32>
  %0 = dsp.conv %x, %h offset %k length %n {autocorrelation}
      : tensor<?xf32>, tensor<3xf32> -> tensor<?xf32>
  // CHECK-NEXT: length %arg3 history(%arg4 : tensor<2xf32>) {symmetry = "odd"} :
  %1 = dsp.conv %x, %h offset %k length %n history(%past : tensor<2xf32>) {symmetry = "odd"}
      : tensor<?xf32>, tensor<3xf32> -> tensor<?xf32>
  return
}

// CHECK-LABEL: @lms
func.func @lms(%x: tensor<?xf32>, %d: tensor<?xf32>, %w: tensor<4xf32>, %mu: f32, %gain: f32,
               %past: tensor<3xf32>) {
  // CHECK-NEXT: dsp.lms %arg0, %arg1, %arg2 step %arg3 gain %arg4
  // CHECK-SAME: : tensor<?xf32>, tensor<?xf32>, tensor<4xf32>, f32, f32
  %0:2 = dsp.lms %x, %d, %w step %mu gain %gain
      : tensor<?xf32>, tensor<?xf32>, tensor<4xf32>, f32, f32
  // CHECK-NEXT: gain %arg4 history(%arg5 : tensor<3xf32>) :
  %1:2 = dsp.lms %x, %d, %w step %mu gain %gain history(%past : tensor<3xf32>)
      : tensor<?xf32>, tensor<?xf32>, tensor<4xf32>, f32, f32
  return
}

// CHECK-LABEL: @dft
func.func @dft(%x: tensor<8xf32>, %n: index) {
  // CHECK-NEXT: dsp.dft "fft" %arg0 points %arg1 length %arg1 norm "ortho" {hermitian}
  // CHECK-SAME: : tensor<8xf32> -> tensor<8xcomplex<f32>>
  %X = dsp.dft "fft" %x points %n length %n norm "ortho" {hermitian}
      : tensor<8xf32> -> tensor<8xcomplex<f32>>
  return
}

// CHECK-LABEL: @effects
func.func @effects(%holds: i1, %n: index, %x: tensor<?xi8>, %buffer: memref<?xf32>) {
  // CHECK-NEXT: dsp.check %arg0, "it failed"{{$}}
  dsp.check %holds, "it failed"
  // CHECK-NEXT: dsp.check %arg0, "{} is wrong"{{ ?}}(%arg1 : index)
  dsp.check %holds, "{} is wrong" (%n : index)
  // CHECK-NEXT: dsp.print %arg2 as "u8" : tensor<?xi8>
  dsp.print %x as "u8" : tensor<?xi8>
  // CHECK-NEXT: dsp.extern "fill"(%arg2, %arg1) {written = array<i64: 0>}
  %y, %r = dsp.extern "fill"(%x, %n) {written = array<i64: 0>}
      : (tensor<?xi8>, index) -> (tensor<?xi8>, f32)
  // CHECK-NEXT: dsp.call "work"(%arg1, %arg3) : (index, memref<?xf32>) -> i32
  %status = dsp.call "work"(%n, %buffer) : (index, memref<?xf32>) -> i32
  return
}
