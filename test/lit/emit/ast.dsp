# The syntax tree shows precedence, and each node's position.
# RUN: dsp-opt %s --emit=ast | FileCheck %s --strict-whitespace --match-full-lines

def main(x: f32[]) { return 1 - x^2; }

#      CHECK:Function main @4:5
# CHECK-NEXT:  Parameter x @4:10
# CHECK-NEXT:    Type f32 @4:13
# CHECK-NEXT:      Omitted
# CHECK-NEXT:  Body
# CHECK-NEXT:    Jump return @4:22
# CHECK-NEXT:      Binary - @4:31
# CHECK-NEXT:        Literal 1 @4:29
# CHECK-NEXT:        Binary ^ @4:34
# CHECK-NEXT:          Name x @4:33
# CHECK-NEXT:          Literal 2 @4:35
