// The dsp dialect: whole signals as tensors. Verifiers and rewrites are in C.

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Dsp_Dialect : Dialect {
  let name = "dsp";
  let cppNamespace = "::dsp";
  let summary = "Operations on whole signals";
  let description = [{
    Signals are tensors with time as their first axis. An operation is here only if a theorem must
    recognise it or it needs its own kernel; windows, filter designs and the rest of the library
    are `.dsp` source over these. Operations never convert: their signals have one element type.

    A length that does not follow directly from an operand is itself an operand, so asking for the
    length of a result never keeps its computation alive. Operations assume that lengths agree and
    that indices are in range; a `dsp.check` before them makes it so.
  }];
  let hasCanonicalizer = 1;
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::complex::ComplexDialect",
                           "::mlir::math::MathDialect", "::mlir::tensor::TensorDialect",
                           "::mlir::ub::UBDialect"];
}

def Dsp_Float : AnyTypeOf<[F32, F64, Complex<F32>, Complex<F64>], "real or complex float">;
def Dsp_Scalar : AnyTypeOf<[I1, I8, I16, I32, I64, Dsp_Float], "scalar">;
def Dsp_Ranks { list<int> all = !range(1, 17); }
def Dsp_Array : TensorRankOf<[Dsp_Scalar], Dsp_Ranks.all> { let summary = "array of scalars"; }
def Dsp_FloatArray : TensorRankOf<[Dsp_Float], Dsp_Ranks.all> { let summary = "array of floats"; }
def Dsp_Signal : 1DTensorOf<[Dsp_Scalar]>;
def Dsp_FloatSignal : 1DTensorOf<[Dsp_Float]>;
def Dsp_WideMatrix : 2DTensorOf<[F64, Complex<F64>]> { let summary = "matrix of f64 or cf64"; }

class Dsp_Op<string mnemonic, list<Trait> traits = []> : Op<Dsp_Dialect, mnemonic, traits> {
  let hasVerifier = 1;
  let extraClassDefinition = [{
    ::llvm::LogicalResult $cppClass::verify() { return verifyInC(getOperation()); }
  }];
}

class Dsp_PureOp<string mnemonic, list<Trait> traits = []>
    : Dsp_Op<mnemonic, !listconcat([NoMemoryEffect], traits)>;

//===----------------------------------------------------------------------===//
// Loops over elements
//===----------------------------------------------------------------------===//

def Dsp_MapOp : Dsp_PureOp<"map", [AttrSizedOperandSegments]> {
  let summary = "Computes each element of an array";
  let description = [{
    The body receives an index per axis, then the element of each input at those indices, and
    yields the result's element. Inputs broadcast as in numpy, along missing leading axes and axes
    whose type says 1. `symmetry` records that the result is "even" or "odd" about its middle.
    A map that yields `ub.poison` costs nothing, and is there to be overwritten.

    ```mlir
    %y = dsp.map(%x : tensor<?xf32>) [%n] {
    ^bb0(%i: index, %sample: f32):
      %scaled = arith.mulf %sample, %gain : f32
      dsp.yield %scaled : f32
    } : tensor<?xf32>
    ```
  }];
  let arguments = (ins Variadic<Dsp_Array>:$inputs, Variadic<Index>:$sizes,
                       OptionalAttr<StrAttr>:$symmetry);
  let results = (outs Dsp_Array:$result);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{
    (`(` $inputs^ `:` type($inputs) `)`)? ` ` `[` $sizes `]` $body attr-dict `:` type($result)
  }];
}

