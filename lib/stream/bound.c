// stream-bound: how much a stream may emit for any n items, wherever in its input they lie.
//
// Each take earns `slope` outputs and each emit spends one. The bound is slope * n, plus the most
// that any stretch of a run overspends, where a stretch starts at a take. The slope is the least at
// which no loop overspends turn after turn: it starts at 0, and rises to the ratio of each turn
// that still does (Dinkelbach's method).
#include "lib/stream/bound.h"

#include "dialect/dsp/remarks.h"
#include "dialect/ir/control.h"
#include "lib/passes.h"

#include <math.h>

#define TOLERANCE 1e-9
// A counted loop that is longer than this is better described by a slope.
enum { MAX_SHORT_TURNS = 4096, MAX_DENOMINATOR = 1 << 24, IRREGULAR = -1 };

typedef struct {
  double outputs, inputs;
} Stretch;

#define NEVER ((Stretch){-INFINITY, 0})

// The stretches of some code that overspend most.
typedef struct {
  Stretch whole, head; // from its start, to its end or to anywhere
  Stretch tail, inner; // from one of its takes, likewise
  double flush;        // what it may emit once the input has ended
  int64_t steady;      // what it always emits, if it never takes; otherwise IRREGULAR
  int64_t burst;       // divides all else that it emits between two takes
} Spending;

typedef struct {
  const Ranges *ranges;
  double slope, needed_slope;
  double price;           // of an emit: in a producer, what the consumer makes of one item
  bool counts_turns;      // of any loop that has a bound, instead of raising the slope
  bool may_flush_onwards; // a `finally` may end a computer, after which more code runs
  MlirOperation culprit;  // that no slope pays for
} Account;

static double overspent(const Account *account, Stretch x) {
  return x.outputs - account->slope * x.inputs;
}

static Stretch worse(const Account *account, Stretch x, Stretch y) {
  return overspent(account, y) > overspent(account, x) ? y : x;
}

static Stretch then(Stretch x, Stretch y) {
  return (Stretch){x.outputs + y.outputs, x.inputs + y.inputs};
}

static Stretch times(Stretch x, Wide count) {
  return count > 0 ? (Stretch){x.outputs * (double)count, x.inputs * (double)count} : (Stretch){0};
}

static Spending emitting(double outputs, int64_t steady) {
  return (Spending){{outputs, 0}, {outputs, 0}, NEVER, NEVER, .steady = steady};
}

static int64_t all_bursts(Spending x) {
  return x.steady == IRREGULAR ? x.burst : x.steady;
}

static Spending in_sequence(const Account *account, Spending x, Spending y) {
  bool is_steady = x.steady != IRREGULAR && y.steady != IRREGULAR;
  return (Spending){.whole = then(x.whole, y.whole),
                    .head = worse(account, x.head, then(x.whole, y.head)),
                    .tail = worse(account, y.tail, then(x.tail, y.whole)),
                    .inner = worse(account, worse(account, x.inner, y.inner), then(x.tail, y.head)),
                    .flush = fmax(x.flush, y.flush),
                    .steady = is_steady ? x.steady + y.steady : IRREGULAR,
                    .burst = common_divisor(all_bursts(x), all_bursts(y))};
}

static Spending either(const Account *account, Spending x, Spending y) {
  return (Spending){.whole = worse(account, x.whole, y.whole),
                    .head = worse(account, x.head, y.head),
                    .tail = worse(account, x.tail, y.tail),
                    .inner = worse(account, x.inner, y.inner),
                    .flush = fmax(x.flush, y.flush),
                    .steady = x.steady == y.steady ? x.steady : IRREGULAR,
                    .burst = common_divisor(all_bursts(x), all_bursts(y))};
}

static void blame(Account *account, MlirOperation op) {
  if (!account->culprit.ptr)
    account->culprit = op;
}

static bool overspends(const Account *account, Stretch x) {
  return overspent(account, x) > TOLERANCE * fabs(x.outputs);
}

