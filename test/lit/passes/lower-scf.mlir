// dsp-lower-scf gives what the stock pass gives.
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(dsp-lower-scf)' > %t.ours
// RUN: %mlir-opt %s --convert-scf-to-cf > %t.stock
// RUN: diff %t.ours %t.stock

func.func @main(%n: index, %c: i1, %x: f32) -> f32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %first = scf.for %i = %zero to %n step %one iter_args(%s = %x) -> f32 {
    %picked = scf.if %c -> f32 {
      %twice = arith.addf %s, %s : f32
      scf.yield %twice : f32
    } else {
      scf.yield %x : f32
    }
    scf.yield %picked : f32
  }
  %second = scf.while (%s = %first) : (f32) -> f32 {
    %again = arith.cmpf olt, %s, %x : f32
    scf.condition(%again) %s : f32
  } do {
  ^bb0(%s: f32):
    %next = scf.for %i = %zero to %n step %one iter_args(%t = %s) -> f32 {
      %square = arith.mulf %t, %t : f32
      scf.yield %square : f32
    }
    scf.yield %next : f32
  }
  return %second : f32
}