def Dsp_ReduceOp : Dsp_PureOp<"reduce", [AttrSizedOperandSegments]> {
  let summary = "Combines terms into a scalar, in any order";
  let description = [{
    The body is that of a `dsp.map`. `kind` is "add", "mul", "min" or "max", or for unsigned
    integers "umin" or "umax". Without terms the result is the operation's identity; a NaN among
    them gives NaN.

    ```mlir
    %total = dsp.reduce "add" (%x : tensor<?xf32>) [%n] {
    ^bb0(%i: index, %sample: f32):
      dsp.yield %sample : f32
    } : f32
    ```
  }];
  let arguments = (ins Variadic<Dsp_Array>:$inputs, Variadic<Index>:$sizes, StrAttr:$kind);
  let results = (outs Dsp_Scalar:$result);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{
    $kind (`(` $inputs^ `:` type($inputs) `)`)? ` ` `[` $sizes `]` $body attr-dict `:` type($result)
  }];
}

def Dsp_ScatterOp : Dsp_PureOp<"scatter", [AllTypesMatch<["target", "result"]>]> {
  let summary = "Replaces some elements of an array";
  let description = [{
    The body receives an index per size, and yields a value and then the position in `target` that
    takes it, once or several times over. Of two values for one position, either may stay.

    ```mlir
    %y = dsp.scatter %x [%count] {
    ^bb0(%i: index):
      %at = arith.addi %start, %i : index
      dsp.yield %zero, %at : f32, index
    } : tensor<?xf32>
    ```
  }];
  let arguments = (ins Dsp_Array:$target, Variadic<Index>:$sizes);
  let results = (outs Dsp_Array:$result);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "$target ` ` `[` $sizes `]` $body attr-dict `:` type($result)";
}

def Dsp_YieldOp
    : Op<Dsp_Dialect, "yield",
         [Pure, Terminator,
          ParentOneOf<["MapOp", "ReduceOp", "ScatterOp", "EachOp", "FoldOp", "KernelOp"]>]> {
  let summary = "Ends the body of a nest, a pattern or a kernel";
  let description = [{
    The operation around it says what its values mean.
  }];
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

//===----------------------------------------------------------------------===//
// Patterns
//===----------------------------------------------------------------------===//

def Dsp_EachOp : Dsp_Op<"each", [RecursiveMemoryEffects]> {
  let summary = "Computes each row of some arrays";
  let description = [{
    Unlike that of a `dsp.map`, the body may hold any code, and yields a scalar or an array for each
    result. `lengths` has the lengths of those arrays in order; where one is `ub.poison`, the first
    row decides it. `piece` says that it is a core's share of a larger one.

    ```mlir
    %y = dsp.each %n [%width] {
    ^bb0(%i: index):
      %row = dsp.row %x[%i] : tensor<?x?xf32> -> tensor<?xf32>
      %reversed = dsp.reverse %row : tensor<?xf32>
      dsp.yield %reversed : tensor<?xf32>
    } : tensor<?x?xf32>
    ```
  }];
  let arguments = (ins Index:$count, Variadic<Index>:$lengths, UnitAttr:$piece);
  let results = (outs Variadic<Dsp_Array>:$results);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "$count ` ` `[` $lengths `]` $body attr-dict `:` type($results)";
}

def Dsp_FoldOp : Dsp_Op<"fold", [RecursiveMemoryEffects]> {
  let summary = "Steps a state through some terms";
  let description = [{
    For each index in turn, `terms` yields some values, and `step` makes the next state of the
    present one and those. Without terms this is an iteration. If it is `associative`, terms are
    states too and may be regrouped, and if also `commutative`, reordered. It may then lack an
    initial state, and starts from its first terms.

    ```mlir
    %sum = dsp.fold %n from(%zero : f32) {
    ^bb0(%i: index):
      %term = dsp.row %x[%i] : tensor<?xf32> -> f32
      dsp.yield %term : f32
    } step {
    ^bb0(%state: f32, %term: f32):
      %next = arith.addf %state, %term : f32
      dsp.yield %next : f32
    } : f32
    ```
  }];
  let arguments = (ins Index:$count, Variadic<AnyType>:$initial, UnitAttr:$associative,
                       UnitAttr:$commutative, UnitAttr:$piece);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$terms, SizedRegion<1>:$step);
  let assemblyFormat = [{
    $count (`from` `(` $initial^ `:` type($initial) `)`)? $terms `step` $step attr-dict `:`
    type($results)
  }];
}

