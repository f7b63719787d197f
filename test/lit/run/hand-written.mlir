// IR from elsewhere runs: its calls are inlined, and its parameters go by their numbers.
// RUN: dsp-opt run %s arg0=[1,2,3] | FileCheck %s --match-full-lines
// CHECK: 3 2 1

func.func private @backwards(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = dsp.reverse %x : tensor<?xf32>
  return %y : tensor<?xf32>
}

func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = call @backwards(%x) : (tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// RUN: not dsp-opt run %s --entry absent 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: error: there is no function 'absent' to start from

// RUN: not dsp-opt run %s --entry buffers 2>&1 | FileCheck %s --check-prefix=BUFFERS
// BUFFERS: hand-written.mlir:[[@LINE+1]]:1: error: the entry point must be one block that takes and returns scalars and tensors
func.func @buffers(%x: memref<4xf32>) {
  return
}
