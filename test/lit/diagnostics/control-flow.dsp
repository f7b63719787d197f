# What is known at compile time cannot depend on the path that is taken at run time.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

def either(x) {
  # CHECK-DAG: :[[@LINE+1]]:3: error: the result is f32[] on one path and i64 on the other, and only run time decides which
  if x[0] > 0 { return x; }
  return 0;
}

# CHECK-DAG: :[[@LINE+1]]:5: error: 'sometimes' can reach its end without returning a value
def sometimes(x) {
  if x[0] > 0 { return 1; }
}

def main(x: f32[]) {
  # CHECK-DAG: :[[@LINE+1]]:3: note: in this call of 'either'
  either(x);
  # CHECK-DAG: :[[@LINE+1]]:3: note: in this call of 'sometimes'
  sometimes(x);
  # CHECK-DAG: :[[@LINE+1]]:6: error: a condition must be a scalar, not f32[]
  if x { }
  # CHECK-DAG: :[[@LINE+1]]:16: error: the bound of a loop must be an integer, not f32; convert it with i64(...)
  for i in 0..x[0] { }
  var mode = "full";
  # CHECK-DAG: :[[@LINE+1]]:3: error: 'mode' is known at compile time, and cannot change in a loop
  for i in 0..len(x) { mode = "same"; }
  var window = "hann";
  # CHECK-DAG: :[[@LINE+1]]:3: error: 'window' is the string "hamming" on one path and the string "hann" on the other, and only run time decides which
  if x[0] > 0 { window = "hamming"; }
}