def Dsp_RowOp : Dsp_PureOp<"row"> {
  let summary = "What lies under one index of an array's first axis";
  let description = [{
    That is a scalar for a vector, and otherwise an array with one axis less.

    ```mlir
    %row = dsp.row %x[%i] : tensor<?x4xf32> -> tensor<4xf32>
    ```
  }];
  let arguments = (ins Dsp_Array:$array, Index:$index);
  let results = (outs AnyType:$row);
  let assemblyFormat = "$array `[` $index `]` attr-dict `:` type($array) `->` type($row)";
}

def Dsp_DealOp : Dsp_PureOp<"deal"> {
  let summary = "Shares the rows of an array out among pieces";
  let description = [{
    The pieces are as even as can be, with the longer ones first. Each gets neighbouring rows, or if
    it is `interleaved`, every so many.
  }];
  let arguments = (ins Dsp_Array:$whole, UnitAttr:$interleaved);
  let results = (outs Variadic<Dsp_Array>:$pieces);
  let assemblyFormat = "$whole attr-dict `:` type($whole) `->` type($pieces)";
}

def Dsp_CollectOp : Dsp_PureOp<"collect"> {
  let summary = "The inverse of `dsp.deal`";
  let description = [{
    The rows of the pieces follow each other, or if it is `interleaved`, take turns.

    ```mlir
    %y = dsp.collect %a, %b : tensor<3xf32>, tensor<2xf32> -> tensor<5xf32>
    ```
  }];
  let arguments = (ins Variadic<Dsp_Array>:$pieces, UnitAttr:$interleaved);
  let results = (outs Dsp_Array:$whole);
  let assemblyFormat = "$pieces attr-dict `:` type($pieces) `->` type($whole)";
}

//===----------------------------------------------------------------------===//
// Rearrangements
//===----------------------------------------------------------------------===//

def Dsp_OffsetsOp : Dsp_PureOp<"offsets"> {
  let summary = "Each position's distance from the middle";
  let description = [{
    `y[i] = i - (length - 1) / 2`. Windows and ideal responses are written as functions of this odd
    sequence, which is how their symmetry is derived.

    ```mlir
    %m = dsp.offsets %taps : tensor<?xf64>
    ```
  }];
  let arguments = (ins Index:$length);
  let results = (outs 1DTensorOf<[F64]>:$result);
  let assemblyFormat = "$length attr-dict `:` type($result)";
}

def Dsp_CastOp : Dsp_PureOp<"cast"> {
  let summary = "The same array, with more or fewer lengths in its type";
  let description = [{
    It is `tensor.cast` without that operation's canonicalizations, one of which gives a loop the
    fixed length that its array starts with, even if the body changes it.

    ```mlir
    %y = dsp.cast %x : tensor<1xf32> -> tensor<?xf32>
    ```
  }];
  let arguments = (ins Dsp_Array:$x);
  let results = (outs Dsp_Array:$result);
  let assemblyFormat = "$x attr-dict `:` type($x) `->` type($result)";
}

def Dsp_ReshapeOp : Dsp_PureOp<"reshape"> {
  let summary = "The same elements, in row-major order, with other lengths";
  let description = [{
    The product of the sizes is the number of elements of `x`.

    ```mlir
    %y = dsp.reshape %x [%rows, %c4] : tensor<?xf32> -> tensor<?x4xf32>
    ```
  }];
  let arguments = (ins Dsp_Array:$x, Variadic<Index>:$sizes);
  let results = (outs Dsp_Array:$result);
  let assemblyFormat = "$x ` ` `[` $sizes `]` attr-dict `:` type($x) `->` type($result)";
}

