// The theorems that halve work by symmetry. They only record the fact on the operation, so that
// they spoil no other match; lib/transform/expand.c and the kernels act on it.
#include "dialect/theorems/theorems.h"

// Whether every user is a map that is symmetric too, and so will take only half of this one.
static bool only_feeds_symmetric_maps(MlirValue array) {
  FOR_EACH_USE (use, array) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    bool passes_on = op_kind(user) == OP_MAP || op_kind(user) == OP_CAST;
    if (!passes_on || symmetry_of(result(user, 0)) == ASYMMETRIC)
      return false;
  }
  return true;
}

// Whether two sequences meet in this map, or in the chain of maps that will fuse into it. A lone
// window is left alone: it fuses into whatever it shapes, and then takes no memory.
static bool combines_sequences(MlirOperation map) {
  while (nest_input_count(map) == 1) {
    MlirValue input = without_casts(operand(map, 0));
    map = defined_by(input, OP_MAP);
    if (!map.ptr || !only_feeds_symmetric_maps(input))
      return false;
  }
  return nest_input_count(map) > 1;
}

bool symmetric_design(Match *match) {
  MlirValue array = result(match->op, 0);
  if (rank_of(array) != 1 || length_of(array, 0) == 1 || recorded_symmetry(match->op))
    return false;
  Symmetry symmetry = symmetry_of(array);
  if (!symmetry || only_feeds_symmetric_maps(array) || !combines_sequences(match->op) ||
      !fires(match, "this combines symmetric sequences: computing half and mirroring it"))
    return false;
  record_symmetry(match->op, symmetry);
  return true;
}

bool symmetric_fir(Match *match) {
  Conv conv = conv_of(match->op);
  if (conv.symmetry || conv.autocorrelation || known_extent(conv.taps, 0) == 1)
    return false;
  Symmetry symmetry = symmetry_of(conv.taps);
  // Convolution commutes, and `convolve(h, x)` is as common as `convolve(x, h)`.
  bool swaps =
      !symmetry && !conv.history.ptr && known_extent(conv.x, 0) != 1 && !is_design(conv.taps);
  if (swaps)
    symmetry = symmetry_of(conv.x);
  if (!symmetry)
    return is_nearly_symmetric(conv.taps) &&
           misses(match, "the taps are symmetric only within rounding");
  if (!fires(match,
             symmetry == EVEN
                 ? "the taps are symmetric: pairs of samples can share a multiplication"
                 : "the taps are antisymmetric: pairs of samples can share a multiplication"))
    return false;
  if (swaps)
    return replace_with(match, dsp_conv(&match->b, (Conv){.x = conv.taps,
                                                          .taps = conv.x,
                                                          .offset = conv.offset,
                                                          .length = conv.length,
                                                          .symmetry = symmetry}));
  record_symmetry(match->op, symmetry);
  return true;
}

// What `value` is the reverse of; null if it is no reversal.
static MlirValue reversed_source(MlirValue value) {
  MlirOperation reverse = defined_by(without_casts(value), OP_REVERSE);
  return reverse.ptr ? without_casts(operand(reverse, 0)) : NO_VALUE;
}

bool autocorrelation(Match *match) {
  Conv conv = conv_of(match->op);
  MlirValue of_taps = reversed_source(conv.taps);
  MlirValue of_x = reversed_source(conv.x);
  if (conv.autocorrelation || (!of_taps.ptr && !of_x.ptr))
    return false;
  if (!(of_taps.ptr && same_value(of_taps, without_casts(conv.x))) &&
      !(of_x.ptr && same_value(of_x, without_casts(conv.taps))))
    return misses(match, "the reversed signal is not the one that it is convolved with");
  if (!is_full_convolution(&conv))
    return misses(match, "only the full convolution is symmetric");
  if (category_of(element_of(conv.x)) == DSP_COMPLEX)
    return misses(match, "the signal is complex");
  if (!fires(match, "a signal convolved with its own reverse is symmetric: computing half"))
    return false;
  record_autocorrelation(match->op);
  return true;
}

bool dft_symmetry(Match *match) {
  Dft dft = dft_of(match->op);
  if (dft.hermitian || (dft.kind != FFT && dft.kind != IFFT) || !is_real(dft.x) ||
      !fires(match, "the input is real, so X[N - k] = conj(X[k]): computing half of the bins"))
    return false;
  record_hermitian(match->op);
  return true;
}
