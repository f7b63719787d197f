// The numbered slots of memory that a call works in. A slot only grows, so a loop that reserves it
// in every turn allocates once.
#include "lib/runtime/heap.h"

#include "lib/files/pages.h"
#include "lib/runtime/support.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>

enum { ALIGNMENT = 64 };

typedef struct Block {
  struct Block *next_kept;
  size_t capacity;
  alignas(ALIGNMENT) char data[];
} Block;

typedef struct DspHeap {
  Block **slots;
  size_t slot_count;
  Block *kept;
  pthread_mutex_t lock; // guards the rest, and the call's details, from the workers of a fork
  size_t budget;        // bytes that may still be reserved
  int64_t failed_share; // the one whose details the call has
} DspHeap;

// The kernel may promise more memory than exists, and kill the process that then uses it.
static size_t machine_memory(void) {
  struct sysinfo machine;
  if (sysinfo(&machine) != 0)
    return PTRDIFF_MAX;
  return (machine.totalram + machine.totalswap) * machine.mem_unit;
}

static DspHeap *heap_of(DspCall *call) {
  if (!call->heap) {
    call->heap = calloc(1, sizeof(DspHeap));
    if (call->heap)
      *call->heap = (DspHeap){.lock = PTHREAD_MUTEX_INITIALIZER, .budget = machine_memory()};
  }
  return call->heap;
}

static Block **find_slot(DspHeap *heap, size_t index) {
  if (index >= heap->slot_count) {
    size_t count = (2 * index) + 1;
    Block **slots = (Block **)reallocarray((void *)heap->slots, count, sizeof(Block *));
    if (!slots)
      return NULL;
    memset((void *)(slots + heap->slot_count), 0, (count - heap->slot_count) * sizeof(Block *));
    heap->slots = slots;
    heap->slot_count = count;
  }
  return &heap->slots[index];
}

static Block *allocate_block(DspHeap *heap, size_t bytes) {
  // Never 0, so that even an empty array points into its block.
  size_t capacity = ((bytes / ALIGNMENT) + 1) * ALIGNMENT;
  Block *block =
      capacity <= heap->budget ? aligned_alloc(ALIGNMENT, sizeof(Block) + capacity) : NULL;
  if (block) {
    dsp_prefer_huge_pages(block);
    block->capacity = capacity;
    heap->budget -= capacity;
  }
  return block;
}

static void free_block(DspHeap *heap, Block **block) {
  if (*block)
    heap->budget += (*block)->capacity;
  free(*block);
  *block = NULL;
}

static void replace_block(DspHeap *heap, Block **block, size_t bytes) {
  pthread_mutex_lock(&heap->lock);
  free_block(heap, block);
  *block = allocate_block(heap, bytes);
  pthread_mutex_unlock(&heap->lock);
}

void *dsp_reserve(DspCall *call, int64_t slot, int64_t count, int64_t size) {
  int64_t bytes = 0;
  if (slot < 0 || count < 0 || size < 0 || __builtin_mul_overflow(count, size, &bytes))
    return NULL;
  DspHeap *heap = heap_of(call);
  Block **block = heap ? find_slot(heap, (size_t)slot) : NULL;
  if (!block)
    return NULL;
  if (!*block || (*block)->capacity < (size_t)bytes)
    replace_block(heap, block, (size_t)bytes);
  return *block ? (*block)->data : NULL;
}

// Doubling moves each byte at most once on average.
void *dsp_heap_extend(DspCall *call, int64_t slot, int64_t used, int64_t bytes) {
  if (used == 0)
    return dsp_reserve(call, slot, bytes, 1);
  DspHeap *heap = call->heap;
  Block **block = &heap->slots[slot];
  if ((*block)->capacity >= (size_t)bytes)
    return (*block)->data;
  Block *larger = allocate_block(heap, (size_t)(bytes > 2 * used ? bytes : 2 * used));
  if (!larger)
    return NULL;
  memcpy(larger->data, (*block)->data, (size_t)used);
  free_block(heap, block);
  *block = larger;
  return larger->data;
}

int32_t dsp_prepare_workers(DspCall *call, int64_t slot_count) {
  DspHeap *heap = heap_of(call);
  if (!heap || !find_slot(heap, (size_t)slot_count))
    return 1;
  heap->failed_share = INT64_MAX;
  return 0;
}

void dsp_offer_details(DspCall *call, int64_t share, double a, double b, double c, double d) {
  DspHeap *heap = call->heap;
  pthread_mutex_lock(&heap->lock);
  if (share < heap->failed_share) {
    heap->failed_share = share;
    memcpy(call->details, (double[DSP_MAX_DETAILS]){a, b, c, d}, sizeof call->details);
  }
  pthread_mutex_unlock(&heap->lock);
}

void dsp_heap_keep(DspCall *call, const void *data) {
  DspHeap *heap = call->heap;
  for (size_t i = 0; heap && i < heap->slot_count; i++) {
    Block *block = heap->slots[i];
    if (block && (uintptr_t)data - (uintptr_t)block->data < block->capacity) {
      block->next_kept = heap->kept;
      heap->kept = block;
      heap->slots[i] = NULL;
    }
  }
}

void dsp_heap_trim(DspCall *call) {
  for (size_t i = 0; call->heap && i < call->heap->slot_count; i++)
    free_block(call->heap, &call->heap->slots[i]);
}

void dsp_heap_release(DspCall *call) {
  DspHeap *heap = call->heap;
  if (!heap)
    return;
  dsp_heap_trim(call);
  while (heap->kept) {
    Block *block = heap->kept;
    heap->kept = block->next_kept;
    free(block);
  }
  free((void *)heap->slots);
  pthread_mutex_destroy(&heap->lock);
  free(heap);
  call->heap = NULL;
}