static void raise_slope(Account *account, Stretch turn) {
  if (turn.inputs > 0 && overspends(account, turn))
    account->needed_slope = fmax(account->needed_slope, turn.outputs / turn.inputs);
}

static Spending repeated(Account *account, MlirOperation loop, Spending turn, Interval turns) {
  bool is_bounded = turns.high <= MAX_USEFUL_COUNT;
  bool is_short = turns.low == turns.high && turns.high <= MAX_SHORT_TURNS;
  if (!is_bounded || !(is_short || account->counts_turns))
    raise_slope(account, turn.whole);
  bool gains = overspends(account, turn.whole);
  if (gains && !is_bounded && turn.whole.inputs == 0)
    blame(account, loop);
  Wide more = gains && is_bounded ? turns.high - 1 : 0;
  Spending all = turn;
  all.whole = times(turn.whole, gains ? more + 1 : turns.low);
  all.head = then(times(turn.whole, more), turn.head);
  all.tail = then(turn.tail, times(turn.whole, more));
  all.inner =
      worse(account, turn.inner, then(then(turn.tail, times(turn.whole, more - 1)), turn.head));
  all.steady = is_short && turn.steady != IRREGULAR && turn.steady <= MAX_USEFUL_COUNT
                   ? turn.steady * (int64_t)turns.high
                   : IRREGULAR;
  all.burst = all_bursts(turn);
  return turns.high > 0 ? all : emitting(0, 0);
}

static Spending spending_of(Account *account, MlirBlock block);

static Spending of_loop(Account *account, MlirOperation loop) {
  Spending first = spending_of(account, body_of(loop, 0));
  Spending turn = first;
  if (op_kind(loop) == OP_WHILE)
    turn = in_sequence(account, first, spending_of(account, body_of(loop, 1)));
  Spending all = repeated(account, loop, turn, count_rounds(account->ranges, loop));
  if (op_kind(loop) == OP_WHILE)
    all = in_sequence(account, all, first);
  if (is_endless_loop(loop))
    all.whole = all.tail = NEVER;
  return all;
}

// With `is_repeated`, at a slope that also pays for the whole of it, if there is one.
static Spending settle(Account *account, MlirBlock block, bool is_repeated) {
  Spending spending;
  do {
    account->slope = account->needed_slope;
    spending = spending_of(account, block);
    if (is_repeated)
      raise_slope(account, spending.whole);
  } while (!account->culprit.ptr && account->needed_slope > account->slope);
  return spending;
}

// What a stretch of the consumer overspends, as outputs of the pipe.
static Stretch priced(const Account *pipe, const Account *consumer, Stretch x) {
  return isinf(x.outputs) ? NEVER : (Stretch){pipe->price * overspent(consumer, x), 0};
}

// A run of a pipe that its consumer ends. It earns something too: the producer cannot give what the
// consumer always takes without taking some items itself. `known` does not count those.
static Stretch until_consumed(Account *account, Pipe pipe, double consumer_slope, Stretch excess,
                              Stretch known) {
  Account thrifty = {.ranges = account->ranges, .slope = 1};
  double fewest = spending_of(&thrifty, pipe.sides[CONSUMER]).whole.inputs;
  Account producer = {.ranges = account->ranges, .price = 1};
  Stretch head = settle(&producer, pipe.sides[PRODUCER], false).head;
  double lead = overspent(&producer, head);
  if (producer.culprit.ptr || producer.slope == 0 || fewest <= lead)
    return known;
  double price = account->price * consumer_slope;
  raise_slope(account, (Stretch){price * producer.slope, 1});
  return then((Stretch){price * fewest, (fewest - lead) / producer.slope}, excess);
}

