// Advice to the kernel, which it is free to ignore.
#include "lib/files/pages.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

// From here on, a last page that is mostly unused wastes little.
enum { LEAST_SIZE = 1 << 22 };

void dsp_prefer_huge_pages(void *block) {
  size_t size = malloc_usable_size(block);
  if (size < LEAST_SIZE)
    return;
  // Advice on part of a mapping would split it, and realloc() would then have to copy.
  size_t head = (uintptr_t)block % (size_t)getpagesize();
  madvise((char *)block - head, head + size, MADV_HUGEPAGE);
}
