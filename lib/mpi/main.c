// The entry point of an executable that is built with --mpi. The root runs the command line as any
// executable does, and calls on the other ranks once it has a graph to run. Its exit status speaks
// for all.
#include "lib/mpi/rank.h"
#include "lib/runtime/job.h"

#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern const DspProgram dsp_program;

typedef struct {
  int rank, rank_count;
  bool has_begun;
} World;

// Gives each rank the root's number. The root may take long, as when it opens a pipe.
static int64_t broadcast(int64_t number) {
  MPI_Request request;
  MPI_Ibcast(&number, 1, MPI_INT64_T, DSP_ROOT, MPI_COMM_WORLD, &request);
  int has_ended = false;
  for (double idle_since = 0; !has_ended; dsp_pause(&idle_since))
    MPI_Test(&request, &has_ended, MPI_STATUS_IGNORE);
  return number;
}

static bool run_as_root(void *context, DspEngine *engine) {
  World *world = context;
  world->has_begun = true;
  broadcast(engine->iterations);
  return dsp_run_on_ranks(engine, DSP_ROOT, world->rank_count);
}

static int lead(World *world, int argc, char **argv) {
  int status = dsp_job_main_on(&dsp_program, (DspBackEnd){run_as_root, world}, argc, argv);
  if (!world->has_begun)
    broadcast(0);
  return status;
}

// The root has already printed what the statements before `fire` print.
static bool open_silently(DspEngine *engine) {
  int output = dup(STDOUT_FILENO);
  int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  bool is_silent = output >= 0 && nowhere >= 0 && dup2(nowhere, STDOUT_FILENO) >= 0;
  bool ok = dsp_engine_open(engine);
  fflush(stdout);
  if (is_silent)
    dup2(output, STDOUT_FILENO);
  if (output >= 0)
    close(output);
  if (nowhere >= 0)
    close(nowhere);
  return ok;
}

static int follow(const World *world, const char *tool) {
  DspEngine engine = {&dsp_program, .subject = {.tool = tool}, .iterations = broadcast(0)};
  if (engine.iterations == 0)
    return DSP_OK;
  if (!open_silently(&engine))
    MPI_Abort(MPI_COMM_WORLD, DSP_BAD_INPUT);
  dsp_run_on_ranks(&engine, world->rank, world->rank_count);
  dsp_engine_close(&engine);
  fflush(stdout);
  return DSP_OK;
}

// Without a launcher MPI would start a daemon of its own, for a single rank.
static bool is_launched(void) {
  return getenv("OMPI_COMM_WORLD_RANK") || getenv("PMIX_RANK") || getenv("PMI_RANK");
}

int main(int argc, char **argv) {
  if (!is_launched())
    return dsp_job_main(&dsp_program, argc, argv);
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  World world = {0};
  MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world.rank_count);
  int status =
      world.rank == DSP_ROOT ? lead(&world, argc, argv) : follow(&world, basename(argv[0]));
  MPI_Finalize();
  return status;
}
