// What an expression evaluates to during instantiation, and the rules of the type system.
#ifndef DSP_GEN_VALUE_H
#define DSP_GEN_VALUE_H

#include "dialect/dsp/ops.h"
#include "dialect/support/rates.h"
#include "dsl/syntax/ast.h"

// Only numbers exist at run time. A tuple or a struct is its items, and the rest is known here.
typedef enum {
  VALUE_UNSET, // a variable before its declaration
  VALUE_ERROR, // reported already
  VALUE_VOID,  // what a function without results gives
  VALUE_NONE,
  VALUE_NUMBER, // a scalar or an array
  VALUE_STRING,
  VALUE_TYPE,
  VALUE_TUPLE,
  VALUE_STRUCT,
  VALUE_LAMBDA,
  VALUE_STREAM,    // one that has its arguments, and has not run
  VALUE_NEVER,     // what a transformer gives
  VALUE_NODE,      // an actor, a graph, or some of their ports
  VALUE_PARAMETER, // a product of the parameters that actors set
} ValueKind;

typedef struct Value {
  ValueKind kind;
  DspElement element; // of a number or a type
  bool is_weak;       // derives only from literals, lengths and the entry point's scalars
  bool is_literal;    // a constant integer that takes the type of what it meets
  bool is_varying;    // derives from a `var`, so it never counts from the end as an index
  int count;          // of items
  int depth;          // of an array of tuples or structs: the leading axes that its items share
  union {
    MlirValue ir;
    const char *text;
    const struct Value *items;
    const Expr *lambda;
    const struct Stage *stage;
    struct Node *node;
    const DspProduct *product;
  };
  union {
    const Decl *structure;
    struct Frame *captured;
  };
} Value;

#define ERROR_VALUE ((Value){.kind = VALUE_ERROR})
#define VOID_VALUE ((Value){.kind = VALUE_VOID})
#define NEVER_VALUE ((Value){.kind = VALUE_NEVER})

static inline Value number_value(MlirValue ir, DspElement element) {
  return (Value){.kind = VALUE_NUMBER, .element = element, .ir = ir};
}
static inline bool is_error(Value value) {
  return value.kind == VALUE_ERROR;
}
static inline bool is_number(Value value) {
  return value.kind == VALUE_NUMBER;
}
static inline bool is_aggregate(Value value) {
  return value.kind == VALUE_TUPLE || value.kind == VALUE_STRUCT;
}
static inline bool is_signed(DspElement element) {
  return dsp_element_info(element)->is_signed;
}

// A number that is computed from `sources`, and inherits what they all or any of them are.
Value derived_value(MlirValue ir, DspElement element, const Value *sources, int count);
// `value` with other IR of the same element type.
Value with_ir(Value value, MlirValue ir);
bool identical_values(Value a, Value b);
// Appends the numbers within a value, depth first, to an stb_ds array.
void collect_numbers(Value value, Value **numbers);
// The same with their IR alone.
void append_numbers(MlirValue **values, Value value);

// The type in which numbers meet. The result is a number without IR, which says if it is weak.
Value common_type(const Value *numbers, int count);
// What a number's type becomes under `/` or a mathematical function.
DspElement floating_element(Value number);
// The type of a sum: the widest integer of its kind.
DspElement summing_element(DspElement element);
bool integer_fits(int64_t integer, DspElement element);

// As in "expected a scalar, found ...".
const char *describe(Arena *arena, Value value);
const char *describe_shape(Arena *arena, const Shape *shape);

#endif
