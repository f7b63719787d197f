// Finds the runtime's archives and LLVM's tools, and runs the tools.
#include "lib/backend/toolchain.h"

#include "dialect/support/containers.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <llvm/Config/llvm-config.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_OUTPUT = 1 << 16 };

static const struct {
  const char *name;
  const char *role;
  const char *package;
} tools[] = {[TOOL_LINKER] = {"clang", "linker", "clang"},
             [TOOL_ARCHIVER] = {"llvm-ar", "archiver", "llvm"}};

// The library or the program that holds this code, perhaps by way of links.
static const char *own_file(Arena *arena) {
  Dl_info symbol;
  struct link_map *object = NULL;
  // Unlike its name, its origin is absolute, and so outlasts a change of directory.
  char origin[PATH_MAX];
  bool is_library = dladdr1(tools, &symbol, (void **)&object, RTLD_DL_LINKMAP) &&
                    object->l_name[0] && dlinfo(object, RTLD_DI_ORIGIN, origin) == 0;
  return is_library ? arena_format(arena, "%s/%s", origin, basename(object->l_name))
                    : "/proc/self/exe";
}

// The runtime lies in lib/, and this code there or in the bin/ beside it.
const char *find_runtime(Arena *arena, const char *part, const char **path) {
  char own[PATH_MAX];
  if (!realpath(own_file(arena), own))
    return arena_format(arena, "cannot tell where dsp-opt is installed: %s", strerror(errno));
  *path = arena_format(arena, "%.*s../lib/libdsp_%s.a", (int)(basename(own) - own), own, part);
  return access(*path, R_OK) == 0 ? NULL
                                  : arena_format(arena, "an executable needs the runtime '%s': %s",
                                                 *path, strerror(errno));
}

// An absolute path, or NULL. The name stays as it is, since the tools go by it.
static const char *find_in(Arena *arena, const char *folder, const char *name) {
  char real[PATH_MAX];
  const char *path = realpath(folder, real) ? arena_format(arena, "%s/%s", real, name) : NULL;
  return path && access(path, X_OK) == 0 ? path : NULL;
}

static const char *find_on_path(Arena *arena, const char *name) {
  const char *listed = getenv("PATH");
  const char *path = NULL;
  for (char *rest = arena_format(arena, "%s", listed ? listed : ""); rest && !path;)
    path = find_in(arena, strsep(&rest, ":"), name);
  return path;
}

static const char *find_tool(Arena *arena, Tool tool, const char **path) {
  const char *chosen = getenv("DSP_LLVM_TOOLS");
  const char *folder = chosen && *chosen ? chosen : DSP_LLVM_TOOLS;
  const char *name = tools[tool].name;
  const char *versioned = arena_format(arena, "%s-%d", name, LLVM_VERSION_MAJOR);
  *path = find_in(arena, folder, name);
  if (!*path)
    *path = find_on_path(arena, versioned);
  if (!*path)
    *path = find_on_path(arena, name);
  return *path ? NULL
               : arena_format(arena,
                              "the %s '%s' is neither in '%s' nor on the PATH; install it (on "
                              "Debian, the package %s-%d), or set DSP_LLVM_TOOLS to its folder",
                              tools[tool].role, name, folder, tools[tool].package,
                              LLVM_VERSION_MAJOR);
}

// An stb_ds array: ours, except that temporary files go to the tool's own directory.
static const char **tool_environment(void) {
  const char **variables = NULL;
  for (char **variable = environ; variable && *variable; variable++)
    if (strncmp(*variable, "TMPDIR=", strlen("TMPDIR=")) != 0)
      arrput(variables, *variable);
  arrput(variables, "TMPDIR=.");
  arrput(variables, NULL);
  return variables;
}

// Returns 0, or the number of an error.
static int spawn(pid_t *child, const char *program, const char *const *arguments,
                 const char *folder, int output) {
  const char **argv = NULL;
  arrput(argv, program);
  while (arrlast(argv))
    arrput(argv, *arguments++);
  const char **variables = tool_environment();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addchdir_np(&actions, folder);
  // clang waits for lld, which it could not if it inherited an ignored SIGCHLD.
  sigset_t defaults;
  sigemptyset(&defaults);
  sigaddset(&defaults, SIGCHLD);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &defaults);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  int error = posix_spawn(child, program, &actions, &attributes, (char *const *)argv,
                          (char *const *)variables);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  arrfree(variables);
  arrfree(argv);
  return error;
}

// Without the last line's end.
static const char *printed_text(Arena *arena, int output) {
  char *text = arena_alloc(arena, LONGEST_OUTPUT + 1);
  ssize_t size = pread(output, text, LONGEST_OUTPUT, 0);
  if (size > 0 && text[size - 1] == '\n')
    text[size - 1] = '\0';
  return text;
}

static const char *await_tool(Arena *arena, pid_t child, const char *program, int output) {
  int status = 0;
  pid_t ended = 0;
  do
    ended = waitpid(child, &status, 0);
  while (ended < 0 && errno == EINTR);
  if (ended == child && status == 0)
    return NULL;
  const char *text = printed_text(arena, output);
  // In a process that ignores SIGCHLD the status is lost, and only the text tells.
  if (ended < 0 && !strstr(text, "error:"))
    return NULL;
  return arena_format(arena, "'%s' failed%s%s", program, *text ? ":\n" : "", text);
}

const char *run_tool(Arena *arena, Tool tool, const char *folder, const char *const *arguments) {
  const char *program = NULL;
  const char *problem = find_tool(arena, tool, &program);
  if (problem)
    return problem;
  pid_t child = 0;
  int output = memfd_create("output", MFD_CLOEXEC);
  int error = output < 0 ? errno : spawn(&child, program, arguments, folder, output);
  problem = error ? arena_format(arena, "cannot run '%s': %s", program, strerror(error))
                  : await_tool(arena, child, program, output);
  if (output >= 0)
    close(output);
  return problem;
}
