// Workers claim whichever section can go on, so any number of them will do. One lock guards all but
// the frame and the blocks of a claimed section. Users' objects link a private copy of this file,
// so it uses nothing else of the runtime but threads.c.
#include "lib/runtime/pipeline.h"

#include "lib/runtime/support.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
  ALIGNMENT = 64,
  QUEUE_BLOCKS = 8,
  BLOCK_BYTES = 1 << 16, // filling one takes longer than waking a thread
  // The input is offered in slices, so that the second section starts however little is emitted.
  SLICES = 32,
  LEAST_SLICE = 16,
  NO_SECTION = -1,
};

typedef struct {
  char *data; // each component in turn
  int64_t room, count;
} Block;

typedef struct {
  DspPause pause;
  int32_t code, section;
} Outcome;

typedef struct Stage {
  const DspSection *section;
  DspFrame *frame;
  Outcome outcome; // of its latest step, or of the section before it that ended the stream
  bool is_claimed;
  struct Stage *lender;      // the one before, while this reads its oldest block
  Block queue[QUEUE_BLOCKS]; // what it has emitted; unused in the last
  int64_t pushed, popped;
} Stage;

struct DspPipeline {
  pthread_mutex_t lock;
  pthread_cond_t has_changed;
  int32_t count, workers, claimed;

  // These last for one step.
  DspSectionCall *call;
  const void *context;
  DspFrame *outer;
  int64_t slice;
  bool lacks_room;

  Stage stages[];
};

static size_t aligned(size_t size) {
  return ((size / ALIGNMENT) + 1) * ALIGNMENT;
}

DspPipeline *dsp_pipeline_create(const DspSection *sections, int32_t count, int32_t threads,
                                 void *frames) {
  DspPipeline *pipeline =
      count > 0 ? calloc(1, sizeof *pipeline + ((size_t)count * sizeof(Stage))) : NULL;
  if (!pipeline)
    return NULL;
  *pipeline = (DspPipeline){.lock = PTHREAD_MUTEX_INITIALIZER,
                            .has_changed = PTHREAD_COND_INITIALIZER,
                            .count = count,
                            .workers = threads < count ? threads : count};
  for (int32_t i = 0; i < count; i++)
    pipeline->stages[i] =
        (Stage){.section = &sections[i],
                .frame = (DspFrame *)((char *)frames + dsp_frames_size(sections, i)),
                .outcome.pause = DSP_NEEDS_INPUT};
  return pipeline;
}

void dsp_pipeline_destroy(DspPipeline *pipeline) {
  if (!pipeline)
    return;
  for (int32_t i = 0; i < pipeline->count; i++) {
    for (int k = 0; k < QUEUE_BLOCKS; k++)
      free(pipeline->stages[i].queue[k].data);
  }
  pthread_cond_destroy(&pipeline->has_changed);
  pthread_mutex_destroy(&pipeline->lock);
  free(pipeline);
}

static bool is_over(const Stage *stage) {
  return stage->outcome.code != 0 || stage->outcome.pause >= DSP_RETURNED;
}

static bool is_starved(const Stage *stage) {
  return !is_over(stage) && stage->outcome.pause == DSP_NEEDS_INPUT;
}

static bool has_input(const DspPipeline *pipeline, int32_t index) {
  if (index == 0)
    return pipeline->outer->taken < pipeline->outer->offered || pipeline->outer->has_ended;
  const Stage *before = &pipeline->stages[index - 1];
  return before->popped < before->pushed || is_over(before);
}

// A section that is over stops those before it, whatever they have run into meanwhile.
static bool can_go_on(const DspPipeline *pipeline, int32_t index) {
  for (int32_t i = index; i < pipeline->count; i++)
    if (is_over(&pipeline->stages[i]))
      return false;
  const Stage *stage = &pipeline->stages[index];
  return !pipeline->lacks_room && !stage->is_claimed &&
         stage->pushed - stage->popped < QUEUE_BLOCKS &&
         (!is_starved(stage) || has_input(pipeline, index));
}

