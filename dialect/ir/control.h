// Functions, loops and branches. A loop is built as it reads:
//
//   Loop loop = loop_begin(b, zero, n, 1, VALUES(zero));
//   MlirValue sum = ir_add(b, loop_carried(&loop, 0), ir_load(b, x, loop.index));
//   MlirValue total = result(loop_end(b, &loop, VALUES(sum)), 0);
#ifndef DSP_IR_CONTROL_H
#define DSP_IR_CONTROL_H

#include "dialect/ir/arith.h"

typedef struct {
  MlirOperation op;
  MlirValue index;
  Builder outside;
} Loop;

// An affine.for where the bounds allow it, otherwise an scf.for. Moves the builder into the body.
Loop loop_begin(Builder *b, MlirValue from, MlirValue to, int64_t step, Values carried);
// Always an scf.for.
Loop loop_begin_stepping(Builder *b, MlirValue from, MlirValue to, MlirValue step, Values carried);
// From 0 to `count`, carrying nothing.
Loop loop_over(Builder *b, MlirValue count);
MlirValue loop_carried(const Loop *loop, intptr_t index);
MlirOperation loop_end(Builder *b, const Loop *loop, Values next);
// Tells LLVM neither to unroll nor to vectorise the loop, which is short or is tuned already.
void loop_keep_rolled(const Loop *loop);
// Such a hint, which may be null.
MlirAttribute loop_hint(MlirOperation loop);
void set_loop_hint(MlirOperation loop, MlirAttribute hint);
// Records that the turns of a loop that carries nothing may run at once: they write different
// places, and allocate their scratch buffers inside the loop. `cycles` is about what one turn
// takes, or ESTIMATED_CYCLES to have that worked out from the loops inside.
void loop_mark_parallel(const Loop *loop, int64_t cycles);
enum { ESTIMATED_CYCLES = 0 };
// Such a mark, which holds the cycles and may be null.
MlirAttribute parallel_mark(MlirOperation loop);
void set_parallel_mark(MlirOperation loop, MlirAttribute mark);

// The block that an scf.for, an scf.while or a nest repeats.
MlirBlock loop_body_of(MlirOperation loop);
// A loop can record that an argument of its body has zeros above some width. Any other integer has
// the width of its type.
void record_width(MlirValue argument, int width);
int recorded_width(MlirValue integer);

// The operands of an scf.for start with its bounds and step, and its arguments with its counter.
enum { FOR_BOUNDS = 3, FOR_COUNTERS = 1 };

// One value that an scf.for or an scf.while carries.
typedef struct {
  MlirValue argument; // of the loop's first block
  MlirValue initial, next;
} Carried;

Carried carried_at(MlirOperation loop, intptr_t index);
// The values that an operand becomes, if `user` is a choice, a buffer's cast or part of control
// flow.
void append_passed_on(MlirValue **stb_array, MlirOperation user, intptr_t index);

typedef struct {
  MlirValue condition;
  MlirBlock then_block;
  Builder outside;
} Branch;

Branch branch_begin(Builder *b, MlirValue condition);
void branch_else(Builder *b, Branch *branch, Values then_results);
// Without a branch_else, there is no other arm and there are no results.
MlirOperation branch_end(Builder *b, Branch *branch, Values else_results);

// An scf.while. The arguments of the builder's block are the carried values, in the test and then
// in the body.
typedef struct {
  MlirValue *initial; // stb_ds array
  MlirBlock test;
  Builder outside;
} While;

While while_begin(Builder *b, Values carried);
void while_do(Builder *b, While *loop, MlirValue condition);
MlirOperation while_end(Builder *b, While *loop, Values next);

// The same from finished blocks, for callers that learn what is carried only by filling them.
void ir_yield(Builder *b, Values values);
void ir_condition(Builder *b, MlirValue condition, Values values);
MlirOperation ir_if(Builder *b, MlirValue condition, MlirBlock then_block, MlirBlock else_block);
MlirOperation ir_for(Builder *b, Values bounds_and_step, Values carried, MlirBlock body);
MlirOperation ir_while(Builder *b, Values carried, MlirBlock test, MlirBlock body);

void ir_return(Builder *b, Values values);
// A function whose type follows from the arguments of `body` and from what it returns, so far.
MlirOperation ir_function(Builder *b, const char *name, MlirBlock body);
void function_update_type(MlirOperation function);
// Promises that what is written is never reached both through this pointer and through another.
void function_assume_no_overlap(MlirOperation function, intptr_t index);
// Keeps its name out of the object's symbols.
void function_make_internal(MlirOperation function);
const char *function_name(MlirOperation function);
void function_rename(MlirOperation function, const char *name);
// The module's functions that have a body, as an stb_ds array.
MlirOperation *functions_of(MlirOperation module);
const char *called_function(MlirOperation call);
// Calls a function that is defined elsewhere, and declares it if need be. `type` may be null.
MlirValue ir_call_external(Builder *b, const char *name, MlirType type, Values arguments);

#endif
