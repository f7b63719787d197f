# Classic names: modulation and beam forming.

# 1 where the condition holds and `otherwise` elsewhere, in the type of `like`.
def _one_or(otherwise, condition, like) {
  return _cast(where(condition, 1, otherwise), like.dtype);
}

def _qam_component(bits, place) {
  let b = _float_signal(bits);
  return _generate(len(b) // 2, |i| _one_or(-1, b[2 * i + place] != 0, b));
}

# The real parts of 4-QAM symbols: -1 where the first bit of a pair is 0, and otherwise 1.
def qam_modulate_real(bits) { return _qam_component(bits, 0); }

# The imaginary parts of 4-QAM symbols: -1 where the second bit of a pair is 0, and otherwise 1.
def qam_modulate_imagine(bits) { return _qam_component(bits, 1); }

# Two bits per symbol, the real part's first: 0 for a part that is exactly -1, and otherwise 1.
def qam_demodulate(re, im) {
  let symbols = _from_parts(re, im);
  let first, second = real(symbols), imag(symbols);
  return _generate(2 * len(symbols),
                   |i| _one_or(0, where(i % 2 == 0, first[i // 2], second[i // 2]) != -1, first));
}

# 1 where a bit is 1, and otherwise -1.
def space_modulate(bits) { return _one_or(-1, bits == 1, _floating(bits)); }

# 1 where x is at least 1, and otherwise 0.
def space_demodulate(x) { return _one_or(0, x >= 1, _floating(x)); }

# The bits, with the first of each block of eight cleared if the block's parity is odd. A short last
# block counts as padded with zeros.
def space_err_correction(bits) {
  let b = _float_signal(bits);
  let blocks = (len(b) + 7) // 8;
  let whole = _resize(b, 8 * blocks);
  let odd = _generate(blocks, |block| modulo(_sum_of(8, |k| whole[8 * block + k]), 2) == 1);
  return _generate(len(b), |i| where(i % 8 == 0 and odd[i // 8], 0, b[i]));
}

# The sum over the antennas a of weights[a] sin(2 pi f t + a pi / 4), at the times t. Weights beyond
# the number of antennas are not used.
def beam_form(antennas, f, t, weights) {
  let count = _truncated_count(antennas, "the number of antennas");
  let w = _float_signal(weights);
  require(len(w) >= count, "{} antennas need as many weights, but there are {}", count, len(w));
  # Sines of one frequency add as their phasors do.
  let phasor = _sum_of(count, |a| w[a] * exp(1j * pi / 4 * a));
  return abs(phasor) * sin(2 * pi * _scalar(f, "the frequency") * t + angle(phasor));
}
