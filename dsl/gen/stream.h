// Instantiation of streams. A stream is inlined where it runs, as a function is, and acts on the
// channels that surround it there. Whether it is a transformer is found out on the way: its code
// then has the flow NEVER_ENDS, and its result is NEVER_VALUE.
#ifndef DSP_GEN_STREAM_H
#define DSP_GEN_STREAM_H

#include "dialect/dsp/ports.h"
#include "dialect/stream/ops.h"
#include "dsl/gen/gen.h"

// The type of a stream's items: a number of fixed shape, or a struct or a tuple of such types.
typedef struct Item {
  ValueKind kind;
  DspElement element;
  Shape shape;
  const Decl *structure;
  const struct Item *fields;
  int count;
} Item;

typedef struct Channel {
  const Item *item;     // NULL until a declaration or an emit settles it
  const char *settler;  // as in "'scrambler' emits"
  const Item *expected; // by the next stage; may be NULL while the producer is generated
  int uses;             // the takes and emits so far
  bool has_ended;       // in a `finally`
} Channel;

typedef enum { STAGE_STREAM, STAGE_FUNCTION, STAGE_BLOCK, STAGE_PIPE } StageKind;

// A stream that is ready to run: all its arguments have been evaluated.
typedef struct Stage {
  StageKind kind;
  const Expr *expr;
  Frame *frame;  // in which it is written
  Slots changed; // the variables of that frame that running it changes
  Decl *callee;  // NULL for the conversion to a type
  const Argument *arguments;
  const Value *slots; // of the frame, as a block sees them
  const struct Stage *sides[2];
} Stage;

// A variable that is read after its stage has been left in mid-course: by a `finally`, or if it is
// shared, after the pipe. Its numbers are kept in `count` variables of the IR, from `first`.
typedef struct Watch {
  Frame *frame;
  int slot;
  int first, count;
  bool is_shared;
  const struct Watch *next;
} Watch;

// items.c. Those that return an item return NULL after an error.

// The type of `value`, without its first `skipped` axes.
const Item *infer_item(Gen *gen, Value value, int skipped);
// Lengths that the type names and that have no value yet are those of `actual`, which may be NULL.
const Item *declared_item(Gen *gen, const TypeExpr *type, const Item *actual);
const char *describe_item(Gen *gen, const Item *item);
// The type of each component, as an stb_ds array.
MlirType *component_types(Gen *gen, const Item *item);
void append_ports(Gen *gen, const Item *item, const char *name, Port **ports);
// An item, or several, from the components that `*next` points at.
Value item_value(Gen *gen, const Item *item, const MlirValue **next);
// Converts as an assignment does. The first `skipped` axes count the items.
Value fit_item(Gen *gen, Value value, const Item *item, int skipped);
bool same_items(const Item *a, const Item *b);
// Settles the type of a channel, or checks it. `claim` is as in "'scrambler' emits".
bool settle(Gen *gen, Channel *channel, const Item *item, const char *claim);

// stream.c

bool is_stream_word(const char *name);
// Reports an error unless `word` stands where a stream can act.
bool may_stream(Gen *gen, const char *word);
// The type of what `word` is about to take. NULL after an error.
const Item *begin_taking(Gen *gen, const char *word);
Value gen_take(Gen *gen, const Expr *take);
void gen_emit(Gen *gen, const Stmt *stmt);
Flow gen_repeat(Gen *gen, const Stmt *stmt);
// Runs the stream that the current frame stands for.
Value gen_stream_body(Gen *gen);

// stage.c

// Whether an expression is a stream; or for is_stage, that or a function without its signal.
bool is_stream_expr(const Gen *gen, const Expr *expr);
bool is_stage(const Gen *gen, const Expr *expr);
// NULL after an error.
const Stage *gen_stage(Gen *gen, const Expr *expr);
Value gen_stream_argument(Gen *gen, const Expr *expr);
Value run_stage(Gen *gen, const Stage *stage);
Value gen_running(Gen *gen, const Expr *stage);
// As gen_expr, but the bare name of a stream runs it too. Only an outcome may be NEVER_VALUE.
Value gen_outcome(Gen *gen, const Expr *expr);
Value gen_whole_value(Gen *gen, const Expr *expr);

// pipeline.c

Value run_pipe(Gen *gen, const Stage *pipe);

// causal.c

// How many parameters without a default `call` leaves out. They are the signals of a stage.
int count_signals(const Decl *callee, const Expr *call);
const Parameter *signal_at(const Stage *stage, int index);
// What a function as a stage is declared to take; NULL if that is not plain.
const Item *function_input(Gen *gen, const Stage *stage);
Value run_function(Gen *gen, const Stage *stage);

// keep.c

// `others` and a watch on each of these variables of the current frame.
const Watch *add_watches(Gen *gen, Slots slots, bool is_shared, const Watch *others);
// The watches around `side` on what it changes, as shared ones.
const Watch *inherited_watches(Gen *gen, const Stage *side);
// Keeps the variables of the watches before `end`.
void keep_variables(Gen *gen, const Watch *watches, const Watch *end);
// The same with all that must be kept where the stage takes, or where it emits.
void keep_for_take(Gen *gen);
void keep_for_emit(Gen *gen);
// Sets the variables of the watches before `end` to what was last kept.
void recall_variables(Gen *gen, const Watch *watches, const Watch *end);
// Erases the keeps whose value is never used, and gives the others their variable's type.
void prune_keeps(Gen *gen, MlirOperation function);

#endif
