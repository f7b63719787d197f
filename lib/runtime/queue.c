#include "lib/runtime/queue.h"

#include "lib/files/pages.h"

#include <stdlib.h>
#include <string.h>

// With room for twice what it holds, a token is moved at most once on average.
static bool make_room(DspQueue *queue, int64_t count) {
  if (2 * count > queue->room) {
    char *data = reallocarray(queue->data, 2 * (size_t)count, (size_t)queue->token_size);
    if (!data)
      return false;
    dsp_prefer_huge_pages(data);
    queue->data = data;
    queue->room = 2 * count;
  }
  memmove(queue->data, dsp_queue_front(queue), (size_t)(queue->count * queue->token_size));
  queue->first = 0;
  return true;
}

void *dsp_queue_extend(DspQueue *queue, int64_t count) {
  if (queue->first + queue->count + count > queue->room && !make_room(queue, queue->count + count))
    return NULL;
  queue->count += count;
  return queue->data + ((queue->first + queue->count - count) * queue->token_size);
}

bool dsp_queue_push(DspQueue *queue, const void *tokens, int64_t count) {
  void *place = count > 0 ? dsp_queue_extend(queue, count) : NULL;
  if (place)
    memcpy(place, tokens, (size_t)(count * queue->token_size));
  return place || count == 0;
}

void dsp_queue_pop(DspQueue *queue, int64_t count) {
  queue->count -= count;
  queue->first = queue->count > 0 ? queue->first + count : 0;
}

void dsp_queue_release(DspQueue *queue) {
  free(queue->data);
  *queue = (DspQueue){.token_size = queue->token_size};
}
