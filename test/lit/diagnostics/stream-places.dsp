# Only the body of a stream can take, emit, or run a stream.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

stream first(): f32 -> f32 { return take; }
# CHECK-DAG: :[[@LINE+1]]:28: error: 'first' can run only in the body of a stream, not here
stream by_default(x: f32 = first()) { }
# CHECK-DAG: :[[@LINE+1]]:13: error: 'first' can run only in the body of a stream, not here
let early = first();

def plain(x: f32) {
  # CHECK-DAG: :[[@LINE+1]]:11: error: 'take' can run only in the body of a stream, not in a 'def'
  let a = take;
  # CHECK-DAG: :[[@LINE+1]]:11: error: 'takes' can run only in the body of a stream, not in a 'def'
  let b = takes 2;
  # CHECK-DAG: :[[@LINE+1]]:3: error: 'emit' can run only in the body of a stream, not in a 'def'
  emit x;
  # CHECK-DAG: :[[@LINE+1]]:3: error: 'emits' can run only in the body of a stream, not in a 'def'
  emits(x);
  # CHECK-DAG: :[[@LINE+1]]:3: error: 'repeat' can run only in the body of a stream, not in a 'def'
  repeat { }
  # CHECK-DAG: :[[@LINE+1]]:3: error: 'first' can run only in the body of a stream, not in a 'def'
  first();
  # CHECK-DAG: :[[@LINE+1]]:11: error: '>>>' can run only in the body of a stream, not in a 'def'
  first() >>> first();
}

stream main(): f32 -> f32 {
  emit early;
  # CHECK-DAG: :[[@LINE+1]]:3: note: in this call of 'by_default'
  by_default();
  # CHECK-DAG: :[[@LINE+1]]:44: error: 'take' can run only in the body of a stream, not in a lambda
  resample([1.0, 2.0], 4, window = |f| f * take);
}
