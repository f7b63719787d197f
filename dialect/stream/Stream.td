// The stream dialect: programs that take and emit items. Verifiers and passes are in C.

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Stream_Dialect : Dialect {
  let name = "stream";
  let cppNamespace = "::stream";
  let summary = "Pipelines of stages that take and emit items";
  let description = [{
    A stream is a function without results whose attributes `stream.input` and `stream.output`
    describe its items. An item has one or more components, each a scalar or an array of fixed
    shape. Between the operations of this dialect the code is ordinary: `scf`, `arith` and `dsp`.

    Each operation acts on the channels around it: those of the function, or on one side the
    channel of a `stream.pipe`. A take that finds the input ended does not return. It passes control
    to the innermost `stream.guard` of its stage, after which the stage's output ends in turn.
  }];
}

class Stream_Op<string mnemonic, list<Trait> traits = []> : Op<Stream_Dialect, mnemonic, traits> {
  let hasVerifier = 1;
  let extraClassDefinition = [{
    ::llvm::LogicalResult $cppClass::verify() { return verifyStreamInC(getOperation()); }
  }];
}

//===----------------------------------------------------------------------===//
// Items
//===----------------------------------------------------------------------===//

def Stream_TakeOp : Stream_Op<"take"> {
  let summary = "The components of the next item";
  let description = [{
    It waits for the item, and does not return if the input has ended.

    ```mlir
    %x = stream.take : f32
    ```
  }];
  let results = (outs Variadic<AnyType>:$item);
  let assemblyFormat = "attr-dict `:` type($item)";
}

def Stream_TakesOp : Stream_Op<"takes"> {
  let summary = "The next items, along a new first axis of each component";
  let description = [{
    `count` is not negative. `ready` promises that `stream.available` has counted them, so that
    they can be read where they lie.

    ```mlir
    %x = stream.takes %c64 : tensor<64xf32>
    ```
  }];
  let arguments = (ins Index:$count, UnitAttr:$ready);
  let results = (outs Variadic<AnyRankedTensor>:$items);
  let assemblyFormat = "$count attr-dict `:` type($items)";
}

def Stream_EmitOp : Stream_Op<"emit"> {
  let summary = "Hands on one item, and returns when another is wanted";
  let description = [{
    There is an operand for each component of the item.

    ```mlir
    stream.emit %y : f32
    ```
  }];
  let arguments = (ins Variadic<AnyType>:$item);
  let assemblyFormat = "$item attr-dict `:` type($item)";
}

def Stream_EmitsOp : Stream_Op<"emits"> {
  let summary = "Hands on the items along the first axis, of which all components have as many";
  let description = [{
    It is a `stream.emit` of each in turn.

    ```mlir
    stream.emits %y : tensor<?xf32>
    ```
  }];
  let arguments = (ins Variadic<AnyRankedTensor>:$items);
  let assemblyFormat = "$items attr-dict `:` type($items)";
}

def Stream_AvailableOp : Stream_Op<"available"> {
  let summary = "How many items can be taken without waiting";
  let description = [{
    It also promises the stage before that `needed` more items will be taken, if the input has
    them. With `waits`, it first waits for one item as a take does, and so gives at least 1.

    ```mlir
    %n = stream.available %needed {waits}
    ```
  }];
  let arguments = (ins Index:$needed, UnitAttr:$waits);
  let results = (outs Index:$count);
  let assemblyFormat = "$needed attr-dict";
}

def Stream_WantedOp : Stream_Op<"wanted"> {
  let summary = "How many more items the next stage is certain to take";
  let description = [{
    It is at least 1, and at most 2^40, which stands for no limit. A stage that takes only what it
    needs for that many outputs never reads ahead past the end of a computer.

    ```mlir
    %n = stream.wanted
    ```
  }];
  let results = (outs Index:$count);
  let assemblyFormat = "attr-dict";
}

def Stream_PromiseOp : Stream_Op<"promise"> {
  let summary = "Declares that any n items give at most per_item * n + extra";
  let description = [{
    It stands in the function's own block. `stream-bound` removes it, and records the bound if the
    operands are constants by then.

    ```mlir
    stream.promise %per_item, %extra
    ```
  }];
  let arguments = (ins F64:$per_item, F64:$extra);
  let assemblyFormat = "$per_item `,` $extra attr-dict";
}

//===----------------------------------------------------------------------===//
// Composition
//===----------------------------------------------------------------------===//

def Stream_YieldOp
    : Op<Stream_Dialect, "yield",
         [Pure, Terminator,
          ParentOneOf<["RepeatOp", "GuardOp", "AttemptOp", "PipeOp", "CausalOp"]>]> {
  let summary = "Ends a region";
  let description = [{
    Its values are the next state of a `stream.repeat`, the output of a `stream.causal`, and
    otherwise the results of the operation around it.
  }];
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

def Stream_RepeatOp : Stream_Op<"repeat"> {
  let summary = "Runs round after round, for as long as there is input";
  let description = [{
    The body receives the state and yields the next. What follows a repeat is never reached.

    A fused round runs only if all its input is available and all its output is wanted. Otherwise
    `edge` runs, which does the same an item at a time; `trails` says that it may take after its
    last emit.

    ```mlir
    stream.repeat(%zero : f32) {
    ^bb0(%total: f32):
      %x = stream.take : f32
      %next = arith.addf %total, %x : f32
      stream.emit %next : f32
      stream.yield %next : f32
    }
    ```
  }];
  let arguments = (ins Variadic<AnyType>:$state, UnitAttr:$trails);
  let regions = (region SizedRegion<1>:$body, MaxSizedRegion<1>:$edge);
  let assemblyFormat = "(`(` $state^ `:` type($state) `)`)? $body (`edge` $edge^)? attr-dict";
}

def Stream_GuardOp : Stream_Op<"guard"> {
  let summary = "Runs its body, and `finally` if the input ends meanwhile";
  let description = [{
    `finally` does not return: at its end, or at a take, the end of the input passes on to the
    guard around this one.

    ```mlir
    stream.guard {
      stream.keep 0, %held : f32
      %x = stream.take : f32
      stream.yield
    } finally {
      %last = stream.recall 0 : f32
      stream.emit %last : f32
      stream.yield
    }
    ```
  }];
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$body, SizedRegion<1>:$finally);
  let assemblyFormat = "$body `finally` $finally attr-dict (`:` type($results)^)?";
}

