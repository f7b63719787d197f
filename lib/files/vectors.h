// The runtime is compiled once for every machine of an architecture. A loop that moves each sample
// of a file is compiled a second time for wider vectors, and the loader picks.
#ifndef DSP_FILES_VECTORS_H
#define DSP_FILES_VECTORS_H

#ifdef __x86_64__
#define DSP_WIDEST_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define DSP_WIDEST_VECTORS
#endif

#endif
