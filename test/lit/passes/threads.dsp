# A parallel loop becomes a function that runs one share of its turns, with one worker's buffers.
# DEFINE: %{threads} = sed 's/^module {/module attributes {dsp.settings = {threads = 4}} {/'
# DEFINE: %{passes} = dsp-lower,canonicalize,dsp-lower-affine

# RUN: dsp-opt %s | %{threads} | %mlir-opt --pass-pipeline='builtin.module(%{passes})' \
# RUN:   | FileCheck %s --check-prefix=MARK
# MARK: } {dsp.parallel = 0 : i64}

# RUN: dsp-opt %s | %{threads} \
# RUN:   | %mlir-opt --pass-pipeline='builtin.module(%{passes},dsp-c-interface)' 2>&1 \
# RUN:   | FileCheck %s --check-prefixes=CHECK,WORK --implicit-check-not=memref.alloc
# RUN: dsp-opt %s | %{threads} \
# RUN:   | %mlir-opt --pass-pipeline='builtin.module(%{passes},dsp-hosted-interface)' 2>&1 \
# RUN:   | FileCheck %s --check-prefixes=CHECK,HEAP --implicit-check-not=memref.alloc
# CHECK: remark: [threads] up to 4 threads
# HEAP: dsp.call "dsp_prepare_workers"
# CHECK: dsp.call "fork.part.main.0"
# CHECK: func.func @part.main.0(%[[WORKER:arg0]]: index, %arg1: index, %arg2: index, {{.*}}!llvm.ptr {llvm.noalias}
# CHECK: scf.for
# WORK: arith.muli %{{.*}}, %[[WORKER]] :
# HEAP: arith.addi %[[WORKER]]
# WORK: llvm.getelementptr
# HEAP: dsp.call "dsp_reserve"
def main(x: f32[,]) {
  var y = x;
  for row in 0..len(x) { y[row] = x[row] * 2; }
  return y;
}
