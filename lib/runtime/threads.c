// Fork and join. Threads last for one call, so nothing is global and nothing is left to release.
// Users' objects link a private copy of this file, so it uses nothing else of the runtime.
#include "lib/runtime/support.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
  DspTask *task;
  const void *shared;
  int64_t shares;
  _Atomic int64_t next_share;
} Work;

typedef struct {
  int64_t share;
  int32_t status;
} Failure;

static const Failure no_failure = {.share = INT64_MAX};

// The workers from `first` to before `end`.
typedef struct {
  Work *work;
  int64_t first, end;
  Failure earliest;
} Team;

// When a share fails, all before it have been claimed, so the rest cannot change the outcome.
static Failure run_worker(Work *work, int64_t worker) {
  for (;;) {
    int64_t share = atomic_fetch_add(&work->next_share, 1);
    if (share >= work->shares)
      return no_failure;
    int32_t status = work->task(work->shared, worker, share);
    if (status != 0) {
      atomic_store(&work->next_share, work->shares);
      return (Failure){share, status};
    }
  }
}

// Each thread hands half of its team to a new one, so n threads start in log n steps. If that one
// cannot start, the others claim its shares.
static void *run_team(void *data) {
  Team *team = data;
  if (team->end - team->first == 1) {
    team->earliest = run_worker(team->work, team->first);
    return NULL;
  }
  Team lower = *team;
  Team upper = *team;
  lower.end = upper.first = team->first + ((team->end - team->first) / 2);
  pthread_t thread;
  bool is_started = pthread_create(&thread, NULL, run_team, &upper) == 0;
  run_team(&lower);
  if (is_started)
    pthread_join(thread, NULL);
  team->earliest = lower.earliest.share < upper.earliest.share ? lower.earliest : upper.earliest;
  return NULL;
}

int32_t dsp_fork_join(DspTask *task, const void *shared, int64_t workers, int64_t shares) {
  Work work = {.task = task, .shared = shared, .shares = shares};
  Team team = {.work = &work, .end = workers, .earliest = no_failure};
  run_team(&team);
  return team.earliest.status;
}