def Dsp_RateOfOp : Dsp_PureOp<"rate", [AllTypesMatch<["x", "result"]>]> {
  let summary = "The same array, with a statement of its sample rate";
  let description = [{
    `x` has `up / down` times the rate of `source`. That is what an audio file of it is given.

    ```mlir
    %z = dsp.rate %y is %c147 over %c160 of %x : tensor<?xf32>, tensor<?xf32>
    ```
  }];
  let arguments = (ins Dsp_Array:$x, Index:$up, Index:$down, Dsp_Array:$source);
  let results = (outs Dsp_Array:$result);
  let assemblyFormat = "$x `is` $up `over` $down `of` $source attr-dict `:` type($x) `,` type($source)";
}

def Dsp_ReverseOp : Dsp_PureOp<"reverse", [AllTypesMatch<["x", "result"]>]> {
  let summary = "Reverses time";
  let description = [{
    `y[i] = x[len(x) - 1 - i]`.

    ```mlir
    %y = dsp.reverse %x : tensor<?xf32>
    ```
  }];
  let arguments = (ins Dsp_Array:$x);
  let results = (outs Dsp_Array:$result);
  let assemblyFormat = "$x attr-dict `:` type($x)";
}

def Dsp_DelayOp : Dsp_PureOp<"delay", [AllTypesMatch<["x", "result"]>]> {
  let summary = "Delays a signal, keeping its length";
  let description = [{
    `y[i] = x[i - samples]`, and 0 before that. `samples` is not negative.

    ```mlir
    %y = dsp.delay %x by %k : tensor<?xf32>
    ```
  }];
  let arguments = (ins Dsp_Array:$x, Index:$samples);
  let results = (outs Dsp_Array:$result);
  let assemblyFormat = "$x `by` $samples attr-dict `:` type($x)";
}

class Dsp_RateOp<string mnemonic> : Dsp_PureOp<mnemonic> {
  let arguments = (ins Dsp_Array:$x, Index:$factor, Index:$length);
  let results = (outs Dsp_Array:$result);
  let assemblyFormat = "$x `by` $factor `length` $length attr-dict `:` type($x) `->` type($result)";
}

def Dsp_UpsampleOp : Dsp_RateOp<"upsample"> {
  let summary = "Puts zeros between samples";
  let description = [{
    `y[i * factor] = x[i]`, and 0 elsewhere. `length` is `factor * len(x)`.

    ```mlir
    %y = dsp.upsample %x by %c3 length %c12 : tensor<4xf32> -> tensor<12xf32>
    ```
  }];
}

def Dsp_DownsampleOp : Dsp_RateOp<"downsample"> {
  let summary = "Keeps one sample of every few";
  let description = [{
    `y[i] = x[i * factor]`. `length` is `len(x) / factor`, rounded up.

    ```mlir
    %y = dsp.downsample %x by %c3 length %c4 : tensor<10xf32> -> tensor<4xf32>
    ```
  }];
}

def Dsp_TransposeOp : Dsp_PureOp<"transpose"> {
  let summary = "Reorders axes";
  let description = [{
    Axis `k` of the result is axis `axes[k]` of `x`.

    ```mlir
    %y = dsp.transpose %x [1, 0] : tensor<2x?xf32> -> tensor<?x2xf32>
    ```
  }];
  let arguments = (ins Dsp_Array:$x, DenseI64ArrayAttr:$axes);
  let results = (outs Dsp_Array:$result);
  let assemblyFormat = "$x $axes attr-dict `:` type($x) `->` type($result)";
}

def Dsp_PackOp : Dsp_PureOp<"pack"> {
  let summary = "Consecutive integers of an array, side by side in a word";
  let description = [{
    It reads `count` elements in row-major order from a position on. The first takes the lowest
    bits, an `i1` takes one bit, and the bits that are left over are 0.

    ```mlir
    %byte = dsp.pack 8 of %bits[%i] : tensor<?xi1>
    ```
  }];
  let arguments = (ins Dsp_Array:$x, Variadic<Index>:$position, I64Attr:$count);
  let results = (outs I64:$word);
  let assemblyFormat = "$count `of` $x `[` $position `]` attr-dict `:` type($x)";
}

