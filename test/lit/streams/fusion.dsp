# Stages of constant rates become one repeat, whose round is their period.
# RUN: dsp-opt %s -O0 | %mlir-opt --pass-pipeline='builtin.module(stream-fusion)' | FileCheck %s
# RUN: dsp-opt %s -O0 --entry edge | %mlir-opt --pass-pipeline='builtin.module(stream-fusion)' \
# RUN:   | FileCheck %s --check-prefix=EDGE
# RUN: dsp-opt %s -O0 --entry inlined | %mlir-opt --pass-pipeline='builtin.module(stream-fusion)' \
# RUN:   | FileCheck %s --check-prefix=INLINED
# RUN: dsp-opt %s --entry apart --explain 2>&1 >/dev/null | FileCheck %s --check-prefix=APART

stream sums(n): i32 -> i32 { repeat { emit i32(sum(takes n)); } }
stream twice(): i32 -> i32 { repeat { let x = take; emit x; emit -x; } }

# CHECK-NOT:  stream.pipe
# CHECK:      stream.repeat
# CHECK:      stream.takes {{.*}} : tensor<15xi32>
# CHECK-NOT:  stream.
# CHECK:      stream.emit {{.*}} : i32
# CHECK-NEXT: stream.yield
# CHECK-NOT:  edge
stream main(): i32 -> i32 { sums(3) >>> sums(5); }

# An output is due before the period's last input, so ragged ends run as they were written.
# EDGE: stream.repeat
# EDGE: stream.takes {{.*}} : tensor<3xi32>
# EDGE: stream.emits {{.*}} : tensor<2xi32>
# EDGE: } edge {
# EDGE: stream.pipe
stream edge(): i32 -> i32 { twice() >>> sums(3); }

stream positive(): i32 -> i32 { repeat { let x = take; if x > 0 { emit x; } } }

# A round that takes one item runs in the place of the emit, whatever the rates are.
# INLINED-NOT:     stream.pipe
# INLINED:         scf.if
# INLINED-COUNT-2: stream.emit
stream inlined(): i32 -> i32 { positive() >>> twice(); }

stream apart(): i32 -> i32 {
  # APART: [[@LINE-9]]:56: remark: [stream-fusion missed] this stage moves more items on one side of a branch than on the other
  # APART: remark: [stream-fusion missed] this stage is a computer, which may end at any item
  positive() >>> { emits takes 9; };
}
