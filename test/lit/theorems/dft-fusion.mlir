// Two equal transforms of one input are one.
// RUN: %mlir-opt %s --canonicalize -verify-diagnostics | FileCheck %s

!signal = tensor<?xcomplex<f32>>

// CHECK-LABEL: @apart
// CHECK: %[[X:.*]] = dsp.dft
// CHECK: return %[[X]], %[[X]]
func.func @apart(%x: !signal, %n: index) -> (!signal, !signal) {
  %first = dsp.dft "fft" %x points %n length %n norm "backward" : !signal -> !signal
  dsp.print %x as "cf32" : !signal
  // expected-remark @below {{[dft-fusion] an earlier transform of the same input gives both parts: computing it once}}
  %second = dsp.dft "fft" %x points %n length %n norm "backward" : !signal -> !signal
  return %first, %second : !signal, !signal
}

// CHECK-LABEL: @scaled_differently
// CHECK-COUNT-2: dsp.dft
func.func @scaled_differently(%x: !signal, %n: index) -> (!signal, !signal) {
  %first = dsp.dft "fft" %x points %n length %n norm "backward" : !signal -> !signal
  %second = dsp.dft "fft" %x points %n length %n norm "ortho" : !signal -> !signal
  return %first, %second : !signal, !signal
}

// CHECK-LABEL: module @disabled
// CHECK-COUNT-2: dsp.dft
module @disabled attributes {dsp.settings = {disabled = ["dft-fusion"]}} {
  func.func @twice(%x: !signal, %n: index) -> (!signal, !signal) {
    %first = dsp.dft "fft" %x points %n length %n norm "backward" : !signal -> !signal
    %second = dsp.dft "fft" %x points %n length %n norm "backward" : !signal -> !signal
    return %first, %second : !signal, !signal
  }
}
