// Drives a stream a block at a time, with a state for each channel. Memory does not grow with the
// input, except as far as one channel's output runs ahead of another's.
#include "lib/runtime/sink.h"
#include "lib/runtime/stream_state.h"
#include "lib/runtime/support.h"

#include <stdlib.h>
#include <string.h>

// A block stays in cache, unless threads share it: starting them must then cost little beside it.
enum { BLOCK_SAMPLES = 1 << 15, SHARED_BLOCK_SAMPLES = 1 << 19, LEAST_SHARED_ITEMS = 1 << 12 };

// One component of the input. Its signal holds all of it, or the latest rows of its reader.
typedef struct {
  const char *name;
  const DspSignal *signal;
  DspReader *reader;
  int64_t used, rows;
} Source;

typedef struct {
  const DspJob *job;
  const DspProgram *program;
  Source *sources;
  int32_t source_count;
  DspStreamState *channels;
  int32_t workers; // that share the channels
  int64_t block_items;
  int64_t taken, delivered; // items so far
  DspSink sink;
} Drive;

// A DspTask.
static int32_t step_channel(const void *shared, int64_t worker, int64_t index) {
  (void)worker;
  const Drive *drive = shared;
  DspStreamState *channel = &drive->channels[index];
  if (dsp_stream_is_over(channel))
    return 0;
  for (int32_t i = 0; i < drive->program->signature.result_count; i++)
    channel->frame->components[drive->source_count + i] =
        drive->sink.results[i].channel_data[index];
  channel->frame->room = drive->sink.room;
  return dsp_stream_step(channel);
}

static bool refill(const Drive *drive, Source *source) {
  if (source->used < source->rows || !source->reader)
    return true;
  if (!dsp_reader_read_rows(source->reader, drive->block_items))
    return false;
  source->used = 0;
  source->rows = source->signal->channel.shape[0];
  return true;
}

// How many items every source has ready; 0 at the end, and -1 after a failure.
static int64_t gather_items(const Drive *drive) {
  int64_t count = drive->source_count > 0 ? drive->block_items : 0;
  const Source *ended = NULL;
  const Source *longer = NULL;
  for (int32_t i = 0; i < drive->source_count; i++) {
    Source *source = &drive->sources[i];
    if (!refill(drive, source))
      return -1;
    count = dsp_least(count, source->rows - source->used);
    *(source->used < source->rows ? &longer : &ended) = source;
  }
  if (!ended || !longer)
    return count;
  DSP_REPORT_ERROR(&drive->job->subject,
                   "the inputs' lengths differ: '%s' ends after %jd, and '%s' goes on", ended->name,
                   (intmax_t)drive->taken, longer->name);
  return -1;
}

static bool offer_block(Drive *drive) {
  int64_t count = gather_items(drive);
  for (int32_t k = 0; count >= 0 && k < drive->job->channel_count; k++) {
    DspFrame *frame = drive->channels[k].frame;
    frame->taken = 0;
    frame->offered = count;
    frame->has_ended = count == 0;
    for (int32_t i = 0; count > 0 && i < drive->source_count; i++) {
      const DspSignal *signal = drive->sources[i].signal;
      frame->components[i] = (char *)signal->channel_data[signal->channel_count > 1 ? k : 0] +
                             (drive->sources[i].used * dsp_row_bytes(&signal->channel));
    }
  }
  for (int32_t i = 0; i < drive->source_count; i++)
    drive->sources[i].used += count;
  drive->taken += count;
  return count >= 0;
}

static void drop_items(const Drive *drive, int32_t channel, int64_t count) {
  DspFrame *frame = drive->channels[channel].frame;
  frame->written -= count;
  for (int32_t i = 0; i < drive->program->signature.result_count; i++) {
    const DspSignal *result = &drive->sink.results[i];
    char *data = result->channel_data[channel];
    int64_t size = dsp_row_bytes(&result->channel);
    memmove(data, data + (count * size), (size_t)(frame->written * size));
  }
}

// Delivers the items that every channel has.
static bool deliver(Drive *drive) {
  int64_t count = INT64_MAX;
  for (int32_t k = 0; k < drive->job->channel_count; k++)
    count = dsp_least(count, drive->channels[k].frame->written);
  if (!dsp_sink_deliver(&drive->sink, count))
    return false;
  for (int32_t k = 0; count > 0 && k < drive->job->channel_count; k++)
    drop_items(drive, k, count);
  drive->delivered += count;
  return true;
}

