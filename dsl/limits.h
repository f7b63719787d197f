// The limits on a program, which docs/limits.md states. They keep the front end within 8 MB of
// stack, and bring a refusal within seconds.
#ifndef DSP_DSL_LIMITS_H
#define DSP_DSL_LIMITS_H

enum {
  MAX_SOURCE_MIB = 64,
  MAX_XML_MIB = 192,     // tools write graphs, with thousands of phases to a port
  MAX_PROGRAM_MIB = 256, // with all imports
  MAX_FILES = 2000,
  MAX_TOKENS = 5000000,

  MAX_NESTING = 500,      // of brackets, blocks and tuples
  MAX_EXPR_HEIGHT = 1000, // because later stages recurse over the tree
  MAX_INLINED_DEPTH = 2500,
  MAX_IR_NESTING = 3000, // leaves room for all that --emit=mlir prints
  MAX_INLINED_OPERATIONS = 2000000,
  MAX_AGGREGATE_SIZE = 100000,

  MAX_GRAPH_ACTORS = 10000,
  MAX_PORT_ARRAY = 4096,

  MAX_SHOWN_ERRORS = 50,
};

#define MAX_ARRAY_ELEMENTS 0x1p48

#endif
