// An operation followed by its inverse is nothing.
// RUN: %mlir-opt %s --canonicalize -verify-diagnostics | FileCheck %s

!real = tensor<?xf32>
!complex = tensor<?xcomplex<f32>>
!cube = tensor<2x2x2xf32>

// CHECK-LABEL: @real_round_trip
// CHECK-NEXT: return %arg0
func.func @real_round_trip(%x: !real, %n: index, %bins: index) -> !real {
  %X = dsp.dft "rfft" %x points %n length %bins norm "backward" : !real -> !complex
  // expected-remark @below {{[inverse-pair] a transform followed by its inverse is nothing: removing both}}
  %y = dsp.dft "irfft" %X points %n length %n norm "backward" : !complex -> !real
  return %y : !real
}

// CHECK-LABEL: @result_stays_complex
// CHECK-NOT: dsp.dft
// CHECK:     complex.create
// CHECK-NOT: dsp.dft
func.func @result_stays_complex(%x: !real, %n: index) -> !complex {
  %X = dsp.dft "fft" %x points %n length %n norm "ortho" {hermitian} : !real -> !complex
  // expected-remark @below {{[inverse-pair]}}
  %y = dsp.dft "ifft" %X points %n length %n norm "ortho" : !complex -> !complex
  return %y : !complex
}

// CHECK-LABEL: @back_to_another_length
// CHECK-COUNT-2: dsp.dft
func.func @back_to_another_length(%x: !real, %n: index, %bins: index, %m: index) -> !real {
  %X = dsp.dft "rfft" %x points %n length %bins norm "backward" : !real -> !complex
  %y = dsp.dft "irfft" %X points %m length %m norm "backward" : !complex -> !real
  return %y : !real
}

// CHECK-LABEL: @irfft_first
// CHECK-COUNT-2: dsp.dft
func.func @irfft_first(%X: !complex, %n: index, %bins: index) -> !complex {
  %x = dsp.dft "irfft" %X points %n length %n norm "backward" : !complex -> !real
  %Y = dsp.dft "rfft" %x points %n length %bins norm "backward" : !real -> !complex
  return %Y : !complex
}

// CHECK-LABEL: @double_reverse
// CHECK-NEXT: return %arg0
func.func @double_reverse(%x: !real) -> !real {
  %r = dsp.reverse %x : !real
  // expected-remark @below {{[inverse-pair] reversing twice is nothing: removing both}}
  %y = dsp.reverse %r : !real
  return %y : !real
}

// CHECK-LABEL: @axes_turned_back
// CHECK-NEXT: return %arg0
func.func @axes_turned_back(%x: !cube) -> !cube {
  %t = dsp.transpose %x [1, 2, 0] : !cube -> !cube
  // expected-remark @below {{[inverse-pair] the second transpose undoes the first: removing both}}
  %y = dsp.transpose %t [2, 0, 1] : !cube -> !cube
  return %y : !cube
}

// CHECK-LABEL: @axes_turned_on
// CHECK-COUNT-2: dsp.transpose
func.func @axes_turned_on(%x: !cube) -> !cube {
  %t = dsp.transpose %x [1, 2, 0] : !cube -> !cube
  %y = dsp.transpose %t [1, 2, 0] : !cube -> !cube
  return %y : !cube
}

// CHECK-LABEL: module @disabled
// CHECK-COUNT-2: dsp.reverse
module @disabled attributes {dsp.settings = {disabled = ["inverse-pair"]}} {
  func.func @double_reverse(%x: !real) -> !real {
    %r = dsp.reverse %x : !real
    %y = dsp.reverse %r : !real
    return %y : !real
  }
}
