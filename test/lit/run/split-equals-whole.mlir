// A filter that carries its state over a cut gives what it would have without one: in plain loops,
// in the evaluator, and in the vector kernels, also when the history is shorter than the filter.
// RUN: dsp-opt run %s --entry conv cut=301 -O0 | FileCheck %s
// RUN: dsp-opt run %s --entry conv cut=301 -O2 | FileCheck %s
// RUN: dsp-opt run %s --entry conv cut=301 -O2 --disable=partial-eval | FileCheck %s
// RUN: dsp-opt run %s --entry conv cut=5 -O2 --disable=partial-eval | FileCheck %s
// RUN: dsp-opt run %s --entry lms cut=301 -O0 | FileCheck %s
// RUN: dsp-opt run %s --entry lms cut=301 -O2 | FileCheck %s
// RUN: dsp-opt run %s --entry lms cut=301 -O2 --disable=partial-eval | FileCheck %s
// RUN: dsp-opt run %s --entry lms cut=5 -O2 --disable=partial-eval | FileCheck %s
// CHECK: {{^(1|true)$}}

// At -O2 it is the evaluator that has answered.
// RUN: dsp-opt %s --entry conv cut=301 | FileCheck %s --check-prefix=FOLDED
// RUN: dsp-opt %s --entry lms cut=301 | FileCheck %s --check-prefix=FOLDED
// FOLDED: return %true

!signal = tensor<?xf64>

// Samples `start` to `start + count` of a sine.
func.func private @tone(%start: index, %count: index) -> !signal {
  %x = dsp.map [%count] {
  ^bb0(%i: index):
    %time = arith.addi %start, %i : index
    %whole = arith.index_cast %time : index to i64
    %phase = arith.sitofp %whole : i64 to f64
    %sample = math.sin %phase : f64
    dsp.yield %sample : f64
  } : !signal
  return %x : !signal
}

// Whether `part` is `whole` from `start` on, within rounding.
func.func private @is_part(%part: !signal, %whole: !signal, %start: index) -> i1 {
  %c0 = arith.constant 0 : index
  %count = tensor.dim %part, %c0 : !signal
  %worst = dsp.reduce "max" (%part : !signal) [%count] {
  ^bb0(%i: index, %sample: f64):
    %at = arith.addi %start, %i : index
    %expected = tensor.extract %whole[%at] : !signal
    %difference = arith.subf %sample, %expected : f64
    %error = math.absf %difference : f64
    dsp.yield %error : f64
  } : f64
  %tolerance = arith.constant 1.0e-10 : f64
  %agrees = arith.cmpf olt, %worst, %tolerance : f64
  return %agrees : i1
}

func.func @conv(%cut: i64 {dsp.name = "cut"}) -> i1 {
  %c0 = arith.constant 0 : index
  %n = arith.constant 700 : index
  %n1 = arith.index_cast %cut : i64 to index
  %n2 = arith.subi %n, %n1 : index
  %x = call @tone(%c0, %n) : (index, index) -> !signal
  %x1 = call @tone(%c0, %n1) : (index, index) -> !signal
  %x2 = call @tone(%n1, %n2) : (index, index) -> !signal
  %taps = arith.constant 21 : index
  %h = call @tone(%n, %taps) : (index, index) -> !signal
  %y = dsp.conv %x, %h offset %c0 length %n : !signal, !signal -> !signal
  %y2 = dsp.conv %x2, %h offset %c0 length %n2 history(%x1 : !signal) : !signal, !signal -> !signal
  %agrees = call @is_part(%y2, %y, %n1) : (!signal, !signal, index) -> i1
  return %agrees : i1
}

func.func @lms(%cut: i64 {dsp.name = "cut"}) -> i1 {
  %c0 = arith.constant 0 : index
  %n = arith.constant 700 : index
  %n1 = arith.index_cast %cut : i64 to index
  %n2 = arith.subi %n, %n1 : index
  %x = call @tone(%c0, %n) : (index, index) -> !signal
  %x1 = call @tone(%c0, %n1) : (index, index) -> !signal
  %x2 = call @tone(%n1, %n2) : (index, index) -> !signal
  %w0 = arith.constant dense<0.0> : tensor<11xf64>
  %mu = arith.constant 1.0e-3 : f64
  %g = arith.constant 2.0 : f64
  %y, %w = dsp.lms %x, %x, %w0 step %mu gain %g : !signal, !signal, tensor<11xf64>, f64, f64
  %y1, %w1 = dsp.lms %x1, %x1, %w0 step %mu gain %g : !signal, !signal, tensor<11xf64>, f64, f64
  %y2, %w2 = dsp.lms %x2, %x2, %w1 step %mu gain %g history(%x1 : !signal)
      : !signal, !signal, tensor<11xf64>, f64, f64
  %agrees = call @is_part(%y2, %y, %n1) : (!signal, !signal, index) -> i1
  return %agrees : i1
}
