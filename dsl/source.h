// Source files, and positions in them.
#ifndef DSP_DSL_SOURCE_H
#define DSP_DSL_SOURCE_H

#include "dialect/support/arena.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct Source {
  const char *name;
  const char *text; // without a byte-order mark, every line ending in a bare '\n'
  size_t length;
  bool is_library;
  bool is_classic;    // is in the original DSP-MLIR language
  bool is_xml;        // is an SDF3 graph, and no program
  const char **marks; // where lines start, at regular steps; there may be none
  int mark_count;
} Source;

// Lines and columns count from 1, and a column counts characters. No source means no position.
typedef struct {
  const Source *source;
  int line, column;
} Position;

// These return NULL, and set `problem`, if the text cannot be a program. A name that ends in ".py"
// makes it classic, and one that ends in ".xml" a graph.
Source *source_from_text(Arena *arena, const char *name, const char *text, size_t length,
                         const char **problem);
Source *source_from_stream(Arena *arena, const char *name, FILE *stream, const char **problem);
Source *source_from_file(Arena *arena, const char *path, const char **problem);

// The line of `position` and a caret under its column, each ending in a newline.
const char *source_excerpt(Arena *arena, Position position);

static inline bool is_utf8_continuation(char byte) {
  return ((unsigned char)byte & 0xC0) == 0x80;
}

#endif
