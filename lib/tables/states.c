// Asks the range analysis once. The answers stay on the loops, so that copies have them too.
#include "lib/tables/states.h"

#include "dialect/ir/control.h"
#include "dialect/stream/ops.h"
#include "lib/ranges/ranges.h"
#include "lib/tables/size.h"

static bool is_worth_asking(MlirValue value) {
  return !is_array(value) && category_of(element_of(value)) == DSP_INTEGER && !is_unused(value);
}

static void ask_about(MlirOperation loop, Question **questions) {
  MlirBlock body = loop_body_of(loop);
  for (intptr_t i = 0; i < argument_count(body); i++)
    if (is_supported_type(type_of(argument(body, i))) && is_worth_asking(argument(body, i)))
      arrput(*questions, ((Question){mlirBlockGetFirstOperation(body), argument(body, i)}));
}

void narrow_states(MlirOperation function) {
  MlirOperation *ops = ops_within(function);
  Question *questions = NULL;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    if ((op_kind(ops[i]) == OP_FOR || op_kind(ops[i]) == OP_WHILE) &&
        (size_of(ops[i]).bit_steps > 0 || table_wish(ops[i]) == TABLE_FORCED))
      ask_about(ops[i], &questions);
  arrfree(ops);
  if (!questions)
    return;
  Ranges *ranges = ranges_create(function, questions);
  for (ptrdiff_t i = 0; i < arrlen(questions); i++) {
    Interval values = interval_at(ranges, questions[i]);
    if (!is_empty(values) && values.low >= 0)
      record_width(questions[i].value, bit_length((uint64_t)values.high));
  }
  ranges_destroy(ranges);
  arrfree(questions);
}
