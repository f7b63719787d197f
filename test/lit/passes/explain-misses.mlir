// A theorem that nearly applied says what stood in its way.
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(dsp-explain-misses)' -verify-diagnostics

!real = tensor<?xf64>
!complex = tensor<?xcomplex<f64>>

func.func @inverse_pair(%x: !real, %z: !complex, %n: index, %bins: index, %m: index) {
  %X = dsp.dft "rfft" %x points %n length %bins norm "backward" : !real -> !complex
  // expected-remark @below {{[inverse-pair missed] irfft may give another length; pass n = len(x)}}
  %y = dsp.dft "irfft" %X points %m length %m norm "backward" : !complex -> !real
  // expected-remark @below {{[inverse-pair missed] irfft drops the imaginary parts of the edge bins}}
  %Y = dsp.dft "rfft" %y points %m length %bins norm "backward" : !real -> !complex
  %Z = dsp.dft "fft" %z points %n length %n norm "backward" : !complex -> !complex
  // expected-remark @below {{[inverse-pair missed] the two transforms are scaled differently}}
  %w = dsp.dft "ifft" %Z points %n length %n norm "ortho" : !complex -> !complex
  return
}

func.func @resample_pair(%x: !real, %k: index, %long: index, %short: index) {
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  %up = dsp.upsample %x by %c6 length %long : !real -> !real
  // expected-remark @below {{[resample-pair missed] the downsampling factor does not divide the upsampling factor}}
  %0 = dsp.downsample %up by %c4 length %short : !real -> !real
  // expected-remark @below {{[resample-pair missed] the factors are known only at run time}}
  %1 = dsp.downsample %up by %k length %short : !real -> !real
  return
}

func.func @autocorrelation(%x: !real, %other: !real, %k: index, %n: index) {
  %r = dsp.reverse %x : !real
  // expected-remark @below {{[autocorrelation missed] the reversed signal is not the one that it is convolved with}}
  %0 = dsp.conv %other, %r offset %k length %n : !real, !real -> !real
  // expected-remark @below {{[autocorrelation missed] only the full convolution is symmetric}}
  %1 = dsp.conv %x, %r offset %k length %n : !real, !real -> !real
  return
}

func.func @symmetric_fir(%x: !real, %k: index, %n: index) {
  %h = arith.constant dense<[1.0, 2.0, 1.0000000000000002]> : tensor<3xf64>
  // expected-remark @below {{[symmetric-fir missed] the taps are symmetric only within rounding}}
  %y = dsp.conv %x, %h offset %k length %n : !real, tensor<3xf64> -> !real
  return
}

func.func @parseval(%x: !real, %n: index, %bins: index) {
  %X = dsp.dft "rfft" %x points %n length %bins norm "backward" : !real -> !complex
  // expected-remark @below {{[parseval missed] rfft gives only half of the bins}}
  %energy = dsp.reduce "add" (%X : !complex) [%bins] {
  ^bb0(%k: index, %bin: complex<f64>):
    %magnitude = complex.abs %bin : complex<f64>
    %power = arith.mulf %magnitude, %magnitude : f64
    dsp.yield %power : f64
  } : f64
  return
}

func.func @lms_gain(%x: !real, %w: !real, %mu: f64, %g: f64, %n: index) -> !real {
  %y:2 = dsp.lms %x, %x, %w step %mu gain %g : !real, !real, !real, f64, f64
  // expected-remark @below {{[lms-gain missed] the filter's results are also used without the gain}}
  %louder = dsp.map(%y#0 : !real) [%n] {
  ^bb0(%i: index, %sample: f64):
    %product = arith.mulf %g, %sample : f64
    dsp.yield %product : f64
  } : !real
  return %y#1 : !real
}
