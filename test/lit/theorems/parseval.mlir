// The energy of a full spectrum is summed from the signal, without a transform.
// RUN: %mlir-opt %s --canonicalize -verify-diagnostics | FileCheck %s

!real = tensor<?xf32>
!complex = tensor<?xcomplex<f32>>

// CHECK-LABEL: @unscaled_gains_a_factor_of_n
// CHECK-NOT: dsp.dft
// CHECK:     %[[SUM:.*]] = dsp.reduce "add"{{ ?}}(%arg0 :
// CHECK:     %[[N:.*]] = arith.sitofp
// CHECK:     %[[ENERGY:.*]] = arith.mulf %[[SUM]], %[[N]]
// CHECK:     return %[[ENERGY]]
func.func @unscaled_gains_a_factor_of_n(%x: !complex, %n: index) -> f32 {
  %X = dsp.dft "fft" %x points %n length %n norm "backward" : !complex -> !complex
  // expected-remark @below {{[parseval] the energy of a spectrum is that of its signal: summing without a transform}}
  %energy = dsp.reduce "add" (%X : !complex) [%n] {
  ^bb0(%k: index, %bin: complex<f32>):
    %magnitude = complex.abs %bin : complex<f32>
    %power = arith.mulf %magnitude, %magnitude : f32
    dsp.yield %power : f32
  } : f32
  return %energy : f32
}

// CHECK-LABEL: @orthonormal_keeps_the_energy
// CHECK-NOT: dsp.dft
// CHECK:     %[[SUM:.*]] = dsp.reduce "add"{{ ?}}(%arg0 :
// CHECK:     return %[[SUM]]
func.func @orthonormal_keeps_the_energy(%x: !complex, %n: index) -> f32 {
  %X = dsp.dft "fft" %x points %n length %n norm "ortho" : !complex -> !complex
  // expected-remark @below {{[parseval]}}
  %energy = dsp.reduce "add" (%X : !complex) [%n] {
  ^bb0(%k: index, %bin: complex<f32>):
    %magnitude = complex.abs %bin : complex<f32>
    %power = arith.mulf %magnitude, %magnitude : f32
    dsp.yield %power : f32
  } : f32
  return %energy : f32
}

// CHECK-LABEL: @half_of_the_bins
// CHECK: dsp.dft "rfft"
func.func @half_of_the_bins(%x: !real, %n: index, %bins: index) -> f32 {
  %X = dsp.dft "rfft" %x points %n length %bins norm "backward" : !real -> !complex
  %energy = dsp.reduce "add" (%X : !complex) [%bins] {
  ^bb0(%k: index, %bin: complex<f32>):
    %magnitude = complex.abs %bin : complex<f32>
    %power = arith.mulf %magnitude, %magnitude : f32
    dsp.yield %power : f32
  } : f32
  return %energy : f32
}

// CHECK-LABEL: module @disabled
// CHECK: dsp.dft "fft"
module @disabled attributes {dsp.settings = {disabled = ["parseval"]}} {
  func.func @energy(%x: !complex, %n: index) -> f32 {
    %X = dsp.dft "fft" %x points %n length %n norm "backward" : !complex -> !complex
    %energy = dsp.reduce "add" (%X : !complex) [%n] {
    ^bb0(%k: index, %bin: complex<f32>):
      %magnitude = complex.abs %bin : complex<f32>
      %power = arith.mulf %magnitude, %magnitude : f32
      dsp.yield %power : f32
    } : f32
    return %energy : f32
  }
}
