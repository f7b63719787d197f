#include "dialect/dsp/lengths.h"

#include "dialect/dsp/arrays.h"
#include "dialect/ir/uses.h"

// A search for whether an axis keeps the length that it has in `carried`.
typedef struct {
  IndexMap **known;
  Carried carried;
  int axis;
  IndexMap *confirmed;
} LengthSearch;

static bool keeps_length(LengthSearch *search, MlirValue array);

// The same for a result or an argument of an inner loop or branch.
static bool keeps_length_through(LengthSearch *search, MlirValue array) {
  bool is_result = mlirValueIsAOpResult(array);
  MlirOperation op = owner_of(array);
  intptr_t index = place_in_owner(array);
  switch (op_kind(op)) {
  case OP_SELECT:
    return keeps_length(search, operand(op, 1)) && keeps_length(search, operand(op, 2));
  case OP_IF:
  case OP_ATTEMPT:
    return keeps_length(search, yielded(body_of(op, 0), index)) &&
           keeps_length(search, yielded(body_of(op, 1), index));
  case OP_WHILE:
    if (!mlirBlockEqual(defining_block(array), body_of(op, 0)))
      return keeps_length(search, yielded(body_of(op, 0), 1 + index));
    break;
  case OP_FOR: index -= is_result ? 0 : FOR_COUNTERS; break;
  default: return false;
  }
  Carried inner = carried_at(op, index);
  return has_fixed_lengths(search->known, inner) && keeps_length(search, inner.initial);
}

static bool keeps_length(LengthSearch *search, MlirValue array) {
  Linear length = linear_extent(array, search->axis);
  if (index_map_get(search->confirmed, array.ptr) != ABSENT ||
      linear_equal(length, linear_extent(search->carried.argument, search->axis)) ||
      linear_equal(length, linear_extent(search->carried.initial, search->axis)))
    return true;
  LinearTerm term = length.terms[0];
  bool keeps = length.count == 1 && length.constant == 0 && term.factor == 1 &&
               term.axis == search->axis && keeps_length_through(search, term.value);
  if (keeps)
    index_map_put(&search->confirmed, array.ptr, 0);
  return keeps;
}

bool has_fixed_lengths(IndexMap **known, Carried carried) {
  intptr_t answer = index_map_get(*known, carried.argument.ptr);
  if (answer != ABSENT)
    return answer;
  index_map_put(known, carried.argument.ptr, false); // the answer if it comes up meanwhile
  bool fixed = true;
  for (int axis = 0; fixed && axis < rank_of(carried.argument); axis++) {
    LengthSearch search = {known, carried, axis, NULL};
    fixed = keeps_length(&search, carried.next);
    index_map_free(&search.confirmed);
  }
  index_map_put(known, carried.argument.ptr, fixed);
  return fixed;
}
