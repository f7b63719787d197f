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
