// The part of dsp-lower that turns stages into coroutines. A channel is a few words of the frame,
// and one stage passes control to another by marking its own place and jumping to the other's.
#ifndef DSP_STREAM_LOWERING_H
#define DSP_STREAM_LOWERING_H

#include "dialect/stream/ops.h"
#include "lib/lower/lower.h"

// The consumer reads the producer's latest array where it lies, and resumes the producer when it
// has used that up. The members of type size_t are places in the frame.
typedef struct {
  size_t taken, offered, has_ended;
  size_t components; // their addresses; 0 until the first operation on the channel
  size_t goal;       // the consumer is certain to take the items before this one
  int64_t contexts[2];
  bool is_endless;     // all that is ever emitted will be taken
  Array *boxes;        // where single items are handed over, by component
  MlirOperation start; // of its pipe
} Channel;

// Where control goes when the input has ended: to a context, after setting a word of the frame.
typedef struct {
  int64_t context;
  size_t place; // 0 for none
  int64_t value;
} Exit;

typedef struct {
  Channel *input, *output;
  Exit exit;
  int64_t retreat; // the context to which a failed check jumps; 0 if it ends the stream
} Stage;

struct Streams {
  MlirValue frame;
  size_t frame_size;
  int64_t context_count;
  IndexMap *variables; // from a variable's number, as an attribute, to its place
  Stage stage;         // the one being lowered
};

// stages.c

// Around the body of a function that is a stream.
void begin_stream(Lowering *l, MlirOperation old);
void end_stream(Lowering *l, MlirOperation old, MlirOperation function);
void lower_pipe(Lowering *l, MlirOperation op);
void lower_guard(Lowering *l, MlirOperation op);
void lower_attempt(Lowering *l, MlirOperation op);
// Returns false, having built nothing, unless the check is within an attempt.
bool lower_attempted_check(Lowering *l, MlirOperation op);
void lower_keep(Lowering *l, MlirOperation op);
void lower_recall(Lowering *l, MlirOperation op);

size_t reserve_words(Lowering *l, intptr_t count);
MlirValue read_word(Lowering *l, size_t place);
void write_word(Lowering *l, size_t place, MlirValue index);
void leave_stage(Lowering *l, Exit exit);

// channels.c

void lower_take(Lowering *l, MlirOperation op);
void lower_takes(Lowering *l, MlirOperation op);
void lower_emit(Lowering *l, MlirOperation op);
void lower_emits(Lowering *l, MlirOperation op);
void lower_available(Lowering *l, MlirOperation op);
void lower_wanted(Lowering *l, MlirOperation op);

#endif
