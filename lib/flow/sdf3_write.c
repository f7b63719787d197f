// Writes SDF3 XML. Every channel gets ports of its own, since SDF3 lets none share one.
#include "lib/flow/formats.h"

#include "dialect/dsp/remarks.h"
#include "dialect/support/containers.h"
#include "lib/flow/phases_text.h"
#include "lib/flow/product.h"

#include <inttypes.h>
#include <libxml/xmlwriter.h>

typedef struct {
  Arena arena;
  xmlTextWriterPtr xml;
  const FlowGraph *graph;
  const int64_t *values;
  const char **channel_names; // NULL for those that are left out
  bool overflows;
} Writer;

static void open_tag(Writer *writer, const char *name) {
  xmlTextWriterStartElement(writer->xml, BAD_CAST name);
}

static void close_tag(Writer *writer) {
  xmlTextWriterEndElement(writer->xml);
}

static void put_text(Writer *writer, const char *name, const char *text) {
  xmlTextWriterWriteAttribute(writer->xml, BAD_CAST name, BAD_CAST text);
}

static void put_number(Writer *writer, const char *name, const char *prefix, int64_t number) {
  xmlTextWriterWriteFormatAttribute(writer->xml, BAD_CAST name, "%s%" PRId64, prefix, number);
}

static void put_sequence(Writer *writer, const char *name, const FlowSequence *sequence) {
  Arena arena = {0};
  const char *text =
      sequence_text(&arena, sequence, dsp_product_at(&sequence->scale, writer->values));
  writer->overflows |= !text;
  put_text(writer, name, text ? text : "");
  arena_free(&arena);
}

static void name_channels(Writer *writer) {
  const FlowGraph *graph = writer->graph;
  struct {
    const char *key;
    bool value;
  } *taken = NULL;
  writer->channel_names = ARENA_NEW(&writer->arena, const char *, graph->channel_count);
  for (int c = 0; c < graph->channel_count; c++) {
    if (!is_inner_channel(graph, c))
      continue;
    const char *name = graph->channels[c].name;
    while (shgeti(taken, name) >= 0)
      name = arena_format(&writer->arena, "%s_%d", name, c);
    shput(taken, name, true);
    writer->channel_names[c] = name;
  }
  shfree(taken);
}

static void write_port(Writer *writer, int channel, const char *type, const FlowEnd *end) {
  open_tag(writer, "port");
  put_number(writer, "name", type, channel);
  put_text(writer, "type", type);
  put_sequence(writer, "rate", &end->rate);
  close_tag(writer);
}

static void write_actors(Writer *writer) {
  const FlowGraph *graph = writer->graph;
  int **channels_at = ARENA_NEW(&writer->arena, int *, graph->actor_count); // stb_ds arrays
  for (int c = 0; c < graph->channel_count; c++) {
    const FlowChannel *channel = &graph->channels[c];
    if (writer->channel_names[c])
      arrput(channels_at[channel->from.actor], c);
    if (writer->channel_names[c] && channel->to.actor != channel->from.actor)
      arrput(channels_at[channel->to.actor], c);
  }
  for (int a = 0; a < graph->actor_count; a++) {
    if (graph->actors[a].kind != FLOW_ACTOR)
      continue;
    open_tag(writer, "actor");
    put_text(writer, "name", graph->actors[a].name);
    put_text(writer, "type", graph->actors[a].operation);
    for (ptrdiff_t i = 0; i < arrlen(channels_at[a]); i++) {
      int c = channels_at[a][i];
      if (graph->channels[c].to.actor == a)
        write_port(writer, c, "in", &graph->channels[c].to);
      if (graph->channels[c].from.actor == a)
        write_port(writer, c, "out", &graph->channels[c].from);
    }
    close_tag(writer);
    arrfree(channels_at[a]);
  }
}

static void write_channels(Writer *writer) {
  const FlowGraph *graph = writer->graph;
  for (int c = 0; c < graph->channel_count; c++) {
    const FlowChannel *channel = &graph->channels[c];
    if (!writer->channel_names[c])
      continue;
    open_tag(writer, "channel");
    put_text(writer, "name", writer->channel_names[c]);
    put_text(writer, "srcActor", graph->actors[channel->from.actor].name);
    put_number(writer, "srcPort", "out", c);
    put_text(writer, "dstActor", graph->actors[channel->to.actor].name);
    put_number(writer, "dstPort", "in", c);
    put_number(writer, "size", "", channel->token_size);
    put_number(writer, "initialTokens", "", channel->tokens);
    close_tag(writer);
  }
}

static void write_times(Writer *writer) {
  const FlowGraph *graph = writer->graph;
  for (const FlowActor *actor = graph->actors; actor < graph->actors + graph->actor_count;
       actor++) {
    if (actor->kind != FLOW_ACTOR)
      continue;
    open_tag(writer, "actorProperties");
    put_text(writer, "actor", actor->name);
    open_tag(writer, "processor");
    put_text(writer, "type", "core");
    put_text(writer, "default", "true");
    open_tag(writer, "executionTime");
    put_sequence(writer, "time", &actor->time);
    close_tag(writer);
    close_tag(writer);
    close_tag(writer);
  }
}

static bool has_phases(const FlowGraph *graph) {
  for (const FlowActor *actor = graph->actors; actor < graph->actors + graph->actor_count; actor++)
    if (dsp_phase_count(actor->time.cycle) > 1 || actor->time.start.run_count > 0)
      return true;
  return false;
}

static void write_document(Writer *writer) {
  const FlowGraph *graph = writer->graph;
  const char *type = has_phases(graph) ? "csdf" : "sdf";
  xmlTextWriterSetIndent(writer->xml, 1);
  xmlTextWriterSetIndentString(writer->xml, BAD_CAST "  ");
  xmlTextWriterStartDocument(writer->xml, NULL, "UTF-8", NULL);
  if (graph->parameter_count > 0)
    xmlTextWriterWriteFormatComment(
        writer->xml, " Parameters have their largest values, and are not exchanged: %s ",
        values_text(&writer->arena, graph, UINT32_MAX, writer->values));
  open_tag(writer, "sdf3");
  put_text(writer, "type", type);
  put_text(writer, "version", "1.0");
  open_tag(writer, "applicationGraph");
  put_text(writer, "name", graph->name);
  open_tag(writer, type);
  put_text(writer, "name", graph->name);
  put_text(writer, "type", graph->name);
  write_actors(writer);
  write_channels(writer);
  close_tag(writer);
  open_tag(writer, arena_format(&writer->arena, "%sProperties", type));
  write_times(writer);
  xmlTextWriterEndDocument(writer->xml);
}

bool write_sdf3(const FlowGraph *graph, FILE *out) {
  xmlBufferPtr text = xmlBufferCreate();
  xmlBufferSetAllocationScheme(text, XML_BUFFER_ALLOC_DOUBLEIT);
  Writer writer = {.xml = xmlNewTextWriterMemory(text, 0), .graph = graph};
  writer.values = largest_values(&writer.arena, graph);
  name_channels(&writer);
  write_document(&writer);
  xmlFreeTextWriter(writer.xml);
  if (writer.overflows)
    report_at(graph->location, MlirDiagnosticError,
              "a rate or a time overflows 64 bits at the largest values of the parameters");
  else
    fwrite(xmlBufferContent(text), 1, (size_t)xmlBufferLength(text), out);
  xmlBufferFree(text);
  arena_free(&writer.arena);
  return !writer.overflows;
}
