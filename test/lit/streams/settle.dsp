# A window whose length is a parameter gets a fixed type once that parameter is known.
# RUN: dsp-opt %s n=3 -O0 | %mlir-opt --pass-pipeline='builtin.module(stream-settle)' | FileCheck %s

# CHECK: stream.repeat({{.*}} : tensor<3xf32>, tensor<?xf32>)
stream main(n: i64): f32 -> f32 {
  var window = zeros(n, f32);
  var recent = zeros(0, f32);
  repeat {
    window = concatenate((window[1:], [take]));
    recent = concatenate((recent, window))[-7:];
    emit sum(recent);
  }
}