def Dsp_UnpackOp : Dsp_PureOp<"unpack", [AllTypesMatch<["target", "result"]>]> {
  let summary = "Replaces the elements that a `dsp.pack` would read by those of a word";
  let description = [{
    The other elements of `target` stay as they are.

    ```mlir
    %y = dsp.unpack 8 of %byte into %bits[%i] : tensor<?xi1>
    ```
  }];
  let arguments = (ins I64:$word, Dsp_Array:$target, Variadic<Index>:$position, I64Attr:$count);
  let results = (outs Dsp_Array:$result);
  let assemblyFormat = "$count `of` $word `into` $target `[` $position `]` attr-dict `:` type($result)";
}

//===----------------------------------------------------------------------===//
// Filters and transforms
//===----------------------------------------------------------------------===//

def Dsp_ConvOp : Dsp_PureOp<"conv"> {
  let summary = "A stretch of a convolution";
  let description = [{
    `y[i] = sum(taps[k] * x[offset + i - k])` for `i < length`, over the terms whose sample exists.
    A causal filter has offset 0 and the length of `x`; the modes of `convolve` are other stretches.
    `history` is a filter's state: the samples just before `x`, oldest first.

    `symmetry` records that the taps are "even" or "odd" about their middle, and `autocorrelation`
    that this is the full convolution of a real signal with its own reverse.

    ```mlir
    %y = dsp.conv %x, %h offset %c0 length %n : tensor<?xf32>, tensor<31xf32> -> tensor<?xf32>
    ```
  }];
  let arguments = (ins Dsp_Signal:$x, Dsp_Signal:$taps, Index:$offset, Index:$length,
                       Optional<Dsp_Signal>:$history, OptionalAttr<StrAttr>:$symmetry,
                       UnitAttr:$autocorrelation);
  let results = (outs Dsp_Signal:$result);
  let assemblyFormat = [{
    $x `,` $taps `offset` $offset `length` $length (`history` `(` $history^ `:` type($history) `)`)?
    attr-dict `:` type($x) `,` type($taps) `->` type($result)
  }];
}

def Dsp_UpfirdnOp : Dsp_PureOp<"upfirdn"> {
  let summary = "Upsamples, filters and downsamples, without the terms that vanish";
  let description = [{
    `y[i]` is the sum of `taps[offset + i * down - n * up] * x[n]` for `i < length`, over the `n` for
    which both exist. `up` and `down` are positive, and `offset` is not negative.

    ```mlir
    %y = dsp.upfirdn %x, %h up %c3 down %c2 offset %c0 length %n
        : tensor<?xf32>, tensor<31xf32> -> tensor<?xf32>
    ```
  }];
  let arguments = (ins Dsp_FloatSignal:$x, Dsp_FloatSignal:$taps, Index:$up, Index:$down,
                       Index:$offset, Index:$length);
  let results = (outs Dsp_FloatSignal:$result);
  let assemblyFormat = [{
    $x `,` $taps `up` $up `down` $down `offset` $offset `length` $length
    attr-dict `:` type($x) `,` type($taps) `->` type($result)
  }];
}

