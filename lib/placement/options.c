// Where each actor could run, given the chains of the accelerators, the pins and the effects.
#include "lib/placement/problem.h"

#include "dialect/dsp/remarks.h"
#include "dialect/support/containers.h"
#include "dialect/support/suggestion.h"
#include "lib/flow/product.h"

#include <string.h>

// In seeking one chain from one actor. A dense graph of equal operations has too many paths.
enum { MAX_MATCHING_STEPS = 256 };

typedef struct {
  Problem *problem;
  bool fuses;
  int *pins; // for each actor, a core or DSP_NONE
} Finder;

static const char *core_name(const Problem *p, int core) {
  return p->platform->cores[core].name;
}

const char *chain_text(Arena *arena, const PlatformChain *chain) {
  const char *text = chain->operations[0];
  for (int i = 1; i < chain->length; i++)
    text = arena_format(arena, "%s, %s", text, chain->operations[i]);
  return text;
}

static void offer(Problem *p, Option option) {
  const Option *kept = arena_copy(p->arena, &option, sizeof option);
  for (int i = 0; i < option.count; i++)
    arrput(p->actors[option.members[i]].options, kept);
}

static bool find_pin(const Finder *f, int index) {
  const Platform *platform = f->problem->platform;
  const FlowActor *actor = &f->problem->graph->actors[index];
  f->pins[index] = actor->kind != FLOW_ACTOR ? platform->io
                   : actor->pin              ? core_named(platform, actor->pin)
                                             : DSP_NONE;
  if (!actor->pin || f->pins[index] != DSP_NONE)
    return true;
  Suggestion suggestion = {.unknown = actor->pin};
  for (int core = 0; !platform->is_shared_memory && core < platform->core_count; core++)
    suggestion_consider(&suggestion, platform->cores[core].name);
  report_at(actor->location, MlirDiagnosticError,
            "'%s' is pinned to '%s', which is not among the cores of %s (0 to %d)%s", actor->name,
            actor->pin, platform->name, platform->core_count - 1,
            suggestion_text(f->problem->arena, &suggestion));
  return false;
}

// Programmable cores

static void offer_together(const Finder *f, const int *actors, int count, int pin) {
  Problem *p = f->problem;
  const int *members = arena_copy(p->arena, actors, (size_t)count * sizeof *actors);
  bool is_port = p->graph->actors[members[0]].kind != FLOW_ACTOR;
  double cycles = 0;
  for (int i = 0; i < count; i++)
    cycles += p->actors[members[i]].cycles;
  for (int i = 0; i < p->platform->core_count; i++) {
    const PlatformCore *core = &p->platform->cores[i];
    if ((pin == DSP_NONE || pin == i) && (is_port || is_programmable(core)))
      offer(p, (Option){members, count, i, .cycles = cycles / core->speed});
  }
}

static bool offer_programmable(const Finder *f) {
  const Problem *p = f->problem;
  const FlowActor *actors = p->graph->actors;
  int *with_effects = ARENA_NEW(p->arena, int, p->graph->actor_count);
  int count = 0, pinned = DSP_NONE;
  for (int a = 0; a < p->graph->actor_count; a++) {
    if (!actors[a].has_effects) {
      offer_together(f, &a, 1, f->pins[a]);
      continue;
    }
    with_effects[count++] = a;
    if (f->pins[a] != DSP_NONE && pinned != DSP_NONE && f->pins[a] != f->pins[pinned]) {
      report_at(actors[a].location, MlirDiagnosticError,
                "'%s' and '%s' print or call C, so they share a core, but they are pinned to '%s' "
                "and '%s'",
                actors[pinned].name, actors[a].name, core_name(p, f->pins[pinned]),
                core_name(p, f->pins[a]));
      return false;
    }
    pinned = f->pins[a] != DSP_NONE ? a : pinned;
  }
  if (count > 0)
    offer_together(f, with_effects, count, pinned == DSP_NONE ? DSP_NONE : f->pins[pinned]);
  return true;
}

// Chains

typedef struct {
  const Finder *finder;
  int core;
  const PlatformChain *chain;
  int *path;
  int steps;
} Match;

// What the first actor consumes, or else what it produces.
static double tokens_into(const Problem *p, int actor) {
  double consumed = 0, produced = 0;
  for (int i = p->incidence.first[actor]; i < p->incidence.first[actor + 1]; i++) {
    const NetChannel *channel = &p->net.channels[p->incidence.channels[i]];
    *(channel->to == actor ? &consumed : &produced) += (double)iteration_tokens(&p->net, channel);
  }
  return consumed > 0 ? consumed : produced;
}

static Option chain_option(const Match *m) {
  const Problem *p = m->finder->problem;
  int count = m->chain->length;
  DspProduct repetitions = p->analysis->repetitions[m->path[0]];
  uint32_t reads = 0;
  for (int i = 0; i < count; i++) {
    repetitions = product_gcd(&repetitions, &p->analysis->repetitions[m->path[i]]);
    reads |= p->graph->actors[m->path[i]].reads;
  }
  double firings =
      count > 1 ? (double)dsp_product_at(&repetitions, p->values) : p->actors[m->path[0]].firings;
  return (Option){arena_copy(p->arena, m->path, (size_t)count * sizeof(int)),
                  count,
                  m->core,
                  m->chain,
                  (firings * m->chain->per_firing) +
                      (tokens_into(p, m->path[0]) * m->chain->per_token),
                  (double)combination_count(p->graph, reads)};
}

