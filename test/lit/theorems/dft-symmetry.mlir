// The transform of a real signal is marked, so that only half of its bins are computed.
// RUN: %mlir-opt %s --canonicalize -verify-diagnostics | FileCheck %s

!real = tensor<?xf32>
!complex = tensor<?xcomplex<f32>>

// CHECK-LABEL: @real_input
// CHECK: dsp.dft {{.*}} {hermitian}
func.func @real_input(%x: !real, %n: index) -> !complex {
  // expected-remark @below {{[dft-symmetry] the input is real, so X[N - k] = conj(X[k]): computing half of the bins}}
  %X = dsp.dft "fft" %x points %n length %n norm "backward" : !real -> !complex
  return %X : !complex
}

// CHECK-LABEL: @complex_input
// CHECK-NOT: hermitian
func.func @complex_input(%x: !complex, %n: index) -> !complex {
  %X = dsp.dft "fft" %x points %n length %n norm "backward" : !complex -> !complex
  return %X : !complex
}

// CHECK-LABEL: module @disabled
// CHECK-NOT: hermitian
module @disabled attributes {dsp.settings = {disabled = ["dft-symmetry"]}} {
  func.func @real_input(%x: !real, %n: index) -> !complex {
    %X = dsp.dft "fft" %x points %n length %n norm "backward" : !real -> !complex
    return %X : !complex
  }
}
