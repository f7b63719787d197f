// Instantiation: checks a function for its arguments and generates its IR in the same walk. Every
// call is inlined as it is met, so types, weakness and compile-time values simply flow through it,
// and an `if` on a constant never looks at its other arm.
//
// A function that reports an error returns ERROR_VALUE, and one that is given ERROR_VALUE returns
// it without a word, so each fault is reported once and checking goes on.
#ifndef DSP_GEN_GEN_H
#define DSP_GEN_GEN_H

#include "dialect/ir/control.h"
#include "dsl/gen/value.h"
#include "dsl/program.h"

// While a call or a stage runs, a variable that it may change lives in a slot of its frame.
typedef struct {
  struct Frame *borrower; // NULL while the variable is not lent
  int slot;
  const Expr *part; // of the variable; NULL for all of it
} Loan;

// One instance of a function.
typedef struct Frame {
  Decl *decl;
  struct Frame *caller;
  Position call;
  MlirBlock block; // in which it was called
  // The locals, then the two below. Early exits are data, because the IR's control flow is nested.
  Value *slots;
  const TypeExpr **declared;   // the type of each local that was given one
  Loan *loans;                 // of each local
  const TypeExpr *result_type; // may be NULL
  bool has_borrowed;           // so some of its variables are read after it has returned
  bool is_streaming;           // in the body of a stream
} Frame;

typedef enum { EXIT_NONE, EXIT_CONTINUE, EXIT_BREAK, EXIT_RETURN } Exit;

// An Exit, as an i8. Unset while it is known to be EXIT_NONE.
static inline Value *exit_slot(const Frame *frame) {
  return &frame->slots[frame->decl->local_count];
}
static inline Value *result_slot(const Frame *frame) {
  return &frame->slots[frame->decl->local_count + 1];
}
static inline int slot_count(const Frame *frame) {
  return frame->decl->local_count + 2;
}

// What the code of a stream acts on.
typedef struct {
  struct Channel *input, *output;
  const struct Watch *watches;
} Surroundings;

typedef struct {
  Arena *arena;
  Diagnostics *diagnostics;
  const Program *program;
  Builder b;
  MlirBlock top;      // the body of the function being generated
  MlirBlock certain;  // `top`, or the innermost block in it that is reached unconditionally
  Position position;  // in the user's source: inside the library, that of the call
  Frame *frame;       // NULL outside all functions
  IndexMap *constant; // from a top-level `let` to its place in `constants`
  Value *constants;   // stb_ds array
  IndexMap *reached;  // the functions that were instantiated
  int depth;
  int64_t spent;    // a sum of Costs
  bool has_stopped; // at a limit
  int in_element;   // above 0 where the library keeps in range itself, as in the body of a map
  int in_lambda;
  Surroundings around;
  MlirType *kept;                     // stb_ds array: the type of each variable of stream.keep
  const struct FixedParameter *fixed; // stb_ds array
  struct Assembly *assembly;          // NULL unless the entry point is a graph
} Gen;

// context.c

// Moves to a position, unless it is in the library.
void gen_at(Gen *gen, Position position);
PRINTF_LIKE(2) Value fail(Gen *gen, const char *format, ...);
// "expected WHAT, found ...".
Value fail_expected(Gen *gen, const char *what, Value found);
// An error now if `condition` is the constant false, and otherwise a run-time check.
bool gen_check(Gen *gen, MlirValue condition, const char *message, Values details);

typedef struct {
  MlirBlock block, certain;
} Outside;

// Enters a block that runs whenever the current one does.
Outside enter_region(Gen *gen, MlirBlock block);
void leave_region(Gen *gen, Outside outside);
bool in_library(const Gen *gen);
Value make_aggregate(Gen *gen, const Decl *structure, const Value *items, int count);
Value weak_scalar(Gen *gen, DspElement element, Scalar value);
// An index as the i64 that the language sees.
Value length_value(Gen *gen, MlirValue index);

// budget.c

