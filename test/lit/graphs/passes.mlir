// RUN: %mlir-opt %s --pass-pipeline='builtin.module(flow-stages,flow-check)' | FileCheck %s --check-prefix=STAGES
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(flow-stages,flow-map)' | FileCheck %s --check-prefix=MAP
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(flow-stages,flow-map,flow-outline)' \
// RUN:   | FileCheck %s --check-prefix=OUTLINE
// RUN: dsp-opt run %s 'in=[1,2,3,4,5,6]' | FileCheck %s --check-prefix=RESULT

// STAGES: flow.actor "pairs" attributes {inputs = [{name = "in", rate = {phases = array<i64: 1, 2>}
// STAGES-NOT: stream.

// MAP: flow.cluster "pairs+total"(%{{.*}}, %{{.*}})
// MAP-NEXT: ^bb0(%{{.*}}: index, %[[STATE:.*]]: f32, %{{.*}}: tensor<2xf32>):
// MAP: %[[PRODUCT:.*]] = arith.mulf
// MAP: arith.addf %[[STATE]], %[[PRODUCT]]

// OUTLINE: func.func @main() -> f32
// OUTLINE-NOT: flow.
// OUTLINE: func.func @"main.4.pairs+total"(%{{.*}}: tensor<2xi64>, %{{.*}}: f32, %{{.*}}: tensor<?xf32>) -> (f32, tensor<?xf32>)

// RESULT: 2
// RESULT-NEXT: 14
// RESULT-NEXT: 44
#once = {phases = array<i64: 1, 1>}
#in = [{name = "in", token = f32, rate = #once}]
#out = [{name = "out", token = f32, rate = #once}]
func.func @main() attributes {flow.parameters = []} {
  %zero = arith.constant 0.0 : f32
  %pairs = flow.stage "pairs" attributes {inputs = #in, outputs = #out} {
    stream.repeat {
      %a = stream.take : f32
      %b = stream.take : f32
      %product = arith.mulf %a, %b : f32
      stream.emit %product : f32
      stream.yield
    }
    flow.yield
  }
  %total = flow.actor "total"(%zero : f32) attributes {inputs = #in, outputs = #out} {
  ^bb0(%phase: index, %sum: f32, %x: f32):
    %next = arith.addf %sum, %x : f32
    flow.yield %next, %next : f32, f32
  }
  %in = flow.input "in" {outputs = #out}
  %out = flow.output "out" {inputs = #in}
  flow.channel %in[0] -> %pairs[0]
  flow.channel %pairs[0] -> %total[0]
  flow.channel %total[0] -> %out[0]
  return
}