static const char *match_fault(const Match *m) {
  const Problem *p = m->finder->problem;
  for (const int *member = m->path; member < m->path + m->chain->length; member++) {
    const FlowActor *actor = &p->graph->actors[*member];
    int pin = m->finder->pins[*member];
    if (pin != DSP_NONE && pin != m->core)
      return arena_format(p->arena, "'%s' is pinned to '%s'", actor->name, core_name(p, pin));
    if (actor->has_effects)
      return arena_format(p->arena, "'%s' prints or calls C", actor->name);
  }
  return m->chain->length > 1 && !m->finder->fuses ? "actor-fusion is off" : NULL;
}

static void note_obstacle(Problem *p, int actor, int core, const PlatformChain *chain,
                          const char *fault) {
  p->actors[actor].obstacle = arena_format(p->arena, "'%s' performs it in the chain [%s], but %s",
                                           core_name(p, core), chain_text(p->arena, chain), fault);
}

static void offer_match(const Match *m) {
  Problem *p = m->finder->problem;
  const char *fault = match_fault(m);
  if (!fault)
    offer(p, chain_option(m));
  for (int i = 0; fault && i < m->chain->length; i++) {
    int pin = m->finder->pins[m->path[i]];
    if (pin == DSP_NONE || pin == m->core)
      note_obstacle(p, m->path[i], m->core, m->chain, fault);
  }
}

// Hardware has no place for initial tokens within a chain.
static void extend_match(Match *m, int length, int actor) {
  const Problem *p = m->finder->problem;
  const FlowActor *next = &p->graph->actors[actor];
  bool matches = next->kind == FLOW_ACTOR && next->operation &&
                 strcmp(next->operation, m->chain->operations[length]) == 0;
  for (int i = 0; i < length; i++)
    matches &= m->path[i] != actor;
  if (!matches || m->steps++ >= MAX_MATCHING_STEPS)
    return;
  m->path[length] = actor;
  if (length + 1 == m->chain->length) {
    offer_match(m);
    return;
  }
  for (int i = p->incidence.first[actor]; i < p->incidence.first[actor + 1]; i++) {
    const NetChannel *channel = &p->net.channels[p->incidence.channels[i]];
    if (channel->from == actor && channel->tokens == 0)
      extend_match(m, length + 1, channel->to);
  }
}

bool find_options(Problem *p, bool fuses) {
  Finder finder = {p, fuses, ARENA_NEW(p->arena, int, p->graph->actor_count)};
  for (int a = 0; a < p->graph->actor_count; a++)
    if (!find_pin(&finder, a))
      return false;
  for (int i = 0; i < p->platform->core_count; i++) {
    const PlatformCore *core = &p->platform->cores[i];
    for (int k = 0; k < core->chain_count; k++) {
      int *path = ARENA_NEW(p->arena, int, core->chains[k].length);
      for (int a = 0; a < p->graph->actor_count; a++)
        extend_match(&(Match){&finder, i, &core->chains[k], path, 0}, 0, a);
    }
  }
  return offer_programmable(&finder);
}

void forbid_chain(Problem *p, const Option *option, const char *reason) {
  for (const int *member = option->members; member < option->members + option->count; member++) {
    const Option **options = p->actors[*member].options;
    for (ptrdiff_t i = arrlen(options); i-- > 0;)
      if (options[i]->count == option->count &&
          memcmp(options[i]->members, option->members, (size_t)option->count * sizeof(int)) == 0)
        arrdel(options, (size_t)i);
    note_obstacle(p, *member, option->core, option->chain, reason);
  }
}

static const PlatformChain *chain_with(const PlatformCore *core, const char *operation) {
  for (int i = 0; i < core->chain_count; i++)
    for (int k = 0; k < core->chains[i].length; k++)
      if (strcmp(core->chains[i].operations[k], operation) == 0)
        return &core->chains[i];
  return NULL;
}

const char *homeless_reason(const Problem *p, int index) {
  const FlowActor *actor = &p->graph->actors[index];
  if (actor->has_effects)
    return "it prints or calls C, which only a programmable core does";
  if (arrlen(p->actors[index].options) > 0)
    return "each chain that could perform it shares an actor with another that is needed";
  if (p->actors[index].obstacle)
    return p->actors[index].obstacle;
  const char *operation = actor->operation ? actor->operation : "";
  int pin = actor->pin ? core_named(p->platform, actor->pin) : DSP_NONE;
  for (int core = 0; core < p->platform->core_count; core++) {
    const PlatformChain *chain = chain_with(&p->platform->cores[core], operation);
    if (chain && (pin == DSP_NONE || pin == core))
      return arena_format(
          p->arena, "'%s' performs '%s' only in the chain [%s], which its neighbours do not match",
          core_name(p, core), operation, chain_text(p->arena, chain));
  }
  return arena_format(p->arena,
                      pin == DSP_NONE ? "no core offers '%s', and none is programmable"
                                      : "that core does not offer '%s'",
                      operation);
}