// The first from `start` on, round the end, that can go on.
static int32_t find_ready(const DspPipeline *pipeline, int32_t start) {
  for (int32_t i = 0; i < pipeline->count; i++)
    if (can_go_on(pipeline, (start + i) % pipeline->count))
      return (start + i) % pipeline->count;
  return NO_SECTION;
}

static void point_into(void **components, const Block *block, const int64_t *sizes, int32_t count) {
  char *next = block->data;
  for (int32_t i = 0; i < count; i++) {
    components[i] = next;
    next += aligned((size_t)(block->room * sizes[i]));
  }
}

static void offer_slice(DspPipeline *pipeline, Stage *first) {
  DspFrame *outer = pipeline->outer;
  for (int32_t i = 0; i < first->section->input_count; i++)
    first->frame->components[i] =
        (char *)outer->components[i] + (outer->taken * first->section->item_sizes[i]);
  int64_t left = outer->offered - outer->taken;
  first->frame->offered = left < pipeline->slice ? left : pipeline->slice;
  outer->taken += first->frame->offered;
}

// Gives a starved stage what comes next. Returns false if that is the end of the whole stream: only
// a section that has drained lets the next one finish.
static bool feed(DspPipeline *pipeline, int32_t index) {
  Stage *stage = &pipeline->stages[index];
  DspFrame *frame = stage->frame;
  frame->taken = frame->offered = 0;
  Stage *before = index > 0 ? stage - 1 : NULL;
  if (!before) {
    if (pipeline->outer->taken < pipeline->outer->offered)
      offer_slice(pipeline, stage);
  } else if (before->popped < before->pushed) {
    const Block *block = &before->queue[before->popped % QUEUE_BLOCKS];
    point_into(frame->components, block, stage->section->item_sizes, stage->section->input_count);
    frame->offered = block->count;
    stage->lender = before;
  } else if (before->outcome.code != 0 || before->outcome.pause == DSP_RETURNED) {
    stage->outcome = before->outcome;
    return false;
  }
  frame->has_ended = frame->offered == 0;
  return true;
}

static bool provide_block(Stage *stage) {
  const DspSection *section = stage->section;
  const int64_t *sizes = section->item_sizes + section->input_count;
  int64_t item_size = 0;
  for (int32_t i = 0; i < section->output_count; i++)
    item_size += sizes[i];
  int64_t room = BLOCK_BYTES / (item_size > 0 ? item_size : 1);
  room = room > stage->frame->needed ? room : stage->frame->needed + 1;
  Block *block = &stage->queue[stage->pushed % QUEUE_BLOCKS];
  if (block->room < room) {
    size_t size = 0;
    if (__builtin_mul_overflow(room, item_size, &size) || size > PTRDIFF_MAX)
      return false;
    free(block->data);
    size = aligned(size) + ((size_t)section->output_count * ALIGNMENT);
    *block = (Block){.data = aligned_alloc(ALIGNMENT, size), .room = room};
  }
  if (!block->data)
    return false;
  point_into(stage->frame->components + section->input_count, block, sizes, section->output_count);
  stage->frame->room = block->room;
  return true;
}

static void hand_over(Stage *stage) {
  if (stage->frame->written > 0)
    stage->queue[stage->pushed++ % QUEUE_BLOCKS].count = stage->frame->written;
  stage->frame->written = 0;
}

// Called with the lock held, which it gives up during the step.
static void advance(DspPipeline *pipeline, int32_t index) {
  Stage *stage = &pipeline->stages[index];
  bool is_last = index == pipeline->count - 1;
  if (is_starved(stage) && !feed(pipeline, index))
    return;
  stage->is_claimed = true;
  pipeline->claimed++;
  pthread_mutex_unlock(&pipeline->lock);
  int32_t code = is_last || provide_block(stage)
                     ? pipeline->call(pipeline->context, index, stage->frame)
                     : DSP_QUEUE_TOO_LARGE;
  pthread_mutex_lock(&pipeline->lock);
  pipeline->claimed--;
  stage->is_claimed = false;
  stage->outcome = (Outcome){(DspPause)stage->frame->pause, code, index};
  if (is_starved(stage) && stage->lender) {
    stage->lender->popped++;
    stage->lender = NULL;
  }
  if (is_last)
    pipeline->lacks_room = stage->outcome.pause == DSP_NEEDS_ROOM;
  else
    hand_over(stage);
}

