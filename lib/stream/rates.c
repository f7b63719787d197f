#include "lib/stream/rates.h"

static Rates obstacle(MlirOperation op, const char *why) {
  return (Rates){.obstacle = op, .why = why};
}

static bool moves_items(Rates rates) {
  return rates.takes > 0 || rates.emits > 0;
}

static Rates within_limit(MlirOperation op, Rates rates) {
  return rates.takes > MAX_RATE || rates.emits > MAX_RATE
             ? obstacle(op, "moves too many items in one round")
             : rates;
}

static Rates followed_by(Rates a, Rates b) {
  return (Rates){.takes = a.takes + b.takes,
                 .emits = a.emits + b.emits,
                 .leads = moves_items(a) ? a.leads : b.leads,
                 .trails = moves_items(b) ? b.trails : a.trails,
                 .interleaves = a.interleaves || b.interleaves || (a.emits > 0 && b.takes > 0),
                 .keeps = a.keeps || b.keeps,
                 .checks = a.checks || b.checks};
}

int64_t turns_of(MlirOperation loop) {
  int64_t span = 0;
  int64_t step = 0;
  if (!linear_difference(linear_of(operand(loop, 1)), linear_of(operand(loop, 0)), &span) ||
      !constant_integer(operand(loop, 2), &step) || step < 1)
    return ABSENT;
  return span > 0 ? (span - 1) / step + 1 : 0;
}

static Rates rates_of_for(MlirOperation loop) {
  Rates turn = rates_of(body_of(loop, 0));
  if (turn.obstacle.ptr || !moves_items(turn))
    return turn;
  int64_t turns = turns_of(loop);
  if (turns == ABSENT)
    return obstacle(loop, "has a loop whose count is known only at run time");
  if (turns == 0)
    return (Rates){0};
  Rates all = turns > 1 ? followed_by(turn, turn) : turn;
  turns = turns > MAX_RATE ? MAX_RATE + 1 : turns;
  all.takes = turn.takes * turns;
  all.emits = turn.emits * turns;
  return all;
}

static Rates rates_of_regions(MlirOperation op) {
  Rates a = rates_of(body_of(op, 0));
  Rates b = body_of(op, 1).ptr ? rates_of(body_of(op, 1)) : (Rates){0};
  if (a.obstacle.ptr || b.obstacle.ptr)
    return a.obstacle.ptr ? a : b;
  if (op_kind(op) == OP_WHILE && (moves_items(a) || moves_items(b)))
    return obstacle(op, "has a loop that ends when the data says so");
  if (a.takes != b.takes || a.emits != b.emits)
    return obstacle(op, "moves more items on one side of a branch than on the other");
  return (Rates){a.takes,
                 a.emits,
                 a.leads || b.leads,
                 a.trails || b.trails,
                 a.interleaves || b.interleaves,
                 a.keeps || b.keeps,
                 a.checks || b.checks,
                 {0},
                 NULL};
}

static Rates rates_of_items(MlirOperation op, int64_t count) {
  if (count == DYNAMIC)
    return obstacle(op, "moves an array whose length is known only at run time");
  return is_take(op) ? (Rates){.takes = count, .trails = count > 0}
                     : (Rates){.emits = count, .leads = count > 0};
}

static Rates rates_of_op(MlirOperation op) {
  switch (op_kind(op)) {
  case OP_TAKE:
  case OP_EMIT: return rates_of_items(op, 1);
  case OP_TAKES: return rates_of_items(op, known_extent(result(op, 0), 0));
  case OP_EMITS: return rates_of_items(op, known_extent(operand(op, 0), 0));
  case OP_FOR: return rates_of_for(op);
  case OP_IF:
  case OP_WHILE: return rates_of_regions(op);
  case OP_CHECK: return (Rates){.checks = true};
  case OP_KEEP:
    return is_shared_keep(op) ? obstacle(op, "changes a variable that is read after the pipeline")
                              : (Rates){.keeps = true};
  case OP_AVAILABLE:
  case OP_WANTED:
  case OP_CAUSAL: return obstacle(op, "already works on whole blocks");
  case OP_PIPE: return obstacle(op, "runs a pipeline of its own");
  default:
    if (is_stream_op(op))
      return obstacle(op, "runs another transformer");
    return op_is_pure(op) ? (Rates){0}
                          : obstacle(op, "prints or calls C, which must stay in order");
  }
}

Rates rates_of(MlirBlock block) {
  Rates rates = {0};
  FOR_EACH_OP (op, block) {
    if (!mlirOperationGetNextInBlock(op).ptr)
      break;
    Rates own = within_limit(op, rates_of_op(op));
    rates = own.obstacle.ptr ? own : within_limit(op, followed_by(rates, own));
    if (rates.obstacle.ptr)
      break;
  }
  return rates;
}
