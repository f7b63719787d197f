// Turns an object into the file that the user asked for.
#ifndef DSP_BACKEND_LINK_H
#define DSP_BACKEND_LINK_H

#include "dialect/support/arena.h"

#include <stdbool.h>

typedef enum { PRODUCT_OBJECT, PRODUCT_ARCHIVE, PRODUCT_SHARED, PRODUCT_EXECUTABLE } Product;

// By the ending of the path.
Product product_of(const char *path);

typedef struct {
  const char *data;
  size_t size;
} Bytes;

// What generated code needs besides libm.
typedef struct {
  bool fftw, threads, mpi;
  const char *const *externs; // stb_ds array: the program's C functions
  const char *const *files;   // stb_ds array: absolute paths of what defines them
} Libraries;

// Whether MPI was there when the compiler was built.
bool can_link_mpi(void);

// Writes the product, and the header beside it if that has data. Both are made in a folder beside
// the target and then renamed, so a failure leaves what was there. Returns the problem, or NULL.
const char *write_product(Arena *arena, const char *path, Bytes object, Bytes header,
                          Libraries libraries);

// Makes one shared library of the files and the C library, in this process. The caller gives
// `*handle` to dlsym and dlclose. Returns the problem, or NULL.
const char *open_libraries(Arena *arena, Libraries libraries, void **handle);

#endif