// A DspTask. A worker stays with a section while it can, whose state is then in its core's cache.
static int32_t work(const void *shared, int64_t worker, int64_t share) {
  (void)worker;
  DspPipeline *pipeline = *(DspPipeline *const *)shared;
  pthread_mutex_lock(&pipeline->lock);
  for (int32_t own = (int32_t)share;;) {
    int32_t ready = find_ready(pipeline, own);
    if (ready != NO_SECTION) {
      advance(pipeline, own = ready);
      pthread_cond_broadcast(&pipeline->has_changed);
    } else if (pipeline->claimed > 0) {
      pthread_cond_wait(&pipeline->has_changed, &pipeline->lock);
    } else {
      break;
    }
  }
  pthread_mutex_unlock(&pipeline->lock);
  return 0;
}

// Threads are started only once two sections could run at the same time.
static void run_until_idle(DspPipeline *pipeline) {
  pthread_mutex_lock(&pipeline->lock);
  int32_t ready = find_ready(pipeline, 0);
  while (ready != NO_SECTION &&
         (pipeline->workers < 2 || find_ready(pipeline, ready + 1) == ready)) {
    advance(pipeline, ready);
    ready = find_ready(pipeline, ready + 1);
  }
  pthread_mutex_unlock(&pipeline->lock);
  if (ready != NO_SECTION)
    dsp_fork_join(work, (const void *)&pipeline, pipeline->workers, pipeline->workers);
}

// The first time, each stage runs without input: it may emit or end before it takes.
static void start_stages(DspPipeline *pipeline, DspFrame *outer) {
  for (int32_t i = 0; i < pipeline->count; i++) {
    Stage *stage = &pipeline->stages[i];
    if (outer->resume == 0) {
      *stage->frame = (DspFrame){0};
      stage->outcome.pause = DSP_NEEDS_ROOM;
    }
    stage->frame->origin = outer->origin;
  }
  outer->resume = 1;
}

int32_t dsp_pipeline_step(DspPipeline *pipeline, DspSectionCall *call, const void *context,
                          DspFrame *frame) {
  pipeline->call = call;
  pipeline->context = context;
  pipeline->outer = frame;
  pipeline->slice = pipeline->count > 1 ? (frame->offered / SLICES) + LEAST_SLICE : frame->offered;
  pipeline->lacks_room = false;
  start_stages(pipeline, frame);
  const Stage *last = &pipeline->stages[pipeline->count - 1];
  memcpy((void *)(last->frame->components + last->section->input_count),
         (const void *)(frame->components + pipeline->stages[0].section->input_count),
         (size_t)last->section->output_count * sizeof(void *));
  last->frame->written = frame->written;
  last->frame->room = frame->room;

  run_until_idle(pipeline);
  frame->written = last->frame->written;
  frame->needed = last->frame->needed;
  frame->pause = last->outcome.pause;
  return last->outcome.code;
}

int32_t dsp_pipeline_failed_section(const DspPipeline *pipeline) {
  return pipeline->stages[pipeline->count - 1].outcome.section;
}

typedef struct {
  const DspSection *sections;
  const void *state;
} Object;

static int32_t call_object(const void *context, int32_t section, DspFrame *frame) {
  const Object *object = context;
  return object->sections[section].step(NULL, object->state, NULL, frame);
}

int32_t dsp_step_sections(const DspSection *sections, int32_t count, int32_t threads,
                          const void *state, void *frames, DspFrame *frame) {
  DspPipeline *pipeline = dsp_pipeline_create(sections, count, threads, frames);
  int32_t code = pipeline
                     ? dsp_pipeline_step(pipeline, call_object, &(Object){sections, state}, frame)
                     : DSP_QUEUE_TOO_LARGE;
  dsp_pipeline_destroy(pipeline);
  return code;
}
