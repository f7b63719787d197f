// What the verifiers of dsp.check and dsp.print refuse.
// RUN: %mlir-opt %s -split-input-file -verify-diagnostics

func.func @five_details(%holds: i1, %n: i64) {
  // expected-error @below {{'dsp.check' op has too many details}}
  dsp.check %holds, "{} {} {} {} {}" (%n, %n, %n, %n, %n : i64, i64, i64, i64, i64)
  return
}

// -----

func.func @other_width(%v: i16) {
  // expected-error @below {{element must name the type of the value}}
  dsp.print %v as "u8" : i16
  return
}

// -----

func.func @writes_a_scalar(%v: i32) {
  // expected-error @below {{must give the arrays that it writes, in order, and then at most a scalar}}
  %w = dsp.extern "f"(%v) {written = array<i64: 0>} : (i32) -> i32
  return
}

// -----

func.func @passes_a_bit(%v: i1) {
  // expected-error @below {{cannot pass a single bit or a complex number by value}}
  dsp.extern "f"(%v) {written = array<i64>} : (i1) -> ()
  return
}
