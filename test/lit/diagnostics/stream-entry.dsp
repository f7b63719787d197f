# A stream as the entry point.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

# CHECK-DAG: :[[@LINE+1]]:17: error: 'n' cannot be passed by 'ref', because it is a parameter of the entry point
stream main(ref n: i64, m: i64): f32 -> f32
  # CHECK-DAG: :[[@LINE+1]]:9: error: a bound must be a constant from 0 to 1073741824
  bound [m, m],
  # CHECK-DAG: :[[@LINE+1]]:3: error: a bound must be a constant from 0 to 1073741824
  -1 { }