def Stream_AttemptOp : Stream_Op<"attempt"> {
  let summary = "A branch whose first arm gives way to the second if a check in it fails";
  let description = [{
    What the body has taken by then is put back. So it takes only items that are available, and
    emits only after its last check.

    ```mlir
    %next = stream.attempt %is_whole {
      dsp.check %is_in_range, "out of range"
      stream.yield %fast : f32
    } otherwise {
      stream.yield %slow : f32
    } : f32
    ```
  }];
  let arguments = (ins I1:$condition);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$body, SizedRegion<1>:$otherwise);
  let assemblyFormat = "$condition $body `otherwise` $otherwise attr-dict (`:` type($results)^)?";
}

def Stream_PipeOp : Stream_Op<"pipe"> {
  let summary = "Gives the consumer what the producer emits";
  let description = [{
    The consumer runs, and the producer only while the consumer waits for an item. `computer` is
    "producer" or "consumer" if that side may end, and the pipe then ends with its results.
    `threaded` asks for a thread boundary.

    ```mlir
    %first = stream.pipe {
      stream.repeat {
        stream.emit %one : f32
        stream.yield
      }
      stream.yield
    } into {
      %x = stream.take : f32
      stream.yield %x : f32
    } {computer = "consumer"} : f32
    ```
  }];
  let arguments = (ins OptionalAttr<StrAttr>:$computer, UnitAttr:$threaded);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$producer, SizedRegion<1>:$consumer);
  let assemblyFormat = "$producer `into` $consumer attr-dict (`:` type($results)^)?";
}

def Stream_CausalOp : Stream_Op<"causal"> {
  let summary = "A function of whole signals, as a stage";
  let description = [{
    The body receives each component of all the items that will ever come, with time as its one
    axis of unknown length, and yields those of the output. `items` gives their types without the
    axis of time; at the top of a function it may be left out, and the function's output then
    follows. What follows this operation is never reached.

    ```mlir
    stream.causal {
    ^bb0(%x: tensor<?xf32>):
      %y = dsp.delay %x by %c3 : tensor<?xf32>
      stream.yield %y : tensor<?xf32>
    } {items = [f32]}
    ```
  }];
  let arguments = (ins OptionalAttr<TypeArrayAttr>:$items);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "$body attr-dict";
}

//===----------------------------------------------------------------------===//
// Variables that outlive a stage
//===----------------------------------------------------------------------===//

def Stream_KeepOp : Stream_Op<"keep"> {
  let summary = "Leaves a value where `stream.recall` finds it if the stage goes no further";
  let description = [{
    It comes just before an operation at which the stage may be left. An array is not copied.
    A variable is read by a `finally`; or if it is `shared`, after the pipe that dropped the stage.

    ```mlir
    stream.keep 0, %count : i64
    ```
  }];
  let arguments = (ins I64Attr:$variable, AnyType:$value, UnitAttr:$shared);
  let assemblyFormat = "$variable `,` $value attr-dict `:` type($value)";
}

def Stream_RecallOp : Stream_Op<"recall"> {
  let summary = "The value that was last kept in a variable";
  let description = [{
    `variable` is the number that a `stream.keep` has used.

    ```mlir
    %count = stream.recall 0 : i64
    ```
  }];
  let arguments = (ins I64Attr:$variable);
  let results = (outs AnyType:$value);
  let assemblyFormat = "$variable attr-dict `:` type($value)";
}

//===----------------------------------------------------------------------===//
// Lowered streams
//===----------------------------------------------------------------------===//

def Stream_FrameOp : Stream_Op<"frame", [Pure]> {
  let summary = "The memory that holds a stream's channels and scalars between calls";
  let description = [{
    It occurs only in lowered code. `lib/runtime/frame.h` has the layout of its start.

    ```mlir
    %frame = stream.frame : !llvm.ptr
    ```
  }];
  let results = (outs AnyType:$pointer);
  let assemblyFormat = "attr-dict `:` type($pointer)";
}

def Stream_MarkOp : Stream_Op<"mark"> {
  let summary = "Makes this the place at which a context goes on";
  let description = [{
    It gives true, and gives false whenever a jump to the context brings control back here.

    ```mlir
    %is_first = stream.mark 1
    ```
  }];
  let arguments = (ins I64Attr:$context);
  let results = (outs I1:$is_first);
  let assemblyFormat = "$context attr-dict";
}

def Stream_JumpOp : Stream_Op<"jump"> {
  let summary = "Goes on at the latest mark of a context";
  let description = [{
    Context 0 is the caller: the function returns, and its next call goes on at that mark.

    ```mlir
    stream.jump 1
    ```
  }];
  let arguments = (ins I64Attr:$context);
  let assemblyFormat = "$context attr-dict";
}