// Besides operations, the handling of values counts towards the size of a program.
typedef enum { COST_OF_VISIT = 1, COST_OF_COPY = 16, COST_OF_OPERATION = 256 } Cost;

// False once instantiation has stopped.
bool gen_spend(Gen *gen, Cost cost, int64_t count);
// Guards the stack and the size of the program. If true, the caller lowers `depth` when done.
bool gen_descend(Gen *gen);
bool check_aggregate(Gen *gen, Value aggregate);
// Those of the current frame. The copy lasts as long as the compilation.
Value *copy_slots(Gen *gen);
// A copy that is given back to `discard_slots`.
Value *save_slots(Gen *gen);
void discard_slots(Gen *gen, Value *saved);

// convert.c

// As by the type's name. The result is not weak.
Value convert(Gen *gen, Value number, DspElement element);
// Refuses what would lose a fraction or an imaginary part, and a literal that does not fit.
Value convert_implicitly(Gen *gen, Value number, DspElement element, const char *what);
// Converts numbers to their common type, in place; or to its floating form.
bool unify(Gen *gen, Value *numbers, int count, bool floating);
bool is_whole_constant(Value number);
bool check_literal(Gen *gen, Value number, DspElement element);
// A scalar, which an array with one element serves as.
Value to_scalar(Gen *gen, Value value, const char *what);
Value to_condition(Gen *gen, Value value);
// An integer scalar, which a whole-valued constant serves as; as an i64.
Value to_integer(Gen *gen, Value value, const char *what);
// The same as an index that is checked not to be negative. Null after an error.
MlirValue to_count(Gen *gen, Value value, const char *what);
bool check_size(Gen *gen, const Extents *extents);
// The same for lengths that come from several arrays, and only where they could overflow.
bool check_product(Gen *gen, const Extents *extents);

// types.c

// How a message about an unknown name ends: with our name for a type of numpy, or the suggestion.
const char *advice_on_name(Gen *gen, const Suggestion *suggestion);
bool find_type(Gen *gen, const TypeExpr *type, DspElement *element, Decl **structure);
// Whether it is a name that the type declares, and that has no value yet.
bool is_unbound_length(const Gen *gen, const Expr *length);
// Makes a value fit a declared type, and binds the lengths that the type names.
Value conform(Gen *gen, Value value, const TypeExpr *type, const char *what);
Value zero_of(Gen *gen, const TypeExpr *type);

// elementwise.c

// Computes one element from scalars. It may report errors.
typedef Value ElementRule(Gen *gen, const Value *scalars, int count, const void *data);
// Applies a rule to numbers, broadcasting the arrays among them.
Value gen_elementwise(Gen *gen, const Value *numbers, int count, ElementRule *rule,
                      const void *data);
// Over all elements, or with an axis that is not NO_AXIS, along that one.
Value gen_reduce(Gen *gen, Reduction reduction, Value number, int axis);
// Checks that `array` broadcasts to `extents`; `message` has a hole for each of two lengths.
bool check_broadcast(Gen *gen, MlirValue array, const Extents *extents, const char *message);

// operators.c

Value gen_unary(Gen *gen, TokenKind op, Value x);
Value gen_binary(Gen *gen, TokenKind op, Value x, Value y);
bool is_comparison(TokenKind op);

// expression.c

Value gen_expr(Gen *gen, const Expr *expr);
// The array that has these rows, which it converts in place.
Value gen_stack(Gen *gen, Value *rows, int count);
int find_field(Gen *gen, Value aggregate, Token name);

// indexing.c

Value gen_index(Gen *gen, Value array, const Expr *index);
// `array` with the part that `index` selects replaced.
Value gen_index_update(Gen *gen, Value array, const Expr *index, Value part);

// statement.c, branch.c and loop.c

// EXITS allows that some paths never end.
typedef enum { FALLS_THROUGH, MAY_EXIT, EXITS, NEVER_ENDS } Flow;

