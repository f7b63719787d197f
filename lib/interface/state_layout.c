// Where each part of a stream's state lies.
#include "dialect/stream/function.h"
#include "lib/interface/wrapper.h"
#include "lib/runtime/pipeline.h"

size_t port_size(const Port *port) {
  return (size_t)shape_size(&port->shape) * dsp_element_size(port->element);
}

static size_t reserve(size_t *end, size_t bytes, size_t alignment) {
  size_t place = (*end + alignment - 1) / alignment * alignment;
  *end = place + bytes;
  return place;
}

static size_t reserve_port(size_t *end, const Port *port) {
  return reserve(end, port_size(port), port->shape.rank ? BUFFER_ALIGNMENT : sizeof(int64_t));
}

static void lay_out_sections(Arena *arena, const CStream *stream, StateLayout *layout,
                             size_t *end) {
  layout->step_work = ARENA_NEW(arena, size_t, stream->section_count);
  for (int i = 0; i < stream->section_count; i++)
    layout->step_work[i] = reserve(end, (size_t)stream->steps[i].work_size, BUFFER_ALIGNMENT);
  size_t components = (size_t)stream->item_counts[0] + (size_t)stream->item_counts[1];
  size_t head = stream->pipeline ? sizeof(DspFrame) + components * sizeof(void *) : 0;
  layout->frame = reserve(end, head, DSP_FRAME_ALIGNMENT);
  layout->section_frames = reserve(end, 0, DSP_FRAME_ALIGNMENT);
  MlirOperation *sections = sections_of(mlirOperationGetParentOperation(stream->function));
  for (int i = 0; i < stream->section_count; i++)
    reserve(end, (size_t)stream_fact(sections[i], FRAME_SIZE), DSP_FRAME_ALIGNMENT);
  arrfree(sections);
}

StateLayout lay_out_state(Arena *arena, const CStream *stream) {
  const CInterface *setup = &stream->setup;
  StateLayout layout = {.parameters = ARENA_NEW(arena, size_t, setup->parameter_count),
                        .tuned = ARENA_NEW(arena, size_t, setup->result_count + 1)};
  size_t end = STATUS_PLACE + sizeof(int32_t);
  for (int i = 0; i < setup->parameter_count; i++)
    layout.parameters[i] = reserve_port(&end, &setup->parameters[i]);
  layout.tuned[0] = reserve(&end, 0, BUFFER_ALIGNMENT);
  for (int i = 0; i < setup->result_count; i++)
    layout.tuned[i] = reserve_port(&end, &setup->results[i].port);
  layout.tuned_size = end - layout.tuned[0];
  layout.trial = reserve(&end, layout.tuned_size, BUFFER_ALIGNMENT);
  layout.setup_work = reserve(&end, (size_t)setup->work_size, BUFFER_ALIGNMENT);
  lay_out_sections(arena, stream, &layout, &end);
  layout.size = reserve(&end, 0, BUFFER_ALIGNMENT);
  return layout;
}
