// The rate ratio and the latency of a stream whose stages all have constant rates.
#include "lib/stream/bound.h"
#include "lib/stream/rates.h"

// As the facts of the same names. No inputs mean that the rate is not a constant.
typedef struct {
  int64_t outputs, inputs, latency;
} Pace;

int64_t common_divisor(int64_t x, int64_t y) {
  return y == 0 ? x : common_divisor(y, x % y);
}

static Pace reduced(int64_t outputs, int64_t inputs, int64_t latency) {
  int64_t divisor = common_divisor(outputs, inputs);
  if (outputs <= 0 || inputs <= 0 || outputs / divisor > MAX_RATE || inputs / divisor > MAX_RATE)
    return (Pace){0};
  return (Pace){outputs / divisor, inputs / divisor, latency < ENDLESS ? latency : ABSENT};
}

static Pace in_series(Pace first, Pace second) {
  if (!first.inputs || !second.inputs)
    return (Pace){0};
  int64_t latency = ABSENT;
  if (first.latency != ABSENT && second.latency != ABSENT)
    latency = first.latency + (second.latency * first.inputs + first.outputs - 1) / first.outputs;
  return reduced(first.outputs * second.outputs, first.inputs * second.inputs, latency);
}

static Pace pace_of(MlirBlock block);

static Pace pace_of_op(MlirOperation op) {
  if (op_kind(op) == OP_PIPE)
    return in_series(pace_of(body_of(op, PRODUCER)), pace_of(body_of(op, CONSUMER)));
  if (op_kind(op) == OP_GUARD && stream_fact(op, BOUND_INPUTS) != ABSENT)
    return reduced(stream_fact(op, BOUND_OUTPUTS), stream_fact(op, BOUND_INPUTS),
                   stream_fact(op, LATENCY));
  if (op_kind(op) == OP_GUARD)
    return pace_of(body_of(op, 0));
  if (!is_endless_loop(op))
    return (Pace){0};
  Rates round = rates_of(body_of(op, op_kind(op) == OP_WHILE));
  return round.obstacle.ptr ? (Pace){0} : reduced(round.emits, round.takes, round.takes - 1);
}

// That of the last stage. Whatever is taken before it starts adds to the latency.
static Pace pace_of(MlirBlock block) {
  Pace pace = {0};
  bool has_waited = false;
  FOR_EACH_OP (op, block) {
    if (!mlirOperationGetNextInBlock(op).ptr || !takes_input(op))
      continue;
    pace = pace_of_op(op);
    pace.latency = has_waited ? ABSENT : pace.latency;
    has_waited = true;
  }
  return pace;
}

void describe_pace(MlirOperation function) {
  Pace pace = pace_of(body_of(function, 0));
  if (!pace.inputs || stream_fact(function, RATE_INPUTS) != ABSENT)
    return;
  set_stream_fact(function, RATE_OUTPUTS, pace.outputs);
  set_stream_fact(function, RATE_INPUTS, pace.inputs);
  set_stream_fact(function, LATENCY, pace.latency);
}
