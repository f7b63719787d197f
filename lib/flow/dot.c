// Draws a graph for Graphviz. Nodes are numbered, so that names appear only inside labels.
#include "lib/flow/formats.h"

#include "lib/flow/phases_text.h"
#include "lib/flow/product.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_LIST_LENGTH = 40 };

// Graphviz reads escapes and entities in a label.
static void put_text(FILE *out, const char *text) {
  for (; *text; text++) {
    if (*text == '&')
      fputs("&amp;", out);
    else if (*text == '"' || *text == '\\')
      fprintf(out, "\\%c", *text);
    else
      fputc((unsigned char)*text < ' ' ? ' ' : *text, out);
  }
}

static void put_sequence(FILE *out, const FlowGraph *graph, const FlowSequence *sequence) {
  Arena arena = {0};
  DspProduct total = cycle_total(sequence);
  const char *list = sequence_text(&arena, sequence, 1);
  int64_t phases = dsp_phase_count(sequence->cycle);
  if (phases == 1 && sequence->start.run_count == 0) {
    put_text(out, product_text(&arena, graph, &total));
  } else if (!list || strlen(list) > MAX_LIST_LENGTH) {
    put_text(out, product_text(&arena, graph, &total));
    fprintf(out, " in %" PRId64 " phases", phases);
  } else {
    fprintf(out, "[%s]", list);
    if (!dsp_product_is_constant(&total))
      put_text(out, product_text(&arena, graph, &sequence->scale));
  }
  arena_free(&arena);
}

static void put_parameter(FILE *out, const FlowGraph *graph, const FlowParameter *parameter) {
  Arena arena = {0};
  fputs("\\nset ", out);
  put_text(out, arena_format(&arena, "%s[%s] in ", parameter->name,
                             product_text(&arena, graph, &parameter->period)));
  put_text(out, range_text(&arena, parameter));
  arena_free(&arena);
}

static void put_actor(FILE *out, const FlowGraph *graph, int a) {
  const FlowActor *actor = &graph->actors[a];
  fprintf(out, "  n%d [label=\"", a);
  put_text(out, actor->name);
  if (actor->kind == FLOW_ACTOR) {
    fputs("\\ntime ", out);
    put_sequence(out, graph, &actor->time);
  }
  for (int p = 0; p < graph->parameter_count; p++)
    if (graph->parameters[p].modifier == a)
      put_parameter(out, graph, &graph->parameters[p]);
  fprintf(out, "\"%s];\n", actor->kind == FLOW_ACTOR ? "" : ", shape=plaintext");
}

static void put_channel(FILE *out, const FlowGraph *graph, const FlowChannel *channel) {
  fprintf(out, "  n%d -> n%d [label=\"", channel->from.actor, channel->to.actor);
  put_text(out, channel->name);
  if (channel->tokens > 0)
    fprintf(out, "\\n%" PRId64 " token%s", channel->tokens, channel->tokens == 1 ? "" : "s");
  fputs("\", taillabel=\"", out);
  put_sequence(out, graph, &channel->from.rate);
  fputs("\", headlabel=\"", out);
  put_sequence(out, graph, &channel->to.rate);
  fputs("\"];\n", out);
}

void write_dot(const FlowGraph *graph, FILE *out) {
  fputs("digraph {\n  label=\"", out);
  put_text(out, graph->name);
  fputs("\";\n  rankdir=LR;\n  node [shape=box, style=rounded];\n  edge [fontsize=10];\n", out);
  for (int a = 0; a < graph->actor_count; a++)
    put_actor(out, graph, a);
  for (int c = 0; c < graph->channel_count; c++)
    if (!graph->channels[c].is_implicit)
      put_channel(out, graph, &graph->channels[c]);
  fputs("}\n", out);
}
