// SDF3 graphs. What is read must be exported as XML that reads again, and gives the same export.
#include "lib/flow/formats.h"
#include "test/fuzz/support/context.h"
#include "test/fuzz/support/target.h"

#include <stdlib.h>
#include <string.h>

static const FlowGraph *read_graph(Arena *arena, const char *text, size_t length) {
  const FlowGraph *graph = read_sdf3(arena, shared_context(), "input.xml", text, length);
  require_error_unless(graph);
  return graph;
}

// NULL after an error.
static const char *export_graph(Arena *arena, const FlowGraph *graph) {
  char *text = NULL;
  size_t length = 0;
  FILE *out = open_memstream(&text, &length);
  bool is_written = write_sdf3(graph, out);
  require_error_unless(is_written);
  fclose(out);
  const char *kept = arena_string(arena, text, length);
  free(text);
  return is_written ? kept : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Arena arena = {0};
  const FlowGraph *graph = read_graph(&arena, (const char *)data, size);
  const char *exported = graph ? export_graph(&arena, graph) : NULL;
  if (exported) {
    const FlowGraph *again = read_graph(&arena, exported, strlen(exported));
    REQUIRE(again);
    const char *exported_again = export_graph(&arena, again);
    REQUIRE(exported_again && strcmp(exported, exported_again) == 0);
  }
  arena_free(&arena);
  return TRIED;
}
