# Each way to make an array of 4*10^9 by 4*10^9 is refused.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s
let n = 4000000000;

def main() {
  # CHECK: :[[@LINE+1]]:7: error: an array of 1.6e+19 elements is too large; the limit is 2^48
  var declared: f32[n, n];
  # CHECK: :[[@LINE+1]]:14: error: zeros: an array of 1.6e+19 elements is too large
  let made = zeros((n, n));
  # CHECK: :[[@LINE+1]]:36: error: an array of 1.6e+19 elements is too large
  let broadcast = ones(n)[:, none] * ones(n);
  # CHECK: :[[@LINE+1]]:30: error: an array of 1.6e+19 elements is too large
  let gathered = ones((2, n))[i64(zeros(n))];
  # CHECK: :[[@LINE+1]]:26: error: map: an array of shape [4000000000, 4000000000] is too large
  let mapped = map(|a| a * ones(n), ones(n));
}
