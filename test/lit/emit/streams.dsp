# What the front end makes of a stream.
# RUN: dsp-opt %s --emit=ast | FileCheck %s --check-prefix=AST
# RUN: dsp-opt %s -O0 | FileCheck %s

struct Stereo { left: f32, right: f32 }

# AST:      Extern note
# AST-NEXT:   Parameter x
extern def note(x: u8);

# AST:      Stream count
# AST-NEXT:   NoTable
# AST-NEXT:   Parameter n
# AST-NEXT:     Ref
@no_table
stream count(ref n) {
  repeat {
    emit u8(take.left);
    n += 1;
  }
}

# AST:      Stream main
# AST-NEXT:   Input Stereo
# AST-NEXT:   Output u8
# AST-NEXT:   Bound
# AST:          Repeat repeat
# AST:            Pipe >>>
# AST-NEXT:         Call count
# AST-NEXT:           Ref
# AST-NEXT:             Name n
# AST-NEXT:         Stage {
# AST:                  For for
# AST-NEXT:               Table
# AST:                    Take take
# AST:            Finally
# AST-NEXT:         Emit emit

# CHECK-LABEL: func.func @main()
# CHECK-SAME: stream.bound_extra = 2 : i64, stream.bound_inputs = 3 : i64, stream.bound_outputs = 1 : i64
# CHECK-SAME: stream.input = [{dsp.name = "in.left", dsp.type = f32}, {dsp.name = "in.right", dsp.type = f32}]
# CHECK-SAME: stream.output = [{dsp.element = "u8", dsp.type = i8}]
stream main(): Stereo -> u8 bound 1 / 3, 2 {
  var n = 0;
  var unread = 0;
  # CHECK: stream.guard
  # CHECK: stream.repeat
  repeat {
    unread += 1;
    # CHECK: stream.pipe
    # CHECK:   stream.take : f32, f32
    # CHECK:   stream.keep {{.*}} {shared}
    # CHECK:   stream.emit
    # CHECK:   {stream.table = false}
    # CHECK: } into {
    # CHECK:   dsp.extern "note"({{.*}} : (i32) -> ()
    # CHECK:   {stream.table = true}
    # CHECK: } {computer = "consumer"}
    count(ref n) >>> { @table for i in 0..3 { note(take); } }
    emit 0;
  # CHECK:      } finally {
  # CHECK-NEXT: stream.recall
  # CHECK-NOT:  stream.recall
  # CHECK:      stream.emit
  } finally {
    emit u8(n);
  }
}
