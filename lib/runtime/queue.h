// The tokens on a channel. They lie side by side, so that a firing can read them in place.
#ifndef DSP_RUNTIME_QUEUE_H
#define DSP_RUNTIME_QUEUE_H

#include <stdbool.h>
#include <stdint.h>

// Starts as zeros but for `token_size`.
typedef struct {
  char *data;
  int64_t token_size;
  int64_t first, count, room; // in tokens
} DspQueue;

// Valid until the next push.
static inline void *dsp_queue_front(const DspQueue *queue) {
  return queue->data ? queue->data + (queue->first * queue->token_size) : 0;
}

// Returns where `count` > 0 new tokens are to be written, or NULL if there is no memory.
void *dsp_queue_extend(DspQueue *queue, int64_t count);
bool dsp_queue_push(DspQueue *queue, const void *tokens, int64_t count);
void dsp_queue_pop(DspQueue *queue, int64_t count);
void dsp_queue_release(DspQueue *queue);

#endif
