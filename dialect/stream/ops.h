// Building and reading the operations of the stream dialect. Stream.td says what each one means.
#ifndef DSP_STREAM_OPS_H
#define DSP_STREAM_OPS_H

#include "dialect/dsp/ops.h"

// What stream.wanted gives where nothing limits it.
#define ENDLESS (INT64_C(1) << 40)

// A list of types that someone else owns.
typedef struct {
  const MlirType *at;
  intptr_t count;
} Types;

bool is_stream_op(MlirOperation op);
// Whether `op` is an operation of this dialect, or holds one.
bool holds_stream_op(MlirOperation op);
// Whether a function or an operation may take from the channel around it.
bool takes_input(MlirOperation op);
// The first take or takes that does; null if there is none.
MlirOperation first_take(MlirOperation op);

// The type of `count` items, which may be DYNAMIC, and the other way round.
MlirType items_type(MlirType item, int64_t count);
MlirType item_type(MlirType items);

// Each of the one item or of many.
bool is_take(MlirOperation op);
bool is_emit(MlirOperation op);
// The type of each component of one item that such an operation moves, as an stb_ds array.
NEVER_NULL MlirType *item_of(MlirOperation op);

// `item` has the type of each component of one item.
MlirOperation stream_take(Builder *b, Types item);
MlirOperation stream_takes(Builder *b, MlirValue count, Types item, bool is_ready);
bool takes_ready(MlirOperation takes);
void stream_emit(Builder *b, Values item);
void stream_emits(Builder *b, Values items);
MlirValue stream_available(Builder *b, MlirValue needed, bool waits);
bool available_waits(MlirOperation available);
MlirValue stream_wanted(Builder *b);

enum { MAX_PROMISE = 1 << 30 };
void stream_promise(Builder *b, MlirValue per_item, MlirValue extra);

// These take finished blocks, which end in a stream.yield. `edge` may be null.
void stream_yield(Builder *b, Values values);
MlirOperation stream_repeat(Builder *b, Values state, MlirBlock body, MlirBlock edge);
void record_trailing(MlirOperation repeat);
bool repeat_trails(MlirOperation repeat);
MlirOperation stream_guard(Builder *b, MlirBlock body, MlirBlock finally);
MlirOperation stream_attempt(Builder *b, MlirValue condition, MlirBlock body, MlirBlock otherwise);

// The first two are also the numbers of a pipe's regions.
typedef enum { PRODUCER, CONSUMER, NEITHER } Side;

typedef struct {
  MlirBlock sides[2];
  Side computer;
  bool is_threaded;
} Pipe;

MlirOperation stream_pipe(Builder *b, Pipe pipe);
Pipe pipe_of(MlirOperation op);
void clear_threaded(MlirOperation pipe);

// `items` may be empty.
MlirOperation stream_causal(Builder *b, MlirBlock body, Types items);
// An stb_ds array, which is empty if they were left out.
MlirType *causal_items(MlirOperation causal);

void stream_keep(Builder *b, int64_t variable, MlirValue value, bool is_shared);
MlirValue stream_recall(Builder *b, int64_t variable, MlirType type);
int64_t variable_of(MlirOperation keep_or_recall);
bool is_shared_keep(MlirOperation op);
// A number above that of every variable in the module that holds `op`.
int64_t unused_variable(MlirOperation op);

enum { CALLER_CONTEXT = 0 };

MlirValue stream_frame(Builder *b);
MlirValue stream_mark(Builder *b, int64_t context);
void stream_jump(Builder *b, int64_t context);
int64_t context_of(MlirOperation mark_or_jump);

// What the program says of making a loop's body a lookup table. A repeat, a for and a while carry
// it.
typedef enum { TABLE_BY_COST, TABLE_FORCED, TABLE_FORBIDDEN } TableWish;

TableWish table_wish(MlirOperation loop);
void set_table_wish(MlirOperation loop, TableWish wish);

#endif