void assign(Gen *gen, const Expr *target, Value value);
Flow gen_block(Gen *gen, Block block);
// `rest` is what follows in the same block. If it is generated too, `*rest` is emptied.
Flow gen_if(Gen *gen, const Stmt *stmt, Block *rest);
// Runs `rest` unless a statement before it has exited.
Flow gen_unless_exited(Gen *gen, Block rest);
// The truth of `expr`, which is evaluated only if `condition` holds; otherwise `fallback`.
Value gen_truth_if(Gen *gen, MlirValue condition, const Expr *expr, bool fallback);
Flow gen_loop(Gen *gen, const Stmt *stmt);
MlirValue exit_code(Gen *gen, Exit exit);
// The type that holds both shapes.
MlirType joined_type(MlirType a, MlirType b);
// `model` with its numbers replaced, depth first, by those that `*next` points at.
Value rebuild(Gen *gen, Value model, const MlirValue **next);

// arguments.c

typedef struct {
  Value value;
  const char *label; // NULL for one that is passed by position
  Position position;
  const Expr *lent; // the pinned variable or part, for a `ref` parameter
} Argument;

// `callee` may be NULL.
Argument *gen_arguments(Gen *gen, const Decl *callee, const Expr *call);
// Sets `given[i]` to the argument for parameter i.
bool match_arguments(Gen *gen, const Decl *callee, const Argument *arguments, int count,
                     const Argument **given);
void warn_of_missing_rate(Gen *gen, const Decl *callee, const Argument **given);
// Those of the current frame.
void bind_parameters(Gen *gen, const Argument **given);

// call.c

// Makes a frame for a call the current one, with its parameters matched and bound. After an error
// it returns false, and has pushed nothing.
bool enter_call(Gen *gen, Decl *callee, const Argument *arguments, int count,
                const Argument **given);
// What the current frame returns: NEVER_VALUE if it is a transformer.
Value gen_body(Gen *gen, Block body, Token name);
Value gen_call(Gen *gen, const Expr *call);
Value instantiate(Gen *gen, Decl *callee, const Argument *arguments, int count);
Value call_library(Gen *gen, const char *name, const Value *arguments, int count);
// Whether a name could be called.
bool names_function(Gen *gen, const Expr *name);
// `lambda` may also be such a name.
Value call_lambda(Gen *gen, Value lambda, const Value *arguments, int count);
// Evaluates a top-level `let`, once.
Value gen_constant(Gen *gen, Decl *constant);
// Makes a frame for `decl` the current one; `frame` must outlive the matching pop.
void push_frame(Gen *gen, Frame *frame, Decl *decl);
void pop_frame(Gen *gen);

// references.c

// A copy of `target` whose subscripts are evaluated now, and not again when it is read or assigned.
Expr *pin_target(Gen *gen, const Expr *target);
// Whether `value` can be lent to a `ref` parameter, which converts nothing.
bool check_lent(Gen *gen, const Parameter *parameter, Value value);
// Lends the caller's variables to the current frame.
void borrow_arguments(Gen *gen, const Argument **given);
// Ends the loans of the current frame to `borrower`, whose result is `outcome`.
void recover_loans(Gen *gen, const Frame *borrower, Value outcome);
// The value that a variable would have if all loans ended now.
Value current_value(Gen *gen, Frame *frame, int slot);
// Refuses a result of the current frame that holds on to a `ref` parameter.
Value check_escape(Gen *gen, Value result);

// extern.c

// Calls the C function that the current frame stands for.
Value gen_extern_call(Gen *gen);

// builtins.c and *_primitives.c

typedef struct {
  const char *name;
  int least, most; // arguments
  Value (*apply)(Gen *gen, const Value *arguments, int count);
} Builtin;

// Each table ends with an entry that has no name. Primitives are private to the library.
extern const Builtin builtins[];
extern const Builtin element_primitives[];
extern const Builtin pattern_primitives[];
extern const Builtin signal_primitives[];

#endif
