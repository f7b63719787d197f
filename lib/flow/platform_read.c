// A platform from its JSON description.
#include "lib/flow/platform.h"

#include "dialect/support/integers.h"
#include "lib/flow/json_file.h"

#include <string.h>

enum { VERSION = 1, MAX_CORES = 256, MAX_SIDE = 64, MAX_CHAINS = 256, MAX_CHAIN_LENGTH = 16 };

static const int64_t most_count = INT64_C(1) << 50;

static double read_cost(const JsonNode *object, const char *key, double fallback) {
  return as_number(field(object, key), 0, 1e12, fallback);
}

static int64_t read_count(const JsonNode *object, const char *key, int64_t least,
                          int64_t fallback) {
  return as_integer(field(object, key), least, most_count, fallback);
}

static CoreLimits read_limits(const JsonNode *owner, CoreLimits usual) {
  const JsonNode *limits =
      as_object(field(owner, "limits"), KEYS("inputs", "outputs", "configurations", "inner_count",
                                             "outer_count", "program_length"));
  usual.inputs = read_count(limits, "inputs", 0, usual.inputs);
  usual.outputs = read_count(limits, "outputs", 0, usual.outputs);
  usual.configurations = read_count(limits, "configurations", 1, usual.configurations);
  usual.inner_count = read_count(limits, "inner_count", 1, usual.inner_count);
  usual.outer_count = read_count(limits, "outer_count", 1, usual.outer_count);
  usual.program_length = read_count(limits, "program_length", 1, usual.program_length);
  return usual;
}

static void read_mesh(const JsonNode *node, PlatformMesh *mesh) {
  as_object(node, KEYS("width", "height", "per_hop", "per_flit", "flit_bytes", "packet_flits",
                       "header_flits"));
  mesh->width = (int)as_integer(required_field(node, "width"), 1, MAX_SIDE, 1);
  mesh->height = (int)as_integer(required_field(node, "height"), 1, MAX_SIDE, 1);
  mesh->per_hop = read_cost(node, "per_hop", 1);
  mesh->per_flit = read_cost(node, "per_flit", 1);
  mesh->flit_bytes = read_count(node, "flit_bytes", 1, 4);
  mesh->packet_flits = read_count(node, "packet_flits", 1, 8);
  mesh->header_flits = read_count(node, "header_flits", 0, 1);
}

static void read_control(const JsonNode *node, ControlCosts *control) {
  as_object(node, KEYS("configure", "start", "interrupt", "parameter"));
  control->configure = read_cost(node, "configure", 0);
  control->start = read_cost(node, "start", 0);
  control->interrupt = read_cost(node, "interrupt", 0);
  control->parameter = read_cost(node, "parameter", 0);
}

static void read_chain(const JsonNode *node, PlatformChain *chain) {
  as_object(node, KEYS("operations", "per_firing", "per_token"));
  const JsonNode *list = required_field(node, "operations");
  chain->length = as_list_length(list, 1, MAX_CHAIN_LENGTH);
  const char **operations = ARENA_NEW(node->file->arena, const char *, chain->length);
  for (int i = 0; i < chain->length; i++)
    operations[i] = as_name(list_item(list, (size_t)i), "");
  chain->operations = operations;
  chain->per_firing = read_cost(node, "per_firing", 0);
  chain->per_token = read_cost(node, "per_token", 0);
}

static void read_chains(const JsonNode *list, PlatformCore *core) {
  int count = as_list_length(list, core->kind == CORE_ACCELERATOR, MAX_CHAINS);
  PlatformChain *chains = ARENA_NEW(list->file->arena, PlatformChain, count);
  core->chains = chains;
  for (; core->chain_count < count; core->chain_count++) {
    const JsonNode *node = list_item(list, (size_t)core->chain_count);
    PlatformChain *chain = &chains[core->chain_count];
    read_chain(node, chain);
    if (find_chain(core, chain->operations, chain->length))
      reject(node, "has the same operations as an earlier chain");
  }
}

