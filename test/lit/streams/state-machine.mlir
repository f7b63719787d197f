// The plain lowering, pass by pass, and the program that it gives.
// RUN: %mlir-opt %s | %mlir-opt --pass-pipeline='builtin.module(stream-unfold)' \
// RUN:   | FileCheck %s --check-prefix=UNFOLDED
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(dsp-lower)' | FileCheck %s --check-prefix=LOWERED
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(dsp-lower, dsp-lower-affine, \
// RUN:   dsp-hosted-interface, convert-scf-to-cf, dsp-lower-effects, stream-resume)' \
// RUN:   | FileCheck %s --check-prefix=MACHINE
// RUN: not %mlir-opt %s --pass-pipeline='builtin.module(stream-resume)' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=EARLY
// RUN: dsp-opt run %s -O0 in=[1,2,3,4,5] | FileCheck %s --match-full-lines

// UNFOLDED-NOT:     stream.repeat
// UNFOLDED-COUNT-2: scf.condition(%true

// LOWERED:     stream.frame_size
// LOWERED-NOT: stream.{{take|emit|pipe|guard|keep|recall}}
// LOWERED:     stream.mark 1
// LOWERED:     stream.jump 2

// MACHINE:     func.func @main({{.*}}: !llvm.ptr {llvm.noalias}) -> i32
// MACHINE-NOT: stream.{{mark|jump|frame :}}

// EARLY: error: a state machine needs a stream that has been lowered

// The running sums, with the last once more, reversed in pairs.
// CHECK:      3
// CHECK-NEXT: 1
// CHECK-NEXT: 10
// CHECK-NEXT: 6
// CHECK-NEXT: 15
// CHECK-NEXT: 15
func.func @main()
    attributes {stream.input = [{dsp.type = f32}], stream.output = [{dsp.type = f32}]} {
  %zero = arith.constant 0.0 : f32
  %c2 = arith.constant 2 : index
  stream.pipe {
    stream.guard {
      stream.repeat(%zero : f32) {
      ^bb0(%total: f32):
        stream.keep 0, %total : f32
        %x = stream.take : f32
        %next = arith.addf %total, %x : f32
        stream.emit %next : f32
        stream.yield %next : f32
      }
      stream.yield
    } finally {
      %last = stream.recall 0 : f32
      stream.emit %last : f32
      stream.yield
    }
    stream.yield
  } into {
    stream.repeat {
      %pair = stream.takes %c2 : tensor<2xf32>
      %swapped = dsp.reverse %pair : tensor<2xf32>
      stream.emits %swapped : tensor<2xf32>
      stream.yield
    }
    stream.yield
  }
  return
}
