// What the verifiers of the rearrangements, the filters and the transform refuse.
// RUN: %mlir-opt %s -split-input-file -verify-diagnostics

func.func @offsets_length() {
  %c3 = arith.constant 3 : index
  // expected-error @below {{result's shape does not follow from the length}}
  %m = dsp.offsets %c3 : tensor<4xf64>
  return
}

// -----

func.func @cast_to_another_length(%x: tensor<4xf32>) {
  // expected-error @below {{shapes contradict each other}}
  %y = dsp.cast %x : tensor<4xf32> -> tensor<5xf32>
  return
}

// -----

func.func @upsample_length(%x: tensor<4xf32>, %n: index) {
  %c3 = arith.constant 3 : index
  // expected-error @below {{result's shape does not follow from the length}}
  %y = dsp.upsample %x by %n length %c3 : tensor<4xf32> -> tensor<8xf32>
  return
}

// -----

func.func @downsample_converts(%x: tensor<4xf32>, %n: index) {
  // expected-error @below {{operands and result must have one element type}}
  %y = dsp.downsample %x by %n length %n : tensor<4xf32> -> tensor<?xf64>
  return
}

// -----

func.func @transpose_lacks_an_axis(%x: tensor<2x3xf32>) {
  // expected-error @below {{needs an axis for each of the operand's, and keeps its rank and element type}}
  %y = dsp.transpose %x [1] : tensor<2x3xf32> -> tensor<3x2xf32>
  return
}

// -----

func.func @transpose_repeats_an_axis(%x: tensor<2x3xf32>) {
  // expected-error @below {{axes must be a permutation}}
  %y = dsp.transpose %x [0, 0] : tensor<2x3xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @transpose_shape(%x: tensor<2x3xf32>) {
  // expected-error @below {{result's shape does not follow from the axes}}
  %y = dsp.transpose %x [1, 0] : tensor<2x3xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @conv_length(%x: tensor<4xf32>, %n: index) {
  %c3 = arith.constant 3 : index
  // expected-error @below {{result's shape does not follow from the length}}
  %y = dsp.conv %x, %x offset %n length %c3 : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @conv_converts(%x: tensor<4xf32>, %n: index, %h: tensor<2xf64>) {
  // expected-error @below {{operands and result must have one element type}}
  %y = dsp.conv %x, %h offset %n length %n : tensor<4xf32>, tensor<2xf64> -> tensor<?xf32>
  return
}

// -----

func.func @conv_symmetry(%x: tensor<4xf32>, %n: index) {
  // expected-error @below {{symmetry must be "even" or "odd"}}
  %y = dsp.conv %x, %x offset %n length %n {symmetry = "round"}
      : tensor<4xf32>, tensor<4xf32> -> tensor<?xf32>
  return
}

// -----

func.func @lms_lengths(%x: tensor<4xf32>, %d: tensor<5xf32>, %w: tensor<2xf32>, %mu: f32) {
  // expected-error @below {{the signal and the desired signal differ in length}}
  %y:2 = dsp.lms %x, %d, %w step %mu gain %mu
      : tensor<4xf32>, tensor<5xf32>, tensor<2xf32>, f32, f32
  return
}

// -----

func.func @lms_converts(%x: tensor<4xf32>, %w: tensor<2xf32>, %mu: f64) {
  // expected-error @below {{operands and result must have one element type}}
  %y:2 = dsp.lms %x, %x, %w step %mu gain %mu
      : tensor<4xf32>, tensor<4xf32>, tensor<2xf32>, f64, f64
  return
}

// -----

func.func @dft_kind(%x: tensor<4xf32>, %n: index) {
  // expected-error @below {{kind must be "fft", "ifft", "rfft" or "irfft"}}
  %X = dsp.dft "dct" %x points %n length %n norm "ortho" : tensor<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @dft_norm(%x: tensor<4xf32>, %n: index) {
  // expected-error @below {{norm must be "backward", "ortho" or "forward"}}
  %X = dsp.dft "fft" %x points %n length %n norm "none" : tensor<4xf32> -> tensor<4xcomplex<f32>>
  return
}

// -----

func.func @dft_of_real_bins(%x: tensor<4xf32>, %n: index) {
  // expected-error @below {{element types do not suit the kind of transform}}
  %y = dsp.dft "irfft" %x points %n length %n norm "ortho" : tensor<4xf32> -> tensor<?xf32>
  return
}

// -----

func.func @rfft_with_all_bins(%x: tensor<3xf32>) {
  %c3 = arith.constant 3 : index
  // expected-error @below {{shapes do not follow from the number of points}}
  %X = dsp.dft "rfft" %x points %c3 length %c3 norm "ortho"
      : tensor<3xf32> -> tensor<3xcomplex<f32>>
  return
}

// -----

func.func @iir_responses_of_another_precision(%x: tensor<?xf64>, %b: tensor<2x3xf64>, %z: tensor<2x2xf64>,
    %r: tensor<1x12x3x4xf32>) {
  // expected-error @below {{the precision of the recursion}}
  %y, %zf = dsp.iir %x, %b, %b state %z responses(%r : tensor<1x12x3x4xf32>)
      : tensor<?xf64>, tensor<2x3xf64>, tensor<2x3xf64>, tensor<2x2xf64>
  return
}

// -----

func.func @iir_responses_with_too_many_states(%x: tensor<?xf64>, %b: tensor<2x3xf64>, %z: tensor<2x2xf64>,
    %r: tensor<1x13x3x4xf64>) {
  // expected-error @below {{at most one of states}}
  %y, %zf = dsp.iir %x, %b, %b state %z responses(%r : tensor<1x13x3x4xf64>)
      : tensor<?xf64>, tensor<2x3xf64>, tensor<2x3xf64>, tensor<2x2xf64>
  return
}

// -----

func.func @iir_responses_of_too_few_sections(%x: tensor<?xf64>, %b: tensor<2x3xf64>, %z: tensor<2x2xf64>,
    %r: tensor<1x10x3x4xf64>) {
  // expected-error @below {{those of all the sections}}
  %y, %zf = dsp.iir %x, %b, %b state %z responses(%r : tensor<1x10x3x4xf64>)
      : tensor<?xf64>, tensor<2x3xf64>, tensor<2x3xf64>, tensor<2x2xf64>
  return
}

// -----

func.func @state_too_long(%x: tensor<?xf32>, %rows: tensor<1x3xf64>) {
  // expected-error @below {{each section needs as many of b as of a, and one state less}}
  %y:2 = dsp.iir %x, %rows, %rows state %rows
      : tensor<?xf32>, tensor<1x3xf64>, tensor<1x3xf64>, tensor<1x3xf64>
  return
}

// -----

func.func @reshape_loses_elements(%x: tensor<6xf32>) {
  %c2 = arith.constant 2 : index
  // expected-error @below {{sizes differ from the result's shape, or from the number of elements}}
  %y = dsp.reshape %x [%c2, %c2] : tensor<6xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @pack_overflows(%x: tensor<?xi8>, %i: index) {
  // expected-error @below {{elements must be integers that fill 1 to 64 bits}}
  %word = dsp.pack 9 of %x[%i] : tensor<?xi8>
  return
}

// -----

func.func @unpack_lacks_an_index(%word: i64, %x: tensor<?x8xi1>, %i: index) {
  // expected-error @below {{needs an index per axis}}
  %y = dsp.unpack 8 of %word into %x[%i] : tensor<?x8xi1>
  return
}
