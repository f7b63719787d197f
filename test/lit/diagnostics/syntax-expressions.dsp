# After a faulty expression, parsing resumes at the next statement.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

def main(x: f32[]) {
  # CHECK: :[[@LINE+1]]:15: error: expected an expression, found ';'
  let a = 1 + ;
  # CHECK: :[[@LINE+1]]:17: error: expected ')', found ';'
  let b = (1 + 2;
  # CHECK: :[[@LINE+1]]:13: error: expected an index, found ']'
  let c = x[];
  # CHECK: :[[@LINE+1]]:13: error: a power is written '^', not '**'
  let d = x ** 2;
  # CHECK: :[[@LINE+1]]:13: error: expected the name of a field, found ';'
  let e = x.;
  # CHECK: :[[@LINE+1]]:12: error: expected the name of a parameter, found '1'
  let f = |1| 2;
  # CHECK: :[[@LINE+1]]:17: error: expected ')', found 'x'
  let g = sum(x x);
}
