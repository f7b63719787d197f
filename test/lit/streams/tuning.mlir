// RUN: %mlir-opt %s --pass-pipeline='builtin.module(stream-hoist)' \
// RUN:   | FileCheck %s --check-prefix=HOIST
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(stream-hoist,stream-setup)' \
// RUN:   | FileCheck %s --check-prefix=SETUP

#items = [{dsp.type = f32}]

// HOIST: dsp.check {{.*}} "always"
// HOIST: math.sqrt
// HOIST: stream.repeat
// HOIST: scf.if
// HOIST-NEXT: dsp.check {{.*}} "sometimes"

// The gain is read after the pause.
// SETUP: func.func @main(%[[GAIN:.*]]: tensor<1xf32>, %{{.*}}: tensor<1xi1>)
// SETUP-NOT: "always"
// SETUP: stream.take
// SETUP: tensor.extract %[[GAIN]]
// SETUP-NEXT: arith.mulf
// SETUP: "sometimes"
// SETUP: func.func @main.setup(%{{.*}}: f32) -> (f32, i1)
// SETUP: "always"
// SETUP: math.sqrt
func.func @main(%power: f32) attributes {stream.input = #items, stream.output = #items} {
  %zero = arith.constant 0.0 : f32
  stream.repeat {
    %is_valid = arith.cmpf oge, %power, %zero : f32
    dsp.check %is_valid, "always"
    %gain = math.sqrt %power : f32
    %x = stream.take : f32
    %y = arith.mulf %x, %gain : f32
    %is_negative = arith.cmpf olt, %x, %zero : f32
    scf.if %is_negative {
      %is_on = arith.cmpf ogt, %power, %zero : f32
      dsp.check %is_on, "sometimes"
    }
    stream.emit %y : f32
    stream.yield
  }
  return
}
