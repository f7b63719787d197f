# Classic names: arithmetic and arrays.
#
# The classic names are those of the original DSP-MLIR language. They truncate counts and indices,
# and a one-element array serves as a scalar. Where the original was wrong or undefined, they are
# not. `_classic_NAME` is what NAME means in a classic program.

def _truncated_index(x, i) {
  let index = _truncated(i, "the index");
  require(0 <= index < len(x), "index {} is out of range for a length of {}", index, len(x));
  return index;
}

# A signal of floats. A scalar serves as a signal of one sample.
def _float_signal(x) { return _floating(_taps(x)); }

# The second of two signals, cut to the length of the first.
def _partner(second, n) {
  let samples = _taps(second);
  require(len(samples) >= n, "the second signal is shorter than the first: {} samples against {}",
          len(samples), n);
  return _resize(samples, n);
}

# n values from `first`, `step` apart.
def getRangeOfVector(first, n, step) {
  let start, stride = _floating(_scalar(first, "'first'"), _scalar(step, "'step'"));
  return _generate(_truncated_count(n, "'n'"), |i| start + i * stride);
}

# x times a linear gain.
def gain(x, g) { return x * _scalar(g, "the gain"); }

# a - b, in the shape of a: a longer b is cut short.
def sub(a, b) { return a - _right_operand(a, b); }

# a / b, in the shape of a: a longer b is cut short.
def div(a, b) { return a / _right_operand(a, b); }

# The remainder of a / b, with the sign and in the shape of a.
def modulo(a, b) { return fmod(a, _right_operand(a, b)); }

# x to the power p, in floats and in the shape of x.
def pow(x, p) { return _floating(x)^_right_operand(x, p); }

# The bitwise AND of a and b truncated to 64-bit integers, in the type and shape of a.
def bitwiseand(a, b) {
  return _cast(_toward_zero(a) & _toward_zero(_right_operand(a, b)), a.dtype);
}

# a shifted right by b bits, both truncated to 64-bit integers, in the type and shape of a. The sign
# stays, and a negative or oversized count shifts everything else out.
def shiftRight(a, b) {
  return _cast(_toward_zero(a) >> _toward_zero(_right_operand(a, b)), a.dtype);
}

# The matrix product, as by `@`.
def matmul(a, b) { return a @ b; }

# x moved and scaled to run from 0 to 1. A constant signal gives zeros.
def normalize(x) {
  _require_array(x);
  let samples = _floating(x);
  let low = _reduce("min", samples, none);
  let span = _reduce("max", samples, none) - low;
  return (samples - low) / where(span == 0, 1, span);
}

# x[i] as a scalar. An index outside x is an error.
def getSingleElemAtIndx(x, i) {
  let samples = _taps(x);
  return samples[_truncated_index(samples, i)];
}

# x[i] as an array of one element. An index outside x is an error.
def getElemAtIndx(x, i) { return [getSingleElemAtIndx(x, i)]; }

# Sets x[i] to v, where x is a variable. An index outside x is an error.
def setSingleElemAtIndx(x, i, v) {
  _require_signal(x);
  let samples, value = _promote(x, _scalar(v, "the value"));
  var y = samples;
  y[_truncated_index(x, i)] = value;
  return y;
}

# The same as `setSingleElemAtIndx`.
def setElemAtIndx(x, i, v) { return setSingleElemAtIndx(x, i, v); }

# x with time reversed.
def reverseInput(x) { return reverse(x); }

# x, then p copies of v.
def padding(x, v, p) {
  let samples, value = _promote(_taps(x), _scalar(v, "the value"));
  return concatenate((samples, full(_truncated_count(p, "'p'"), value)));
}

# The sum, the length and the place of the maximum are arrays of one element, which matters on the
# left of an operator.
def _classic_sum(a, axis = none) { return _at_least_vector(sum(a, axis)); }

# The length, as an array of one element.
def _classic_len(x) { return [len(x)]; }

# The first place of the greatest element, as an array of one. `axis` has no effect on a vector.
def _classic_argmax(a, axis = none) {
  if a.ndim <= 1 { return [argmax(_taps(a))]; }
  return _at_least_vector(argmax(a, axis));
}

def _at_least_vector(x) {
  if x.ndim == 0 { return [x]; }
  return x;
}

# The sum of the first n samples, over n. Programs pass one less than a count of peaks, so n may be
# 0 or -1.
def _classic_mean(x, n) {
  let samples = _float_signal(x);
  let count = _truncated(n, "'n'");
  return sum(samples[:maximum(count, 0)]) / _cast(count, samples.dtype);
}

# The differences between the first n samples, then zeros up to a length of len(x) - 1.
def _classic_diff(x, n) {
  let samples = _float_signal(x);
  let count = _truncated(n, "'n'");
  return _generate(maximum(len(samples) - 1, 0),
                   |i| where(i + 1 < count, samples[i + 1] - samples[i], 0));
}
