# Emitted IR runs as its source does: names, defaults and unsigned types survive.
# RUN: dsp-opt %s -O0 > %t.mlir
# RUN: dsp-opt run %t.mlir bytes=[1,200] | FileCheck %s
# CHECK: {{^}}51 250{{$}}

def main(bytes: u8[], bias: u8 = 50) { return bytes + bias; }
