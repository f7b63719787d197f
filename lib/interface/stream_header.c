// Writes the header that declares a streaming C interface.
#include "lib/interface/c_header.h"
#include "lib/interface/c_stream.h"
#include "lib/lower/number.h"

#include <string.h>

_Static_assert((int)ABSENT == (int)DYNAMIC, "a fact that is absent gets no macro");

// A name that one of the functions has for something else gets an underscore.
static const char *distinct_name(Header *header, const Port *port) {
  const char *name = parameter_name(header, port);
  bool clashes =
      strcmp(name, "s") == 0 || strcmp(name, "n") == 0 || strncmp(name, "out", strlen("out")) == 0;
  return clashes ? arena_format(&header->arena, "%s_", name) : name;
}

static const char *component_name(Header *header, const CStream *stream, int side, int index) {
  const Port *port = &stream->items[side][index];
  const char *stem = side ? "out" : "in";
  if (!side && port->name)
    return distinct_name(header, port);
  return stream->item_counts[side] > 1 ? arena_format(&header->arena, "%s%d", stem, index) : stem;
}

static const char *append_components(Header *header, const char *list, const CStream *stream,
                                     int side) {
  for (int i = 0; i < stream->item_counts[side]; i++)
    list = append_argument(
        header, list,
        with_c_type(header, side ? "%s *" : "const %s *", stream->items[side][i].element),
        component_name(header, stream, side, i), "");
  return list;
}

static const char *append_parameter(Header *header, const char *list, const Port *port,
                                    const char *name) {
  const char *type = with_c_type(header, port->shape.rank ? "const %s *" : "%s ", port->element);
  if (port->shape.rank || part_count(port->element) == 1)
    return append_argument(header, list, type, name, "");
  return append_argument(header, append_argument(header, list, type, name, "_re"), type, name,
                         "_im");
}

static const char *type_text(Header *header, const Port *port) {
  const char *text = element_name(port->element);
  for (int axis = 0; axis < port->shape.rank; axis++)
    text =
        arena_format(&header->arena, "%s%s%lld%s", text, axis ? ", " : "[",
                     (long long)port->shape.lengths[axis], axis == port->shape.rank - 1 ? "]" : "");
  return text;
}

static void write_items(Header *header, const CStream *stream) {
  fputs("/* Counts are in items, and each LEN is the number of elements in one. Arrays are "
        "row-major,\n"
        "   complex numbers are interleaved, and a bit is a byte.",
        header->out);
  for (int side = 0; side < 2; side++)
    for (int i = 0; i < stream->item_counts[side]; i++)
      fprintf(header->out, "\n   An item of `%s` is %s.", component_name(header, stream, side, i),
              type_text(header, &stream->items[side][i]));
  fputs(" */\n", header->out);
  for (int side = 0; side < 2; side++)
    for (int i = 0; i < stream->item_counts[side]; i++)
      write_macro(header, component_name(header, stream, side, i), "LEN",
                  shape_size(&stream->items[side][i].shape));
}

static void write_timing(Header *header, const CStream *stream) {
  if (stream->rate_inputs == ABSENT) {
    fputs("\n/* The rate ratio and the latency are not constants. */\n", header->out);
    return;
  }
  fprintf(header->out, "\n/* Rate ratio: %lld/%lld, outputs to inputs.",
          (long long)stream->rate_outputs, (long long)stream->rate_inputs);
  if (stream->latency != ABSENT)
    fprintf(header->out,
            " Latency: %lld inputs.\n"
            "   Output i comes no later than with input i * RATE_INPUTS / RATE_OUTPUTS + LATENCY.",
            (long long)stream->latency);
  fputs(" */\n", header->out);
  write_macro(header, "rate", "OUTPUTS", stream->rate_outputs);
  write_macro(header, "rate", "INPUTS", stream->rate_inputs);
  write_macro(header, "latency", "", stream->latency);
}

static void write_state(Header *header, const CStream *stream) {
  fputs("\n/* A state may be copied or moved between calls, to any address that is aligned to 64. "
        "*/\n",
        header->out);
  write_macro(header, "state", "SIZE", (int64_t)stream->layout.size);
  fprintf(header->out,
          "typedef struct %s_state {\n#ifdef __cplusplus\n  alignas(64)\n#else\n  _Alignas(64)\n"
          "#endif\n  unsigned char bytes[%s_STATE_SIZE];\n} %s_state;\n\n"
          "size_t %s_state_size(void);\n",
          header->name, header->macro, header->name, header->name);
}

static void write_functions(Header *header, const CStream *stream, const char *state) {
  const char *name = header->name;
  const char *list = state;
  for (int i = 0; i < stream->setup.parameter_count; i++) {
    const Port *port = &stream->setup.parameters[i];
    if (!port->fallback.ptr)
      list = append_parameter(header, list, port, distinct_name(header, port));
  }
  fprintf(
      header->out,
      "\n/* Starts the stream, whatever the state held. A parameter that fails a check leaves an\n"
      "   error status. */\nvoid %s_init(%s);\n"
      "\n/* The most items that processing n gives, and for n = 0 the most that flushing does. */\n"
      "size_t %s_max_output(size_t n);\n",
      name, list, name);
  list = append_argument(header, append_components(header, state, stream, 0), "size_t ", "n", "");
  fprintf(
      header->out,
      "\n/* Both return the number of items written, also when an error cuts them short, and 0 "
      "once\n"
      "   the status is not 0. Outputs must not overlap anything else. Flushing ends the input. "
      "*/\n"
      "size_t %s_process(%s);\nsize_t %s_flush(%s);\n"
      "\n/* 0 while it runs, 1 once it has returned or been flushed, or a negative error code. It\n"
      "   stays so until the next %s_init. */\nint %s_status(const %s);\n",
      name, append_components(header, list, stream, 1), name,
      append_components(header, state, stream, 1), name, name, state);
}

static void write_setters(Header *header, const CStream *stream, const char *state) {
  if (stream->setup.parameter_count)
    fputs("\n/* These retune the stream and keep its state. They return 0, or an error code, and "
          "then\n"
          "   the old value and the status stay. */\n",
          header->out);
  for (int i = 0; i < stream->setup.parameter_count; i++) {
    const Port *port = &stream->setup.parameters[i];
    if (port->shape.rank)
      write_macro(header, port->name, "LEN", shape_size(&port->shape));
    fprintf(header->out, "int %s(%s);%s\n", setter_name(&header->arena, stream, port),
            append_parameter(header, state, port, "value"),
            is_frozen(stream, i) ? " /* sizes the state: only before the first call */" : "");
  }
}

void write_stream_header(FILE *out, const CStream *stream, const DspCheck *checks,
                         int check_count) {
  Header header = begin_header(out, stream->name, stream->steps, "states");
  const char *state = arena_format(&header.arena, "%s_state *s", stream->name);
  write_items(&header, stream);
  write_timing(&header, stream);
  write_state(&header, stream);
  write_functions(&header, stream, state);
  write_setters(&header, stream, state);
  end_header(&header, checks, check_count);
}
