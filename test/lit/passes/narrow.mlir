// RUN: %mlir-opt %s --split-input-file \
// RUN:   --pass-pipeline='builtin.module(dsp-narrow-floats,dsp-narrow-integers,canonicalize)' \
// RUN:   | FileCheck %s

module attributes {dsp.settings = {narrow_addresses}} {
  // CHECK-LABEL: @fits
  // CHECK:       scf.for {{.*}} : i32 {
  // CHECK:         arith.remsi {{.*}} : i32
  // CHECK-NOT:   dsp.check
  func.func @fits(%x: memref<?xf32>, %size: i16, %value: f32) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c7 = arith.constant 7 : index
    %n = arith.index_cast %size : i16 to index
    scf.for %i = %c0 to %n step %c1 {
      %at = arith.remsi %i, %c7 : index
      %inside = arith.cmpi slt, %at, %c7 : index
      dsp.check %inside, "out of range"
      memref.store %value, %x[%at] : memref<?xf32>
    }
    return
  }

  // The quotient would fit, but the product does not.
  // CHECK-LABEL: @may_not_fit
  // CHECK:       arith.muli {{.*}} : i64
  // CHECK:       arith.divsi {{.*}} : i64
  func.func @may_not_fit(%size: i32) -> i64 {
    %up = arith.constant 147 : i64
    %down = arith.constant 160 : i64
    %n = arith.extsi %size : i32 to i64
    %time = arith.muli %n, %up : i64
    %count = arith.divsi %time, %down : i64
    return %count : i64
  }

  // The last step may pass the greatest i32.
  // CHECK-LABEL: @steps_too_far
  // CHECK:       scf.for {{.*}} step %c4 {
  func.func @steps_too_far(%x: memref<?xf32>, %size: i32, %value: f32) {
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %n = arith.index_cast %size : i32 to index
    scf.for %i = %c0 to %n step %c4 {
      memref.store %value, %x[%i] : memref<?xf32>
    }
    return
  }
}

// -----

module attributes {dsp.settings = {soft_doubles}} {
  // CHECK-LABEL: @factor
  // CHECK-NOT:   f64
  // CHECK:       math.sqrt {{.*}} : f32
  // CHECK-NOT:   f64
  func.func @factor(%n: i64) -> f32 {
    %one = arith.constant 1.0 : f64
    %real = arith.sitofp %n : i64 to f64
    %root = math.sqrt %real : f64
    %scale = arith.divf %one, %root : f64
    %y = arith.truncf %scale : f64 to f32
    return %y : f32
  }

  // CHECK-LABEL: @leaves_the_range
  // CHECK:       arith.divf {{.*}} : f64
  func.func @leaves_the_range(%n: i64) -> f32 {
    %huge = arith.constant 1.0e45 : f64
    %real = arith.sitofp %n : i64 to f64
    %scale = arith.divf %huge, %real : f64
    %y = arith.truncf %scale : f64 to f32
    return %y : f32
  }

  // The second buffer is read for a sum in f64.
  // CHECK-LABEL: @storage
  // CHECK:       memref.alloc() : memref<4xf32>
  // CHECK:       memref.alloc() : memref<5xf64>
  func.func @storage(%x: f32, %i: index, %k: index) -> (f32, f64) {
    %rounded = memref.alloc() : memref<4xf64>
    %summed = memref.alloc() : memref<5xf64>
    %wide = arith.extf %x : f32 to f64
    memref.store %wide, %rounded[%i] : memref<4xf64>
    memref.store %wide, %summed[%i] : memref<5xf64>
    %a = memref.load %rounded[%k] : memref<4xf64>
    %b = memref.load %summed[%k] : memref<5xf64>
    %y = arith.truncf %a : f64 to f32
    %sum = arith.addf %b, %b : f64
    return %y, %sum : f32, f64
  }
}
