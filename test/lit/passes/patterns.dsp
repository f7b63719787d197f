# RUN: dsp-opt %s -O0 > %t.mlir
# RUN: %mlir-opt --pass-pipeline='builtin.module(canonicalize)' %t.mlir | FileCheck %s --check-prefix=FUSED
# RUN: %mlir-opt --pass-pipeline='builtin.module(canonicalize,dsp-expand-patterns)' %t.mlir | FileCheck %s --check-prefix=NEST
# RUN: %mlir-opt --pass-pipeline='builtin.module(flow-from-patterns,flow-check)' %t.mlir | FileCheck %s --check-prefix=GRAPH

def main(x: f32[16], y: f32[16]) { return reduce(add, 0, map(|p| p.0 * p.1, zip(x, y))); }

# FUSED-NOT: dsp.each
# FUSED:     dsp.fold
# FUSED:     arith.mulf
# FUSED:     step
# FUSED:     arith.addf
# FUSED:     commutative

# NEST-NOT: dsp.map
# NEST:     dsp.reduce "add"

# GRAPH:     flow.actor "dearray.1"
# GRAPH:     flow.actor "dearray.2"
# GRAPH:     flow.actor "map.3"
# GRAPH-NOT: rearray
# GRAPH:     flow.actor "reduce.4"
# GRAPH:     flow.output "result.1"
