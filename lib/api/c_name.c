// The name of an object's C function, which must not get in the way of the C library.
#include "lib/api/build.h"

#include "dialect/stream/function.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <string.h>

static void *find_symbol(const char *library, const char *name) {
  void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  void *symbol = handle ? dlsym(handle, name) : NULL;
  if (handle)
    dlclose(handle);
  return symbol;
}

// Generated code calls the mathematical functions and those on memory, and would then call itself.
// A search of libm also finds the names of libc.
static bool could_call_itself(const char *name) {
  return find_symbol(LIBM_SO, name) != find_symbol(LIBC_SO, name) ||
         (strncmp(name, "mem", strlen("mem")) == 0 && find_symbol(LIBC_SO, name));
}

const char *choose_c_name(DspoptCompiler *compiler, const char *path) {
  Arena *arena = &compiler->arena;
  const char *base = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
  const char *given = compiler->name
                          ? compiler->name
                          : arena_string(arena, base, (size_t)(strrchr(base, '.') - base));
  const char *name = c_identifier(arena, given);
  bool is_valid = name[0] && (!compiler->name || strcmp(name, given) == 0);
  MlirOperation entry = entry_function(compiler);
  if (!entry.ptr)
    return NULL;
  if (is_valid && (compiler->streams || is_stream(entry))) // it is only ever a prefix
    return name;
  bool is_usable = false;
  if (!is_valid || is_c_keyword(name) || strcmp(name, "main") == 0)
    refuse(compiler, "'%s' cannot be the name of a C function; choose another with --name", given);
  else if (could_call_itself(name))
    refuse(compiler, "'%s' would replace a function of the C library; choose another with --name",
           name);
  else
    is_usable = true;
  if (is_usable && find_symbol(LIBC_SO, name))
    report(&compiler->diagnostics, SEVERITY_WARNING, (Position){0},
           "'%s' is also a name of the C library; --name chooses another", name);
  return is_usable ? name : NULL;
}