static void read_place(const JsonNode *at, const PlatformMesh *mesh, PlatformCore *core) {
  as_list_length(at, 2, 2);
  core->x = (int)as_integer(list_item(at, 0), 0, INT32_MAX, 0);
  core->y = (int)as_integer(list_item(at, 1), 0, INT32_MAX, 0);
  if (core->x >= mesh->width || core->y >= mesh->height)
    reject(at, "is off the mesh, whose places go from [0, 0] to [%d, %d]", mesh->width - 1,
           mesh->height - 1);
}

static void read_core(const JsonNode *node, const PlatformMesh *mesh, PlatformCore *core) {
  as_object(node, KEYS("name", "kind", "at", "speed", "memory", "limits", "chains"));
  core->name = as_name(required_field(node, "name"), "");
  if (!core->name[strspn(core->name, "0123456789")])
    reject(field(node, "name"), "cannot be a number, which in a pin is a place in the list");
  core->kind = (CoreKind)as_choice(required_field(node, "kind"),
                                   KEYS("controller", "dsp", "accelerator", "memory"));
  read_place(required_field(node, "at"), mesh, core);
  core->speed = as_number(field(node, "speed"), 1e-6, 1e6, 1);
  core->memory = read_count(node, "memory", 0, UNLIMITED);
  core->limits = read_limits(node, core->limits);
  const JsonNode *foreign = field(node, is_programmable(core) ? "chains" : "speed");
  if (foreign->value)
    reject(foreign, "is only for %s",
           is_programmable(core) ? "an accelerator or a memory engine" : "a DSP or the controller");
  read_chains((core->kind == CORE_ACCELERATOR ? required_field : field)(node, "chains"), core);
}

static void check_against(const JsonNode *node, const PlatformCore *core,
                          const PlatformCore *earlier) {
  if (strcmp(core->name, earlier->name) == 0)
    reject(field(node, "name"), "is '%s', as is that of an earlier core", core->name);
  if (core->x == earlier->x && core->y == earlier->y)
    reject(field(node, "at"), "is also the place of '%s'", earlier->name);
  if (core->kind == CORE_CONTROLLER && earlier->kind == CORE_CONTROLLER)
    reject(node, "is a second central controller, after '%s'", earlier->name);
}

static void read_cores(const JsonNode *root, Platform *platform) {
  CoreLimits usual = read_limits(root, NO_LIMITS);
  const JsonNode *list = required_field(root, "cores");
  platform->core_count = as_list_length(list, 1, MAX_CORES);
  PlatformCore *cores = ARENA_NEW(root->file->arena, PlatformCore, platform->core_count);
  const char **names = ARENA_NEW(root->file->arena, const char *, platform->core_count + 1);
  for (int i = 0; i < platform->core_count; i++) {
    const JsonNode *node = list_item(list, (size_t)i);
    cores[i].limits = usual;
    read_core(node, &platform->mesh, &cores[i]);
    for (int k = 0; k < i; k++)
      check_against(node, &cores[i], &cores[k]);
    names[i] = cores[i].name;
    platform->controller = cores[i].kind == CORE_CONTROLLER ? i : platform->controller;
  }
  platform->cores = cores;
  const JsonNode *io = field(root, "io");
  platform->io =
      io->value && names[0] ? as_choice(io, names) : (int)greater(platform->controller, 0);
}

const Platform *read_platform(Arena *arena, MlirContext context, GivenFile given) {
  JsonFile file = {arena, context, .given = given};
  const JsonNode *root = open_json(
      &file, VERSION,
      KEYS("version", "name", "description", "clock", "io", "mesh", "control", "limits", "cores"));
  Platform *platform = ARENA_NEW(arena, Platform, 1);
  platform->controller = DSP_NONE;
  platform->name = as_name(field(root, "name"), given.path);
  as_name(field(root, "description"), NULL);
  platform->clock = as_number(required_field(root, "clock"), 1, 1e12, 1);
  read_mesh(required_field(root, "mesh"), &platform->mesh);
  read_control(field(root, "control"), &platform->control);
  read_cores(root, platform);
  return close_json(&file) ? platform : NULL;
}