static Spending through_pipe(Account *account, Pipe pipe, bool counts_turns) {
  Account own = {.ranges = account->ranges, .price = 1, .counts_turns = counts_turns};
  Spending second = settle(&own, pipe.sides[CONSUMER], !counts_turns);
  if (own.culprit.ptr && account->price > 0)
    blame(account, own.culprit);
  double price = account->price;
  account->price *= own.slope;
  Spending first = spending_of(account, pipe.sides[PRODUCER]);
  account->price = price;
  account->may_flush_onwards |=
      own.may_flush_onwards || (pipe.computer == CONSUMER && first.flush > 0);

  Stretch inner = priced(account, &own, second.inner);
  Spending both = {.whole = NEVER, .tail = NEVER, .steady = IRREGULAR, .burst = all_bursts(second)};
  both.head = then(first.head, priced(account, &own, second.head));
  both.inner = then(first.inner, inner);
  both.flush = price * second.flush + (first.flush > 0 ? first.flush + fmax(inner.outputs, 0) : 0);
  if (pipe.computer == PRODUCER) {
    both.whole = then(first.whole, priced(account, &own, second.head));
    both.tail = then(first.tail, inner);
  } else if (pipe.computer == CONSUMER) {
    Stretch excess = priced(account, &own, second.whole);
    both.whole = until_consumed(account, pipe, own.slope, excess, then(first.head, excess));
    both.tail = then(first.inner, priced(account, &own, second.tail));
  }
  return both;
}

// If the producer may emit without end, the consumer's own counts may still be a bound.
static Spending of_pipe(Account *account, Pipe pipe) {
  Account trial = *account;
  Spending spending = through_pipe(&trial, pipe, account->counts_turns);
  if (trial.culprit.ptr && pipe.computer == CONSUMER && !account->counts_turns)
    return through_pipe(account, pipe, true);
  *account = trial;
  return spending;
}

static Spending as_stated(Account *account, MlirOperation op) {
  double inputs = (double)stream_fact(op, BOUND_INPUTS);
  double extra = account->price * (double)stream_fact(op, BOUND_EXTRA);
  raise_slope(account, (Stretch){account->price * (double)stream_fact(op, BOUND_OUTPUTS), inputs});
  Stretch most = {extra + account->price * (inputs - 1) / inputs, 0};
  return (Spending){NEVER, most, NEVER, most, extra, IRREGULAR, 1};
}

static Spending of_guard(Account *account, MlirOperation guard) {
  if (stream_fact(guard, BOUND_INPUTS) > 0)
    return as_stated(account, guard);
  Spending body = spending_of(account, body_of(guard, 0));
  Spending finally = spending_of(account, body_of(guard, 1));
  body.flush += finally.head.outputs;
  body.burst = common_divisor(all_bursts(body), all_bursts(finally));
  body.steady = IRREGULAR;
  return body;
}

static Spending of_emit(Account *account, MlirOperation op) {
  Interval count = count_items(account->ranges, op);
  if (count.high > MAX_USEFUL_COUNT && account->price > 0)
    blame(account, op);
  Spending spending = emitting(account->price * (double)count.high,
                               count.low == count.high ? (int64_t)count.high : IRREGULAR);
  spending.burst = 1;
  return spending;
}

static Spending of_op(Account *account, MlirOperation op) {
  if (is_emit(op))
    return of_emit(account, op);
  if (is_take(op))
    return (Spending){.whole.inputs = (double)count_items(account->ranges, op).low,
                      .tail.inputs = 1,
                      .steady = IRREGULAR};
  switch (op_kind(op)) {
  case OP_AVAILABLE: return (Spending){.steady = IRREGULAR};
  case OP_IF:
    return either(account, spending_of(account, body_of(op, 0)),
                  body_of(op, 1).ptr ? spending_of(account, body_of(op, 1)) : emitting(0, 0));
  case OP_FOR:
  case OP_WHILE:
  case OP_REPEAT: return of_loop(account, op);
  case OP_GUARD: return of_guard(account, op);
  case OP_PIPE: return of_pipe(account, pipe_of(op));
  case OP_CAUSAL: blame(account, op); return emitting(0, 0);
  default: return emitting(0, 0);
  }
}