static bool check_channels(const Drive *drive) {
  int32_t ended = -1;
  int32_t longer = -1;
  for (int32_t k = 0; k < drive->job->channel_count; k++) {
    const DspStreamState *channel = &drive->channels[k];
    if (!dsp_stream_check(channel, &drive->job->subject))
      return false;
    if (channel->frame->written > 0)
      longer = k;
    else if (dsp_stream_is_over(channel))
      ended = k;
  }
  return ended < 0 || longer < 0 ||
         DSP_FAILURE(&drive->job->subject,
                     "channel %d gives %jd items, but channel %d gives more; "
                     "pick one channel with NAME=FILE:CHANNEL",
                     ended, (intmax_t)drive->delivered, longer);
}

static bool any_channel(const Drive *drive, DspPause pause) {
  bool found = false;
  for (int32_t k = 0; k < drive->job->channel_count; k++)
    found |= drive->channels[k].frame->pause == pause;
  return found;
}

static bool make_room(Drive *drive) {
  bool ok = true;
  for (int32_t k = 0; ok && k < drive->job->channel_count; k++) {
    const DspFrame *frame = drive->channels[k].frame;
    if (frame->pause == DSP_NEEDS_ROOM && frame->written + frame->needed > drive->sink.room)
      ok = dsp_sink_reserve(&drive->sink, (2 * frame->written) + frame->needed);
  }
  return ok;
}

// The first step is offered nothing, so a stream emits what it can before any input is awaited.
static bool run(Drive *drive) {
  for (;;) {
    bool is_shared = drive->channels[0].frame->offered >= LEAST_SHARED_ITEMS;
    dsp_fork_join(step_channel, drive, is_shared ? drive->workers : 1, drive->job->channel_count);
    if (!deliver(drive) || !check_channels(drive))
      return false;
    bool lacks_room = any_channel(drive, DSP_NEEDS_ROOM);
    if (dsp_sink_is_abandoned(&drive->sink) ||
        (!lacks_room && !any_channel(drive, DSP_NEEDS_INPUT)))
      return true;
    if (!(lacks_room ? make_room(drive) : offer_block(drive)))
      return false;
  }
}

// How many items make a block, if each has so many samples in each channel.
static int64_t block_items(const Drive *drive, int64_t samples) {
  samples = (samples > 0 ? samples : 1) * drive->job->channel_count;
  bool is_shared = drive->workers > 1 || drive->program->section_count > 1;
  int64_t most = ((is_shared ? SHARED_BLOCK_SAMPLES : BLOCK_SAMPLES) + samples - 1) / samples;
  return drive->job->block > 0 ? dsp_least(drive->job->block, most) : most;
}

static void find_sources(Drive *drive) {
  int64_t samples = 0;
  const DspSignature *signature = &drive->program->signature;
  for (int32_t i = 0; i < signature->parameter_count; i++) {
    if (!signature->parameters[i].is_streamed)
      continue;
    const char *name = signature->parameters[i].name;
    int32_t parameter = dsp_job_find_parameter(drive->job, name);
    const DspSignal *signal = &drive->job->values[parameter];
    DspReader *reader = drive->job->readers[parameter];
    drive->sources[drive->source_count++] =
        (Source){name, signal, reader, .rows = reader ? 0 : signal->channel.shape[0]};
    samples += dsp_row_size(&signature->parameters[i].value);
  }
  drive->block_items = block_items(drive, samples);
}

static bool reserve_output(Drive *drive) {
  int64_t samples = 0;
  for (int32_t i = 0; i < drive->program->signature.result_count; i++)
    samples += dsp_row_size(&drive->sink.results[i].channel);
  return dsp_sink_reserve(&drive->sink, block_items(drive, samples));
}

static bool open_and_run(Drive *drive) {
  const DspSignature *signature = &drive->program->signature;
  find_sources(drive);
  for (int32_t k = 0; k < drive->job->channel_count; k++) {
    if (!dsp_stream_open(&drive->channels[k], drive->program))
      return DSP_NO_MEMORY(&drive->job->subject);
    dsp_job_set_arguments(drive->job, signature, k, drive->channels[k].arguments);
  }
  bool ok =
      dsp_sink_open(&drive->sink, drive->job, signature) && reserve_output(drive) && run(drive);
  return dsp_sink_close(&drive->sink, ok);
}

bool dsp_job_run_stream(const DspJob *job, const DspProgram *program) {
  bool shares_channels = program->threads > 1 && program->section_count == 1;
  Drive drive = {
      .job = job,
      .program = program,
      .sources = calloc((size_t)program->signature.parameter_count + 1, sizeof(Source)),
      .channels = calloc((size_t)job->channel_count, sizeof(DspStreamState)),
      .workers = shares_channels ? (int32_t)dsp_least(program->threads, job->channel_count) : 1};
  bool ok = drive.sources && drive.channels ? open_and_run(&drive) : DSP_NO_MEMORY(&job->subject);
  for (int32_t k = 0; drive.channels && k < job->channel_count; k++)
    dsp_stream_close(&drive.channels[k]);
  free(drive.channels);
  free(drive.sources);
  return ok;
}
