// A linear table follows from its columns, and any other from running the code for each key.
#include "lib/tables/fill.h"

#include "lib/eval/batch.h"

// For each key, the xor of the columns of its ones.
static int64_t *all_sums(Arena *arena, const uint64_t *columns, int key_bits) {
  int64_t *sums = ARENA_NEW(arena, int64_t, INT64_C(1) << key_bits);
  for (uint64_t key = 1; key < UINT64_C(1) << key_bits; key++)
    sums[key] = sums[key & (key - 1)] ^ (int64_t)columns[__builtin_ctzll(key)];
  return sums;
}

// Key bit k sets pivot k, and the other inputs are 0.
static bool run_for_each_key(Arena *arena, const Circuit *circuit, const Span *span,
                             MlirValue value, Budget *budget, Scalar *entries) {
  Input *inputs = ARENA_NEW(arena, Input, arrlen(circuit->sources));
  const int64_t *zeros = ARENA_NEW(arena, int64_t, INT64_C(1) << span->rank);
  for (ptrdiff_t i = 0; i < arrlen(circuit->sources); i++) {
    Source source = circuit->sources[i];
    uint64_t columns[MAX_KEY_BITS] = {0};
    bool varies = false;
    for (int k = 0; k < span->rank; k++) {
      int bit = span->pivots[k] - source.first_input;
      columns[k] = bit >= 0 && bit < source.width ? source.ones & UINT64_C(1) << bit : 0;
      varies |= columns[k] != 0;
    }
    inputs[i] = (Input){source.value, varies ? all_sums(arena, columns, span->rank) : zeros};
  }
  return evaluate_each(value, inputs, arrlen(circuit->sources), INT64_C(1) << span->rank, budget,
                       entries);
}

// Leaves the bits of `mask`, and returns the smallest integer that holds what they turn out to be.
static DspElement narrow_entries(Scalar *entries, int64_t count, uint64_t mask) {
  int shift = entry_shift(mask);
  uint64_t ones = 0;
  for (int64_t key = 0; key < count; key++) {
    uint64_t entry = ((uint64_t)entries[key].integer & mask) >> shift;
    entries[key].integer = (int64_t)entry;
    ones |= entry;
  }
  return element_with(DSP_INTEGER, 8 * bytes_to_hold(ones));
}

MlirAttribute fill_table(const Circuit *circuit, const Lookup *lookup, MlirValue value,
                         Budget *budget) {
  Arena arena = {0};
  int64_t count = INT64_C(1) << lookup->key_bits;
  Scalar *entries = ARENA_NEW(&arena, Scalar, count);
  if (!lookup->span) {
    const int64_t *sums = all_sums(&arena, lookup->columns, lookup->key_bits);
    for (int64_t key = 0; key < count; key++)
      entries[key].integer = sums[key];
  } else if (!run_for_each_key(&arena, circuit, lookup->span, value, budget, entries)) {
    arena_free(&arena);
    return NO_ATTRIBUTE;
  }

  DspElement element = element_of(value);
  if (!lookup->span || !is_floating(element))
    element = narrow_entries(entries, count, lookup->mask);
  void *data = arena_alloc(&arena, (size_t)count * dsp_element_size(element));
  for (int64_t key = 0; key < count; key++)
    scalar_store(element, data, key, entries[key]);
  MlirType scalar = element_type(mlirTypeGetContext(type_of(value)), element);
  MlirAttribute dense = dense_attribute(array_type(scalar, &(Shape){1, {count}}), data);
  arena_free(&arena);
  return dense;
}