// Emits that follow each other are added up first, since they make one burst.
static Spending spending_of(Account *account, MlirBlock block) {
  Spending before = emitting(0, 0);
  Spending burst = before;
  FOR_EACH_OP (op, block) {
    if (!holds_stream_op(op))
      continue;
    Spending next = of_op(account, op);
    if (next.steady != IRREGULAR) {
      burst = in_sequence(account, burst, next);
    } else {
      before = in_sequence(account, in_sequence(account, before, burst), next);
      burst = emitting(0, 0);
    }
  }
  return in_sequence(account, before, burst);
}

// By its continued fraction, which ends where the slope is met within rounding.
static void state_slope(MlirOperation function, double slope) {
  double outputs[] = {1, floor(slope + TOLERANCE)};
  double inputs[] = {0, 1};
  for (double rest = slope - outputs[1];
       fabs(outputs[1] / inputs[1] - slope) > TOLERANCE * TOLERANCE * MAX_SHORT_TURNS * slope;) {
    double term = floor(1 / rest + sqrt(TOLERANCE));
    double next[] = {term * outputs[1] + outputs[0], term * inputs[1] + inputs[0]};
    if (term < 1 || next[1] > MAX_DENOMINATOR) {
      inputs[1] = MAX_DENOMINATOR;
      outputs[1] = ceil(slope * MAX_DENOMINATOR);
      break;
    }
    rest = 1 / rest - term;
    outputs[0] = outputs[1], outputs[1] = next[0];
    inputs[0] = inputs[1], inputs[1] = next[1];
  }
  set_stream_fact(function, BOUND_OUTPUTS, (int64_t)outputs[1]);
  set_stream_fact(function, BOUND_INPUTS, (int64_t)inputs[1]);
}

static double whole_part(double x) {
  return floor(x * (1 + TOLERANCE));
}

// Returns the operation that has no bound, if there is one.
static MlirOperation state_bound(MlirOperation function) {
  Ranges *ranges = count_ranges(function);
  Account account = {.ranges = ranges, .price = 1};
  Spending all = settle(&account, body_of(function, 0), false);
  ranges_destroy(ranges);
  double most = overspent(&account, worse(&account, all.head, all.inner));
  double before_flush = account.may_flush_onwards ? most : overspent(&account, all.head);
  double extra = whole_part(fmax(most, before_flush + all.flush));
  if (!(extra + account.slope < (double)ENDLESS / MAX_SHORT_TURNS))
    blame(&account, function);
  if (account.culprit.ptr)
    return account.culprit;
  state_slope(function, account.slope);
  set_stream_fact(function, BOUND_EXTRA, (int64_t)extra);
  set_stream_fact(function, BOUND_BURST, all_bursts(all) > 1 ? all_bursts(all) : ABSENT);
  return (MlirOperation){0};
}

static const char *fault_of(MlirOperation culprit) {
  switch (op_kind(culprit)) {
  case OP_EMITS: return "the length of what this emits has no bound";
  case OP_FOR:
  case OP_WHILE:
  case OP_REPEAT: return "this loop may emit any number of items without taking one";
  default: return "the output of this stream has no bound";
  }
}

bool pass_bound(MlirOperation module) {
  MlirOperation *functions = functions_of(module);
  bool done = true;
  for (ptrdiff_t i = 0; i < arrlen(functions); i++) {
    if (!is_stream(functions[i]) || is_lowered(functions[i]))
      continue;
    if (!settle_promises(functions[i])) {
      done = false;
      continue;
    }
    describe_pace(functions[i]);
    if (settings_of(module).is_object)
      state_limits(functions[i]);
    if (stream_fact(functions[i], BOUND_INPUTS) != ABSENT)
      continue;
    MlirOperation culprit = state_bound(functions[i]);
    if (culprit.ptr && settings_of(module).is_object) {
      error_at(culprit,
               "%s, so an object cannot say how much room its output needs; limit the count with "
               "minimum() or require(), or write 'bound A, B' after the types of the entry point "
               "to promise at most A * n + B items for any n",
               fault_of(culprit));
      done = false;
    }
  }
  arrfree(functions);
  return done;
}
