// Builds operations at an insertion point. Together with the rest of this folder and with
// dialect/dsp/ops.h, it is the only layer that spells the names of operations and attributes.
#ifndef DSP_IR_BUILDER_H
#define DSP_IR_BUILDER_H

#include "dialect/ir/attributes.h"
#include "dialect/support/containers.h"

#include <mlir-c/Rewrite.h>

typedef struct {
  MlirContext context;
  MlirLocation location;
  MlirBlock block;
  MlirOperation before;      // null: at the end of the block
  MlirRewriterBase rewriter; // set inside a pattern, whose driver must hear of new operations
  MlirAttribute fast_math;   // for floating-point arithmetic; null keeps the written order
} Builder;

Builder builder_before(MlirOperation op);
Builder builder_at_end(MlirBlock block, MlirLocation location);
// Moves the insertion point to the end of `block`; returns the builder as it was.
Builder builder_enter(Builder *b, MlirBlock block);
// Lets later floating-point arithmetic be reassociated and contracted.
void builder_relax(Builder *b);
// A builder whose arithmetic may be contracted if that of `b` may, but is never reassociated.
Builder builder_in_order(const Builder *b);

typedef struct {
  OpKind kind;
  Values operands;
  const MlirType *results;
  intptr_t result_count;
  Attributes attributes;
  MlirBlock bodies[2]; // a region for each
  int empty_regions;
} OpSpec;

MlirOperation build_op(Builder *b, OpSpec spec);
// The same with a result of the type of each example.
MlirOperation build_like(Builder *b, OpSpec spec, Values examples);
MlirValue build_value(Builder *b, OpKind kind, MlirType type, Values operands,
                      Attributes attributes);
void build_effect(Builder *b, OpKind kind, Values operands, Attributes attributes);
MlirOperation build_insert(Builder *b, MlirOperation op);

// How an operation with several lists of operands divides them.
Attribute operand_segments(Builder *b, int count, const int32_t *sizes);

// A block that belongs to no region yet, with an argument of the type of each value.
MlirBlock block_like(Builder *b, Values examples);
MlirValue block_add(Builder *b, MlirBlock block, MlirType type);

static inline Values values_of(const MlirValue *stb_array) {
  return (Values){stb_array, arrlen(stb_array)};
}
void append_values(MlirValue **stb_array, Values values);
// An stb_ds array.
MlirType *types_of(Values values);

// Maps the values of some IR to those of a copy. Starts as all zeros.
typedef struct {
  IndexMap *table;
} ValueMap;

void value_map_put(ValueMap *map, MlirValue from, MlirValue to);
// A value that was never put maps to itself.
MlirValue value_map_get(const ValueMap *map, MlirValue from);
void value_map_free(ValueMap *map);

// Replaces `op` by the same operation with a further result of the type of each example.
MlirOperation add_results(MlirOperation op, Values examples);

// Copies `op` with its operands mapped, and adds its results to the map.
MlirOperation build_clone(Builder *b, MlirOperation op, ValueMap *map);
// Copies all of a block but its terminator, with `arguments` in place of the block's. The caller
// frees the map to the copies.
ValueMap clone_body(Builder *b, MlirBlock block, Values arguments);
// The same. Returns the copy of the first value that it yields, if any.
MlirValue build_inline(Builder *b, MlirBlock block, Values arguments);

#endif
