// Downsampling that drops only the zeros of an upsampling cancels against it.
// RUN: %mlir-opt %s --canonicalize -verify-diagnostics | FileCheck %s

!signal = tensor<?xf32>

// CHECK-LABEL: @same_factor
// CHECK-NEXT: return %arg0
func.func @same_factor(%x: !signal, %k: index, %long: index, %short: index) -> !signal {
  %up = dsp.upsample %x by %k length %long : !signal -> !signal
  // expected-remark @below {{[resample-pair] downsampling drops just the zeros that upsampling put in: removing both}}
  %y = dsp.downsample %up by %k length %short : !signal -> !signal
  return %y : !signal
}

// CHECK-LABEL: @two_divides_six
// CHECK:      %[[Y:.*]] = dsp.upsample %arg0 by %c3
// CHECK-NEXT: return %[[Y]]
func.func @two_divides_six(%x: !signal, %long: index, %short: index) -> !signal {
  %c6 = arith.constant 6 : index
  %c2 = arith.constant 2 : index
  %up = dsp.upsample %x by %c6 length %long : !signal -> !signal
  // expected-remark @below {{[resample-pair] downsampling drops only zeros: upsampling by the quotient instead}}
  %y = dsp.downsample %up by %c2 length %short : !signal -> !signal
  return %y : !signal
}

// CHECK-LABEL: @four_does_not
// CHECK: dsp.downsample
func.func @four_does_not(%x: !signal, %long: index, %short: index) -> !signal {
  %c6 = arith.constant 6 : index
  %c4 = arith.constant 4 : index
  %up = dsp.upsample %x by %c6 length %long : !signal -> !signal
  %y = dsp.downsample %up by %c4 length %short : !signal -> !signal
  return %y : !signal
}

// CHECK-LABEL: @other_order_loses_samples
// CHECK: dsp.downsample
// CHECK: dsp.upsample
func.func @other_order_loses_samples(%x: !signal, %k: index, %short: index, %n: index) -> !signal {
  %down = dsp.downsample %x by %k length %short : !signal -> !signal
  %y = dsp.upsample %down by %k length %n : !signal -> !signal
  return %y : !signal
}

// CHECK-LABEL: module @disabled
// CHECK: dsp.downsample
module @disabled attributes {dsp.settings = {disabled = ["resample-pair"]}} {
  func.func @same_factor(%x: !signal, %k: index, %long: index, %short: index) -> !signal {
    %up = dsp.upsample %x by %k length %long : !signal -> !signal
    %y = dsp.downsample %up by %k length %short : !signal -> !signal
    return %y : !signal
  }
}
