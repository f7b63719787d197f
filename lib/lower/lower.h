// dsp-lower: translates a function on arrays into a new one on buffers, in one walk. An array is
// updated in place where that is its last use, and copied otherwise.
//
// In a vector loop the same walk is the vectoriser. Each scalar is then uniform across the lanes,
// strided (an integer that grows by a fixed step per lane, so that a load by it is contiguous or a
// shuffle), or a vector, whose lanes may be known to lie at certain offsets from one another.
#ifndef DSP_LOWER_LOWER_H
#define DSP_LOWER_LOWER_H

#include "dialect/dsp/ops.h"
#include "dialect/dsp/remarks.h"
#include "lib/lower/shuffles.h"

// What a value of the old function has become.
typedef struct {
  Number number;          // if strided, its value in the first lane
  MlirValue stride;       // null unless it is strided
  MlirValue ends[2];      // of a comparison that changes at most once: its first and its last lane
  const Offsets *offsets; // of a vector of integers, if they are known
  const Array *array;     // NULL for a scalar
} Lowered;

typedef struct Oscillators Oscillators;
typedef struct Streams Streams;

typedef struct {
  Builder b;
  Settings settings;
  MlirOperation module;
  Arena arena;
  IndexMap *places;
  Lowered *lowered;          // stb_ds array
  IndexMap *fixed_loop;      // for each array that a loop carries, whether its lengths stay
  IndexMap *fused;           // from a map to the transform that computes it
  IndexMap *tables;          // from the contents of a constant buffer to its number
  int lanes;                 // of the vector loop being built; otherwise 1
  MlirValue lane;            // while that loop falls back to one lane at a time, which
  MlirValue aligned_counter; // its counter, if that is a multiple of its lanes
  bool mixes_lanes;          // see mixed_lanes.h
  int copies;                // that unrolled loops make of what is being built; otherwise 1
  Oscillators *oscillators;  // of that loop, if its sines run by rotation
  Streams *streams;          // if the function is a stream
  int constant_count;
} Lowering;

// lower.c

void bind(Lowering *l, MlirValue old, Lowered lowered);
void bind_number(Lowering *l, MlirValue old, Number number);
void bind_array(Lowering *l, MlirValue old, Array array);
Lowered lowered_of(Lowering *l, MlirValue old);
// A value that is real and uniform.
MlirValue scalar_of(Lowering *l, MlirValue old);
const Array *array_of(Lowering *l, MlirValue old);
Extents lowered_extents(Lowering *l, const Extents *old);
// A read-only buffer of `count` elements, which lie in `data` as scalar_load reads them.
MlirValue constant_buffer(Lowering *l, DspElement element, const void *data, int64_t count);
Array copy_of(Lowering *l, const Array *array);
// An operand that may be overwritten: the array itself if this is its last use, or else a copy.
Array take_array(Lowering *l, MlirOperation op, intptr_t index);
// The width of the target's vectors in bytes; 0 if they are not to be used.
int vector_bytes(const Lowering *l);
// What a kernel on `part` computes in where it wants more accuracy: f64, if the target has it.
DspElement guard_precision(const Lowering *l, DspElement part);
// All of a block but its terminator.
void lower_block(Lowering *l, MlirBlock block);

// scalar.c

void lower_scalar(Lowering *l, MlirOperation op);
void lower_extract(Lowering *l, MlirOperation op);
// With as many lanes as the loop being built has.
Number in_all_lanes(Lowering *l, Lowered value);
bool is_uniform_value(Lowered value);
// Where the element at the operands of `op` from `first` on lies in `array`.
Lowered lowered_position(Lowering *l, const Array *array, MlirOperation op, intptr_t first);
void store_at(Lowering *l, const Array *array, Lowered position, Lowered value);

// pack.c

void lower_pack(Lowering *l, MlirOperation op);
void lower_unpack(Lowering *l, MlirOperation op);

// map.c and reduce.c

void lower_map(Lowering *l, MlirOperation op);
void lower_scatter(Lowering *l, MlirOperation op);
void lower_reduce(Lowering *l, MlirOperation op);

// branch.c and loop.c

// What one arm gives for the results of a branch.
typedef struct {
  MlirBlock block;
  MlirValue *values; // stb_ds array
  Array *arrays;     // by result; only for those that are arrays
} Arm;

Arm lower_arm(Lowering *l, MlirOperation op, int side);
// Builds the branch, binds the results of `op`, and frees both arms.
void join_arms(Lowering *l, MlirOperation op, MlirValue condition, Arm *arms);
// Also an arith.select between arrays.
void lower_if(Lowering *l, MlirOperation op);
void lower_for(Lowering *l, MlirOperation op);
void lower_while(Lowering *l, MlirOperation op);
// An array passes through control flow as its buffer and then its lengths.
void append_array(Builder *b, MlirValue **values, const Array *array);
Array array_from(MlirValue old, const MlirValue **next);
Number number_from(MlirValue old, const MlirValue **next);

#endif
