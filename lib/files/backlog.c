// Two pieces change hands: the caller fills one while the thread writes the other.
#include "lib/files/backlog.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

// Waking a thread costs little beside writing so much.
enum { PIECE_BYTES = 1 << 21 };

typedef struct {
  char *samples;
  int64_t count;
} Piece;

struct DspBacklog {
  DspFrameVisitor *write;
  void *context;
  size_t size;
  int64_t capacity; // of a piece, in samples
  Piece filling;
  // These are the thread's from when `has_work` is posted until `is_idle` is.
  Piece writing;
  bool is_last, has_failed;
  sem_t has_work, is_idle;
  pthread_t thread;
  max_align_t memory[];
};

static void await(sem_t *semaphore) {
  while (sem_wait(semaphore) != 0) {
    // A signal has interrupted it.
  }
}

static void *keep_writing(void *context) {
  DspBacklog *backlog = context;
  for (bool is_last = false; !is_last;) {
    await(&backlog->has_work);
    is_last = backlog->is_last;
    backlog->has_failed =
        backlog->has_failed ||
        !backlog->write(backlog->context, backlog->writing.samples, backlog->writing.count);
    sem_post(&backlog->is_idle);
  }
  return NULL;
}

static bool has_second_processor(void) {
  cpu_set_t processors;
  return sched_getaffinity(0, sizeof processors, &processors) == 0 && CPU_COUNT(&processors) > 1;
}

DspBacklog *dsp_backlog_create(size_t size, int64_t largest_count, DspFrameVisitor *write,
                               void *context) {
  size_t capacity = (PIECE_BYTES / size) + (size_t)largest_count;
  DspBacklog *backlog =
      has_second_processor() ? malloc(sizeof *backlog + (2 * capacity * size)) : NULL;
  if (!backlog)
    return NULL;
  char *memory = (char *)backlog->memory;
  *backlog = (DspBacklog){.write = write,
                          .context = context,
                          .size = size,
                          .capacity = (int64_t)capacity,
                          .filling = {.samples = memory},
                          .writing = {.samples = memory + (capacity * size)}};
  sem_init(&backlog->has_work, 0, 0);
  sem_init(&backlog->is_idle, 0, 1);
  if (pthread_create(&backlog->thread, NULL, keep_writing, backlog) == 0)
    return backlog;
  free(backlog);
  return NULL;
}

// Returns whether the pieces before this one have been written.
static bool hand_over(DspBacklog *backlog, bool is_last) {
  await(&backlog->is_idle);
  bool ok = !backlog->has_failed;
  Piece empty = {.samples = backlog->writing.samples};
  backlog->writing = backlog->filling;
  backlog->filling = empty;
  backlog->is_last = is_last;
  sem_post(&backlog->has_work);
  return ok;
}

bool dsp_backlog_append(DspBacklog *backlog, const void *samples, int64_t count) {
  Piece *piece = &backlog->filling;
  if (piece->count + count > backlog->capacity && !hand_over(backlog, false))
    return false;
  memcpy(piece->samples + ((size_t)piece->count * backlog->size), samples,
         (size_t)count * backlog->size);
  piece->count += count;
  return true;
}

bool dsp_backlog_close(DspBacklog *backlog) {
  if (!backlog)
    return true;
  hand_over(backlog, true);
  pthread_join(backlog->thread, NULL);
  bool ok = !backlog->has_failed;
  sem_destroy(&backlog->has_work);
  sem_destroy(&backlog->is_idle);
  free(backlog);
  return ok;
}
