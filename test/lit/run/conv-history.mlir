// With the first half as its history, the second half of a signal filters as in a whole run.
// DEFINE: %{inputs} = arg0=[1,2,3,4,5,6] arg1=[1,10,100]
// RUN: dsp-opt run %s %{inputs} -O0 | FileCheck %s --match-full-lines
// RUN: dsp-opt run %s %{inputs} -O2 | FileCheck %s --match-full-lines
// CHECK:      1 12 123 234 345 456
// CHECK-NEXT: 1 12 123
// CHECK-NEXT: 234 345 456

// Inputs that are fixed leave it all to the evaluator.
// RUN: dsp-opt %s %{inputs} > %t.mlir
// RUN: not grep dsp.conv %t.mlir
// RUN: dsp-opt run %t.mlir | FileCheck %s --match-full-lines

!whole = tensor<6xf32>
!half = tensor<3xf32>

func.func private @half(%x: !whole, %start: index) -> !half {
  %c3 = arith.constant 3 : index
  %half = dsp.map [%c3] {
  ^bb0(%i: index):
    %at = arith.addi %start, %i : index
    %sample = tensor.extract %x[%at] : !whole
    dsp.yield %sample : f32
  } : !half
  return %half : !half
}

func.func @main(%x: !whole, %h: tensor<3xf32>) -> (!whole, !half, !half) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c6 = arith.constant 6 : index
  %x1 = call @half(%x, %c0) : (!whole, index) -> !half
  %x2 = call @half(%x, %c3) : (!whole, index) -> !half
  %y = dsp.conv %x, %h offset %c0 length %c6 : !whole, tensor<3xf32> -> !whole
  %y1 = dsp.conv %x1, %h offset %c0 length %c3 : !half, tensor<3xf32> -> !half
  %y2 = dsp.conv %x2, %h offset %c0 length %c3 history(%x1 : !half) : !half, tensor<3xf32> -> !half
  return %y, %y1, %y2 : !whole, !half, !half
}
