# Classic names: fused forms. Each is a plain composition, which the compiler optimises by itself.

# `lowPassFIRFilter` times a Hamming window.
def FIRFilterHammingOptimized(wc, L) { return lowPassFIRFilter(wc, L) * _classic_hamming(L); }

# `highPassFIRFilter` times a Hamming window.
def highPassFIRHammingOptimized(wc, L) { return highPassFIRFilter(wc, L) * _classic_hamming(L); }

# The full convolution of x and h. The taps need not be symmetric.
def FIRFilterResSymmOptimized(x, h) { return convolve(x, h); }

# The full convolution of x with its own reverse. `reversed` stands for that, and is not read.
def FIRFilterYSymmOptimized(x, reversed) { return convolve(x, reverse(x)); }

# The same as `fft1dreal`.
def fft1DRealSymm(x) { return fft1dreal(x); }

# The same as `fft1dimg`.
def fft1DimgConjSymm(x) { return fft1dimg(x); }

# `slidingWindowAvg` of `medianFilter`.
def median2slidingOp(x) { return slidingWindowAvg(medianFilter(x)); }

# `normalize` of `lmsFilterResponse`.
def norm_LMSFilterResponse_opt(x, d, mu, M) { return normalize(lmsFilterResponse(x, d, mu, M)); }

# The classic `find_peaks` of `lmsFilterResponse`: the indices, then -1 as filling, and in the last
# place the number of peaks.
def lms2findPeaks(x, d, mu, M, height, distance) {
  return _classic_find_peaks(lmsFilterResponse(x, d, mu, M), height, distance);
}

# The mean of the first n differences of x, which is (x[n] - x[0]) / n.
def diff2meanOpt(x, n) {
  let samples = _float_signal(x);
  let count = _truncated_index(samples, n);
  return (samples[count] - samples[0]) / _cast(count, samples.dtype);
}
