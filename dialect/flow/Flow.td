// The flow dialect: graphs of actors that exchange tokens. Verifiers and passes are in C.

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Flow_Dialect : Dialect {
  let name = "flow";
  let cppNamespace = "::flow";
  let summary = "Parametric and cyclo-static dataflow graphs";
  let description = [{
    A graph is a function whose attribute `flow.parameters` lists the names of the parameters that
    its actors set. Its block holds the operations of this dialect, among ordinary code that computes
    their constants. A token is a scalar or an array of fixed shape.

    A port is a dictionary with `name`, `token` (a type), `element` where an integer has no sign,
    and `rate`. A rate or a time is a dictionary with `phases`, which holds pairs of a number of
    phases and their value, and `times`, the names of the parameters that multiply each value.
  }];
}

class Flow_Op<string mnemonic, list<Trait> traits = []> : Op<Flow_Dialect, mnemonic, traits> {
  let hasVerifier = 1;
  let extraClassDefinition = [{
    ::llvm::LogicalResult $cppClass::verify() { return verifyFlowInC(getOperation()); }
  }];
}

// Channels and clusters name an actor by its result.
class Flow_Node<string mnemonic> : Flow_Op<mnemonic> {
  let arguments = (ins StrAttr:$name);
  let results = (outs NoneType:$actor);
  let assemblyFormat = "$name attr-dict";
}

def Flow_ActorOp : Flow_Node<"actor"> {
  let summary = "Fires whenever its inputs hold enough tokens";
  let description = [{
    The body is one firing. It receives the phase, the value of each parameter that `reads` names,
    the state, and the tokens of each of its `inputs`. It yields the next state and the tokens of
    each of its `outputs`. Tokens lie along a new first axis, which a port of rate 1 may leave out.

    Each entry of `sets` makes one part of the state a parameter, whose value is sent to its users
    after each `period` firings. `time`, `operation` and `pin` guide the mapping, which adds `core`.

    ```mlir
    %sum = flow.actor "sum"(%zero : f32) attributes {
      inputs = [{name = "x", token = f32, rate = {phases = array<i64: 1, 1>}}],
      outputs = [{name = "y", token = f32, rate = {phases = array<i64: 1, 1>}}]
    } {
    ^bb0(%phase: index, %total: f32, %x: f32):
      %next = arith.addf %total, %x : f32
      flow.yield %next, %next : f32, f32
    }
    ```
  }];
  let arguments = (ins StrAttr:$name, Variadic<AnyType>:$state);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "$name (`(` $state^ `:` type($state) `)`)? attr-dict-with-keyword $body";
}

def Flow_StageOp : Flow_Node<"stage"> {
  let summary = "A stream that serves as an actor";
  let description = [{
    The body takes from its one input and emits to its one output. `flow-stages` finds the rates and
    makes it a `flow.actor`.
  }];
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "$name attr-dict-with-keyword $body";
}

def Flow_InputOp : Flow_Node<"input"> {
  let summary = "An input of the graph, as an actor with one output";
  let description = [{
    Channels start from it as from any actor. Its tokens come from the file of that `name`.
  }];
}

def Flow_OutputOp : Flow_Node<"output"> {
  let summary = "An output of the graph, as an actor with one input";
  let description = [{
    The tokens of the channel that ends at it are one of the graph's results.
  }];
}

def Flow_ChannelOp : Flow_Op<"channel"> {
  let summary = "Carries tokens from an output of one actor to an input of another";
  let description = [{
    Each input has one channel. An output may have several, and each gets all its tokens.

    ```mlir
    flow.channel %a[0] -> %b[1] with %tokens : tensor<2xf32>
    ```
  }];
  let arguments = (ins NoneType:$from, NoneType:$to, Optional<AnyRankedTensor>:$tokens,
                       I64Attr:$output, I64Attr:$input);
  let assemblyFormat = [{
    $from `[` $output `]` `->` $to `[` $input `]` (`with` $tokens^ `:` type($tokens))? attr-dict
  }];
}

def Flow_ClusterOp : Flow_Node<"cluster"> {
  let summary = "Several actors fused into one";
  let description = [{
    The body is as an actor's, and fires each member as often as their local solution says. Its
    state is that of the members and then the tokens that stay on channels between them. It has a
    port for each channel that enters or leaves, in the order of the channels.

    The members remain, and fire by themselves once the input has ended.
  }];
  let arguments = (ins StrAttr:$name, Variadic<NoneType>:$members);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "$name `(` $members `)` attr-dict-with-keyword $body";
}

def Flow_YieldOp : Op<Flow_Dialect, "yield", [Pure, Terminator]> {
  let summary = "Ends a firing";
  let description = [{
    Its values are the next state, and then the tokens of each output.
  }];
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}
