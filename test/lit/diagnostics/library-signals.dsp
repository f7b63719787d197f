# The library reports at the user's call, under the name that was called: filters and transforms.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

def main(x: f32[8], m: f32[2, 3], z: cf32[]) {
  # CHECK: :[[@LINE+1]]:3: error: reverse: expected an array
  reverse(1);
  # CHECK: :[[@LINE+1]]:3: error: delay: the delay must not be negative, but is -1
  delay(x, -1);
  # CHECK: :[[@LINE+1]]:3: error: upsample: the factor must be at least 1
  upsample(x, 0);
  # CHECK: :[[@LINE+1]]:3: error: upsample: the result is too large
  upsample(x, 2^47);
  # CHECK: :[[@LINE+1]]:3: error: fir: expected an array with one axis, not 2
  fir(x, m);
  # CHECK: :[[@LINE+1]]:3: error: fir: the filter has no taps
  fir(x, []);
  # CHECK: :[[@LINE+1]]:3: error: convolve: 'mode' must be "full", "same" or "valid"
  convolve(x, x, "circular");
  # CHECK: :[[@LINE+1]]:3: error: lms: the signal and the desired signal differ in length: 8 and 7
  lms(x, x[1:], 0.1, 4);
  # CHECK: :[[@LINE+1]]:3: error: lms: 'mu' must be a scalar, not f32[8]
  lms(x, x, x, 4);
  # CHECK: :[[@LINE+1]]:3: error: fft: expected an array, found i64
  fft(1);
  # CHECK: :[[@LINE+1]]:3: error: fft: 'norm' must be "backward", "ortho" or "forward"
  fft(x, norm = "unitary");
  # CHECK: :[[@LINE+1]]:3: error: rfft: the signal must be real, not complex; use fft
  rfft(z);
  # CHECK: :[[@LINE+1]]:3: error: threshold: the threshold must be above 0, but is 0
  threshold(x, 0);
}
