// Our passes. Each takes a module, reads its settings from it, and returns false after an error.
#ifndef DSP_PASSES_H
#define DSP_PASSES_H

#include <mlir-c/IR.h>

// X(function, name in a pipeline, description), in the order in which they run.
#define PASSES(X)                                                                                  \
  X(pass_evaluate, "dsp-evaluate", "Fold what depends only on constants")                          \
  X(pass_fold_lengths, "dsp-fold-lengths", "The same for scalars, lengths and branches alone")     \
  X(pass_check_stability, "dsp-check-stability", "Warn of unstable recursive filters")             \
  X(pass_flow_from_patterns, "flow-from-patterns", "Make a graph of a function of patterns")       \
  X(pass_expand_patterns, "dsp-expand-patterns", "Turn patterns into nests and loops")             \
  X(pass_flow_stages, "flow-stages", "Make actors of the streams in a graph")                      \
  X(pass_flow_check, "flow-check", "Prove a graph consistent, safe and live")                      \
  X(pass_flow_map, "flow-map", "Place the actors of a graph, and fuse them")                       \
  X(pass_flow_outline, "flow-outline", "Turn a graph into a function for each actor")              \
  X(pass_check_idle, "stream-check-idle", "Refuse repeats that move no items")                     \
  X(pass_hoist, "stream-hoist", "Move what depends only on parameters to the top of a stream")     \
  X(pass_compose, "stream-compose",                                                                \
    "Join neighbouring stages that are functions of whole signals")                                \
  X(pass_causal, "stream-causal", "Compute functions of whole signals a block at a time")          \
  X(pass_explain_misses, "dsp-explain-misses", "Report the theorems that nearly applied")          \
  X(pass_filter_merge, "dsp-filter-merge", "Merge sums, cascades and gains of FIR filters")        \
  X(pass_wiener_khinchin, "dsp-wiener-khinchin", "Take power spectra without autocorrelating")     \
  X(pass_polyphase, "dsp-polyphase", "Skip the terms that a change of rate discards")              \
  X(pass_demand, "dsp-demand", "Compute only the elements that are used")                          \
  X(pass_widen, "dsp-widen", "Choose the precision of recursive filters")                          \
  X(pass_bound, "stream-bound", "Bound the output of a stream, and find its rate")                 \
  X(pass_threads, "stream-threads", "Cut a stream into a function for each thread")                \
  X(pass_settle, "stream-settle", "Fix the lengths and unroll the counters that repeats carry")    \
  X(pass_stream_fusion, "stream-fusion", "Fuse stages of constant rates into one loop nest")       \
  X(pass_coalesce, "stream-coalesce", "Run the rounds of a stage in blocks")                       \
  X(pass_unfold, "stream-unfold", "Turn repeats into endless loops")                               \
  X(pass_block_recursions, "dsp-block-recursions", "Tabulate recursions over blocks of samples")   \
  X(pass_setup, "stream-setup", "Split that off a stream, as a set-up function")                   \
  X(pass_expand, "dsp-expand", "Spell out rearrangements, broadcasts and symmetries as maps")      \
  X(pass_tabulate, "stream-tabulate", "Replace code on bits and narrow integers by lookups")       \
  X(pass_synthesize, "dsp-synthesize", "Search for vector code for small kernels of fixed size")   \
  X(pass_fuse, "dsp-fuse", "Fuse maps into the nests that read them")                              \
  X(pass_tile, "dsp-tile", "Run chains of filters tile by tile")                                   \
  X(pass_lower, "dsp-lower", "Lower arrays to buffers, loops and vectors")                         \
  X(pass_lower_affine, "dsp-lower-affine", "Run lower-affine, keeping the hints on loops")         \
  X(pass_narrow_floats, "dsp-narrow-floats", "Where f64 runs in software, use f32 if it will do")  \
  X(pass_c_interface, "dsp-c-interface", "Give functions the C interface, with a work area")       \
  X(pass_hosted_interface, "dsp-hosted-interface", "Give functions the runtime's interface")       \
  X(pass_narrow_integers, "dsp-narrow-integers",                                                   \
    "On a 32-bit target, narrow the integers that fit")                                            \
  X(pass_lower_scf, "dsp-lower-scf", "Do what convert-scf-to-cf does, in linear time")             \
  X(pass_lower_effects, "dsp-lower-effects", "Turn checks into returns, and calls into C calls")   \
  X(pass_resume, "stream-resume", "Turn a lowered stream into a state machine")

#define X(function, name, description) bool function(MlirOperation module);
PASSES(X)
#undef X

// Makes them known by name. May be called more than once, and from several threads.
void register_passes(void);

#endif
