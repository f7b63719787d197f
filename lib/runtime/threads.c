// Fork and join. Threads last for one call, so nothing is global and nothing is left to release.
// Users' objects link a private copy of this file, so it uses nothing else of the runtime.
#include "lib/runtime/support.h"

#include <pthread.h>

// The workers from `first` to before `end`.
typedef struct {
  DspTask *task;
  const void *shared;
  int64_t first, end;
  int32_t status;
} Team;

// Each thread hands half of its team to a new one, so n threads start in log n steps.
static void *run_team(void *data) {
  Team *team = data;
  if (team->end - team->first == 1) {
    team->status = team->task(team->shared, team->first);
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
  else
    run_team(&upper);
  team->status = lower.status ? lower.status : upper.status;
  return NULL;
}

int32_t dsp_fork_join(DspTask *task, const void *shared, int64_t workers) {
  Team team = {.task = task, .shared = shared, .end = workers};
  run_team(&team);
  return team.status;
}
