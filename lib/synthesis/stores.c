// Stores go upwards, so one may write rubbish beyond its values if that is still within the array.
#include "lib/synthesis/packer.h"

#include <math.h>

void add_store(Code *code, int port, int place, int value) {
  Step step = step_of(STEP_STORE, code->steps[value].lanes, value, NONE);
  step.port = port;
  step.place = place;
  code_add(code, step);
}

static bool is_ready(const Packer *packer, int expr) {
  OpKind kind = packer->code->kernel->exprs[expr].kind;
  return kind == OP_EXTRACT || kind == OP_CONSTANT || packer->homes[expr].step != NONE;
}

// How many values from `place` on lie in order from the first lane of a vector that fits there.
static int whole_run(const Packer *packer, const KernelPort *port, int place) {
  int step = packer->homes[port->exprs[place]].step;
  if (step == NONE || place + packer->code->steps[step].lanes > port->size)
    return 0;
  int run = 0;
  while (place + run < port->size && packer->homes[port->exprs[place + run]].step == step &&
         packer->homes[port->exprs[place + run]].lane == run)
    run++;
  return run;
}

// Stores `count` values by a vector of `lanes`, which at the end of the array starts earlier.
static void store_gathered(Packer *packer, int index, int count, int lanes) {
  const KernelPort *port = &packer->code->kernel->ports[index];
  int end = packer->stored[index] + count;
  int start =
      packer->stored[index] + lanes > port->size ? port->size - lanes : packer->stored[index];
  int wanted[MOST_LANES];
  for (int lane = 0; lane < lanes; lane++)
    wanted[lane] = start + lane < end ? port->exprs[start + lane] : NONE;
  add_store(packer->code, index, start, gather_lanes(packer, wanted, lanes));
}

// Returns how many it stored, in the way that costs least for each.
static int store_some(Packer *packer, int index, int ready) {
  Code *code = packer->code;
  const KernelPort *port = &code->kernel->ports[index];
  int widest = widest_lanes(code);
  double least = INFINITY;
  int best[2] = {1, 1};
  for (int lanes = 1; lanes <= widest && lanes <= port->size; lanes *= 2) {
    for (int count = lanes / 2 + 1; count <= lanes && count <= ready; count++) {
      if (count < lanes && count < ready && (packer->stored[index] + count) % port->row)
        continue;
      ptrdiff_t steps = arrlen(code->steps);
      double before = code->price;
      store_gathered(packer, index, count, lanes);
      if ((code->price - before) / count < least) {
        least = (code->price - before) / count;
        best[0] = count;
        best[1] = lanes;
      }
      code_truncate(code, steps);
    }
  }
  store_gathered(packer, index, best[0], best[1]);
  return best[0];
}

void store_ready(Packer *packer) {
  const Kernel *kernel = packer->code->kernel;
  for (int index = 0; index < arrlen(kernel->ports); index++) {
    const KernelPort *port = &kernel->ports[index];
    int *done = &packer->stored[index];
    int end = *done;
    while (end < arrlen(port->exprs) && is_ready(packer, port->exprs[end]))
      end++;
    while (*done < end && is_in_registers(packer->code, index)) {
      int width = span_around(packer->code, index, *done).width;
      if (*done + width > end)
        break;
      store_gathered(packer, index, width, width);
      *done += width;
    }
    while (*done < end && !is_in_registers(packer->code, index)) {
      int run = whole_run(packer, port, *done);
      if (run)
        add_store(packer->code, index, *done, packer->homes[port->exprs[*done]].step);
      *done += run ? run : store_some(packer, index, end - *done);
    }
  }
}