def Dsp_IirOp : Dsp_PureOp<"iir", [AllTypesMatch<["x", "y"]>,
                                   AllTypesMatch<["state", "final_state"]>]> {
  let summary = "A cascade of recursive filters";
  let description = [{
    Each row of `b` and of `a` is a section in the transposed direct form II, with `a[s, 0]` taken
    as 1, and has a row of `state` that is one shorter: scipy's `zi`. Second-order sections have
    rows of three, and a transfer function is a single section.

    Coefficients and state have 64 bits, and so has the recursion unless `narrow` records that the
    signal's precision will do. The state is complex if the signal is; the coefficients may be.

    `responses` lets the kernel advance by a block of `L` samples at once. Real sections of order 1
    or 2 are taken in groups that have `N` states, the last padded with sections that do nothing.
    Row `[g, j]` is what group `g` makes of a 1 in place `j` of its `L` samples and then its `N`
    states: `L` outputs as whole vectors, and one more vector that starts with the final states.
    It has the precision of the recursion, and either all of the groups or none.

    ```mlir
    %y, %zf = dsp.iir %x, %b, %a state %zi
        : tensor<?xf32>, tensor<4x3xf64>, tensor<4x3xf64>, tensor<4x2xf64>
    ```
  }];
  let arguments = (ins Dsp_FloatSignal:$x, Dsp_WideMatrix:$b, Dsp_WideMatrix:$a,
                       Dsp_WideMatrix:$state, Optional<4DTensorOf<[F32, F64]>>:$responses,
                       UnitAttr:$narrow);
  let results = (outs Dsp_FloatSignal:$y, Dsp_WideMatrix:$final_state);
  let assemblyFormat = [{
    $x `,` $b `,` $a `state` $state (`responses` `(` $responses^ `:` type($responses) `)`)?
    attr-dict `:` type($x) `,` type($b) `,` type($a) `,` type($state)
  }];
}

def Dsp_LmsOp : Dsp_PureOp<"lms", [AllTypesMatch<["x", "y"]>,
                                   AllTypesMatch<["weights", "final_weights"]>]> {
  let summary = "A least-mean-squares adaptive filter";
  let description = [{
    For each `n`, with `u[k] = x[n - k]`: `s = sum(w * u)`, then
    `w += step * (desired[n] - s) * conj(u)` and `y[n] = gain * s`. The state is the weights, and
    the `history` of samples just before `x`, beyond which samples are 0.

    ```mlir
    %y, %w1 = dsp.lms %x, %d, %w0 step %mu gain %one
        : tensor<?xf32>, tensor<?xf32>, tensor<32xf32>, f32, f32
    ```
  }];
  let arguments = (ins Dsp_FloatSignal:$x, Dsp_FloatSignal:$desired, Dsp_FloatSignal:$weights,
                       Dsp_Float:$step, Dsp_Float:$gain, Optional<Dsp_FloatSignal>:$history);
  let results = (outs Dsp_FloatSignal:$y, Dsp_FloatSignal:$final_weights);
  let assemblyFormat = [{
    $x `,` $desired `,` $weights `step` $step `gain` $gain
    (`history` `(` $history^ `:` type($history) `)`)? attr-dict
    `:` type($x) `,` type($desired) `,` type($weights) `,` type($step) `,` type($gain)
  }];
}

def Dsp_DftOp : Dsp_PureOp<"dft"> {
  let summary = "The discrete Fourier transform along the last axis";
  let description = [{
    `kind` is "fft", "ifft", "rfft" or "irfft", and `norm` is "backward", "ortho" or "forward", as
    in `scipy.fft`. `points` is the size of the transform and `length` that of the result's last
    axis; the complex side of a real transform has `points / 2 + 1` bins. "fft" and "ifft" take real
    or complex input; `hermitian` records that it is real, so that half of the bins determine all.

    ```mlir
    %X = dsp.dft "rfft" %x points %c8 length %c5 norm "backward"
        : tensor<8xf32> -> tensor<5xcomplex<f32>>
    ```
  }];
  let arguments = (ins Dsp_FloatArray:$x, Index:$points, Index:$length, StrAttr:$kind,
                       StrAttr:$norm, UnitAttr:$hermitian);
  let results = (outs Dsp_FloatArray:$result);
  let assemblyFormat = [{
    $kind $x `points` $points `length` $length `norm` $norm attr-dict
    `:` type($x) `->` type($result)
  }];
}

