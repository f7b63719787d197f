# After a faulty statement, parsing resumes at the next one.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

def main(x: f32[]) {
  # CHECK: :[[@LINE+1]]:12: error: expected ';' after the statement
  let a = 1
  # CHECK: :[[@LINE+1]]:13: error: expected ';', found '3'
  let b = 2 3;
  # CHECK: :[[@LINE+1]]:7: error: expected the name of a variable, found '='
  let = 4;
  # CHECK: :[[@LINE+1]]:8: error: expected '=', found ';'
  let c;
  # CHECK: :[[@LINE+1]]:10: error: expected the name of a type, found '='
  var d: = 5;
  # CHECK: :[[@LINE+1]]:9: error: expected 'in', found 'of'
  for i of 0..4 { }
  # CHECK: :[[@LINE+1]]:14: error: expected '..', found '{'
  for i in 4 { }
  # CHECK: :[[@LINE+1]]:11: error: expected '{', found 'return'
  if true return x;
  # CHECK: :[[@LINE+1]]:10: error: an array has at most 16 axes
  var e: f32[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1];
}
