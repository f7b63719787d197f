// Files that the build compiles into the binary; see cmake/Embed.cmake.
#ifndef DSP_SUPPORT_EMBEDDED_H
#define DSP_SUPPORT_EMBEDDED_H

#include <stddef.h>

// A table of these ends with one that has no name. A NUL follows each file's data.
typedef struct {
  const char *name;
  const unsigned char *data;
  size_t size;
} EmbeddedFile;

#endif