def Dsp_KernelOp : Dsp_PureOp<"kernel", [IsolatedFromAbove]> {
  let summary = "Computes arrays of fixed shapes by code that is lowered already";
  let description = [{
    The body receives each input and then each result: an array as a flat buffer, in which a complex
    element takes two places, and a scalar as it is. It writes every element of the results.

    ```mlir
    %y = dsp.kernel(%x) : (tensor<2x2xf32>) -> tensor<4xf32> {
    ^bb0(%from: memref<?xf32>, %to: memref<?xf32>):
      %c0 = arith.constant 0 : index
      %all = vector.load %from[%c0] : memref<?xf32>, vector<4xf32>
      vector.store %all, %to[%c0] : memref<?xf32>, vector<4xf32>
      dsp.yield
    }
    ```
  }];
  let arguments = (ins Variadic<AnyTypeOf<[F32, F64, Index, Dsp_FloatArray]>>:$inputs);
  let results = (outs Variadic<StaticShapeTensorOf<[Dsp_Float]>>:$results);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "`(` $inputs `)` attr-dict `:` functional-type($inputs, results) $body";
}

//===----------------------------------------------------------------------===//
// Effects
//===----------------------------------------------------------------------===//

def Dsp_CheckOp : Dsp_Op<"check", [MemoryEffects<[MemWrite]>]> {
  let summary = "Ends the function with an error unless a condition holds";
  let description = [{
    Each `{}` in the message stands for the next of the details. Generated code returns an error
    code; it never aborts.

    ```mlir
    dsp.check %equal, "lengths differ: {} and {}" (%n, %m : index, index)
    ```
  }];
  let arguments = (ins I1:$condition, StrAttr:$message,
                       Variadic<AnyTypeOf<[Index, I64, F64]>>:$details);
  let assemblyFormat = "$condition `,` $message (`(` $details^ `:` type($details) `)`)? attr-dict";
}

def Dsp_PrintOp : Dsp_Op<"print", [MemoryEffects<[MemWrite]>]> {
  let summary = "Writes a value to standard output";
  let description = [{
    `element` is the language's name for the type, which says whether an integer has a sign.

    ```mlir
    dsp.print %x as "u8" : tensor<?xi8>
    ```
  }];
  let arguments = (ins AnyTypeOf<[Dsp_Scalar, Dsp_Array]>:$value, StrAttr:$element);
  let assemblyFormat = "$value `as` $element attr-dict `:` type($value)";
}

def Dsp_ExternOp : Dsp_Op<"extern"> {
  let summary = "Calls a C function that the program declares";
  let description = [{
    An array is passed as a pointer to its first element, and an index as a `size_t`. The function
    may write the arrays whose places `written` lists. The results are what it made of those, and
    then the scalar that it returns, if any. It may have any other effect.

    ```mlir
    %y, %peak = dsp.extern "scale"(%x, %n, %room) {written = array<i64: 2>}
        : (tensor<?xf32>, index, tensor<8xf32>) -> (tensor<8xf32>, f32)
    ```
  }];
  let arguments = (ins StrAttr:$callee, Variadic<AnyTypeOf<[Dsp_Scalar, Dsp_Array, Index]>>:$inputs,
                       DenseI64ArrayAttr:$written);
  let results = (outs Variadic<AnyTypeOf<[Dsp_Scalar, Dsp_Array]>>:$results);
  let assemblyFormat = "$callee `(` $inputs `)` attr-dict `:` functional-type($inputs, results)";
}

def Dsp_CallOp : Op<Dsp_Dialect, "call"> {
  let summary = "Calls a C function from lowered code";
  let description = [{
    A buffer is passed as a pointer to its first element, and an index as an `int64_t`. Buffers stay
    visible as operands until they are placed, so that their lifetimes are known.

    ```mlir
    %status = dsp.call "dsp_fft_f32"(%kind, %n, %rows, %in, %out)
        : (i32, index, index, memref<?xf32>, memref<?xf32>) -> i32
    ```
  }];
  let arguments = (ins StrAttr:$callee, Variadic<AnyType>:$inputs);
  let results = (outs Optional<AnyType>:$result);
  let assemblyFormat = "$callee `(` $inputs `)` attr-dict `:` functional-type($inputs, results)";
}
