// RUN: %mlir-opt %s --split-input-file --verify-diagnostics --pass-pipeline='builtin.module(flow-check)'

func.func @plain() {
  // expected-error @+1 {{belongs in a function with the attribute 'flow.parameters'}}
  %0 = flow.input "x"
  return
}

// -----

func.func @unknown() attributes {flow.parameters = []} {
  // expected-error @+1 {{names a parameter that 'flow.parameters' does not list}}
  %0 = flow.input "x" {outputs = [{token = f32, rate = {phases = array<i64: 1, 1>, times = ["p"]}}]}
  return
}

// -----

func.func @rate() attributes {flow.parameters = []} {
  // expected-error @+1 {{must receive and yield the tokens of its ports}}
  %0 = flow.actor "a" attributes {inputs = [{token = f32, rate = {phases = array<i64: 1, 2>}}]} {
  ^bb0(%phase: index, %x: tensor<3xf32>):
    flow.yield
  }
  return
}

// -----

func.func @types() attributes {flow.parameters = []} {
  %0 = flow.input "x" {outputs = [{token = f32, rate = {phases = array<i64: 1, 1>}}]}
  %1 = flow.output "y" {inputs = [{token = f64, rate = {phases = array<i64: 1, 1>}}]}
  // expected-error @+1 {{must have tokens of one type}}
  flow.channel %0[0] -> %1[0]
  return
}

// -----

func.func @open() attributes {flow.parameters = []} {
  // expected-error @+1 {{'y' of 'y' needs one channel, not 0}}
  %0 = flow.output "y" {inputs = [{name = "y", token = f32, rate = {phases = array<i64: 1, 1>}}]}
  return
}
