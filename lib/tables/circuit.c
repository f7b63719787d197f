// Words are worked out on demand, so that addresses take up no input bits.
#include "lib/tables/circuit.h"

#include "lib/eval/widths.h"

// Of a position, or of a result that is too wide to follow, that still serves as a source.
enum { MAX_INCIDENTAL_BITS = 16 };

typedef struct {
  int carrier, shift;
} Piece;

// For each value that is read, how many checks of what was read come before it. A word can be read
// at once only if no such check lies between its elements.
static IndexMap *find_eras(MlirBlock block) {
  IndexMap *eras = NULL;
  intptr_t era = 0;
  FOR_EACH_OP (op, block) {
    bool follows_data = op_kind(op) == OP_EXTRACT;
    for (intptr_t i = 0; i < operand_count(op); i++)
      follows_data |= index_map_get(eras, operand(op, i).ptr) != ABSENT;
    if (follows_data && op_kind(op) == OP_CHECK)
      era++;
    else if (follows_data)
      index_map_put(&eras, result(op, 0).ptr, era);
  }
  return eras;
}

static MlirValue array_read_by(const Load *load) {
  return operand(defining_op(load->element), 0);
}

static bool is_in_register(const Load *load) {
  MlirValue array = array_read_by(load);
  int64_t length = rank_of(array) == 1 ? known_extent(array, 0) : DYNAMIC;
  return element_of(array) == DSP_BOOL && load->place.origin == CONSTANT_ORIGIN &&
         length <= WORD_BITS && load->place.offset >= 0 && load->place.offset < length;
}

static bool are_neighbours(const Circuit *circuit, IndexMap *eras, const Load *a, const Load *b) {
  return a->place.origin == b->place.origin && mlirValueEqual(array_read_by(a), array_read_by(b)) &&
         !pointer_map_get(circuit->pieces, b->element.ptr) &&
         is_in_register(a) == is_in_register(b) &&
         (is_in_register(a) ||
          index_map_get(eras, a->element.ptr) == index_map_get(eras, b->element.ptr));
}

// Makes a carrier of the first neighbour of `load` that has none, and of those that follow it.
static void gather(Circuit *circuit, const Trace *trace, IndexMap *eras, const Load *load) {
  const Load *end = trace->loads + arrlen(trace->loads);
  const Load *first = load;
  for (const Load *other = load; other < end; other++)
    if (other->place.offset < first->place.offset && are_neighbours(circuit, eras, load, other))
      first = other;
  int bits = bits_of(element_of(load->element));
  Carrier carrier = {first->element, .is_whole = is_in_register(load), .first_input = ABSENT};
  if (carrier.is_whole)
    carrier.count = (int)known_extent(array_read_by(load), 0);
  for (const Load *other = load; other < end; other++) {
    uint64_t n =
        (uint64_t)other->place.offset - (uint64_t)(carrier.is_whole ? 0 : first->place.offset);
    if (n >= (uint64_t)(WORD_BITS / bits) || !are_neighbours(circuit, eras, load, other))
      continue;
    Piece piece = {(int)arrlen(circuit->carriers), (int)n * bits};
    pointer_map_put(&circuit->pieces, other->element.ptr,
                    arena_copy(&circuit->algebra.arena, &piece, sizeof piece));
    carrier.count = carrier.count > (int)n ? carrier.count : (int)n + 1;
  }
  carrier.width = carrier.count * bits;
  arrput(circuit->carriers, carrier);
}

void circuit_init(Circuit *circuit, MlirBlock block, const Trace *trace, int key_limit) {
  *circuit = (Circuit){.algebra.key_limit = key_limit, .block = block};
  IndexMap *eras = find_eras(block);
  for (ptrdiff_t i = 0; i < arrlen(trace->loads); i++) {
    const Load *load = &trace->loads[i];
    while (dsp_element_size(element_of(load->element)) == 1 &&
           !pointer_map_get(circuit->pieces, load->element.ptr))
      gather(circuit, trace, eras, load);
  }
  index_map_free(&eras);
}

void circuit_free(Circuit *circuit) {
  arena_free(&circuit->algebra.arena);
  index_map_free(&circuit->words);
  index_map_free(&circuit->pieces);
  index_map_free(&circuit->is_source);
  arrfree(circuit->carriers);
  arrfree(circuit->sources);
}

MlirOperation computing_op(const Circuit *circuit, MlirValue value) {
  MlirOperation op = defining_op(value);
  bool computes = op_kind_has(op_kind(op), TRAIT_SCALAR) ||
                  (op_kind(op) == OP_EXTRACT && constant_array(operand(op, 0)).ptr);
  return computes && mlirBlockEqual(defining_block(value), circuit->block) &&
                 index_map_get(circuit->is_source, value.ptr) == ABSENT
             ? op
             : (MlirOperation){0};
}

bool is_cut(const Circuit *circuit, MlirValue value) {
  return index_map_get(circuit->is_source, value.ptr) != ABSENT &&
         op_kind_has(op_kind(defining_op(value)), TRAIT_SCALAR);
}

static const Word *remember(Circuit *circuit, MlirValue value, Word word) {
  const Word *kept = arena_copy(&circuit->algebra.arena, &word, sizeof word);
  pointer_map_put(&circuit->words, value.ptr, kept);
  return kept;
}

static bool has_room(Circuit *circuit, int width) {
  bool fits = circuit->input_count + width <= MAX_INPUT_BITS;
  circuit->algebra.exceeded_limit |= !fits;
  return fits;
}

static bool allot_inputs(Circuit *circuit, int number) {
  Carrier *carrier = &circuit->carriers[number];
  if (carrier->first_input == ABSENT && has_room(circuit, carrier->width)) {
    carrier->first_input = circuit->input_count;
    for (int i = 0; i < carrier->width; i++)
      circuit->carrier_of[circuit->input_count++] = number;
  }
  return carrier->first_input != ABSENT;
}

// Gives an input to each wide bit of `word`, if there are enough left.
static Word as_source(Circuit *circuit, MlirValue value, Word word) {
  int width = significant_width(&word);
  const Piece *piece = pointer_map_get(circuit->pieces, value.ptr);
  Piece own = {(int)arrlen(circuit->carriers), 0};
  if (!piece) {
    if (!has_room(circuit, width))
      return word;
    piece = &own;
    arrput(circuit->carriers, ((Carrier){value, .first_input = ABSENT, .width = width}));
  }
  if (!allot_inputs(circuit, piece->carrier))
    return word;
  Source source = {value, circuit->carriers[piece->carrier].first_input + piece->shift, width, 0};
  for (int i = 0; i < width; i++) {
    if (word.at[i] == &ZERO_BIT)
      continue;
    word.at[i] = bit_input(&circuit->algebra, source.first_input + i);
    source.ones |= UINT64_C(1) << i;
  }
  arrput(circuit->sources, source);
  index_map_put(&circuit->is_source, value.ptr, 0);
  return word;
}

static Word unknown_word(Circuit *circuit, MlirValue value) {
  DspElement element = element_of(value);
  Word word = constant_word(element, 0);
  int width = is_floating(element) ? 1 : used_width(value);
  for (int i = 0; i < width; i++)
    word.at[i] = &WIDE_BIT;
  bool is_position = mlirTypeIsAIndex(type_of(value)) && width > MAX_INCIDENTAL_BITS;
  return is_floating(element) || is_position ? word : as_source(circuit, value, word);
}

// An integer of which nothing is known, such as the sign of a sample, starts afresh as a source.
static Word operand_word(Circuit *circuit, MlirValue value) {
  const Word *word = word_of(circuit, value);
  int wide = count_of_bit(word, &WIDE_BIT);
  int constant = count_of_bit(word, &ZERO_BIT) + count_of_bit(word, &ONE_BIT);
  if (wide == 0 || wide + constant < word->width || is_floating(element_of(value)) ||
      significant_width(word) > MAX_INCIDENTAL_BITS || !computing_op(circuit, value).ptr)
    return *word;
  return *remember(circuit, value, as_source(circuit, value, *word));
}

static uint64_t ones_among(MlirAttribute dense) {
  uint64_t ones = 0;
  for (int64_t i = mlirElementsAttrGetNumElements(dense) - 1; i >= 0; i--)
    ones |= (uint64_t)dense_element(dense, i).integer;
  return ones;
}

static Word computed_word(Circuit *circuit, MlirOperation op) {
  Word operands[DSP_MAX_RANK] = {0};
  int first = op_kind(op) == OP_EXTRACT;
  int count = (int)operand_count(op) - first;
  for (int i = 0; i < count; i++)
    operands[i] = operand_word(circuit, operand(op, first + i));
  if (op_kind(op) != OP_EXTRACT)
    return word_apply(&circuit->algebra, scalar_op_of(op), operands);
  return word_function(&circuit->algebra, element_of(result(op, 0)),
                       ones_among(constant_array(operand(op, 0))), operands, count);
}

static void find_word(Circuit *circuit, MlirValue scalar) {
  MlirOperation op = computing_op(circuit, scalar);
  Scalar known;
  if (op.ptr)
    remember(circuit, scalar, computed_word(circuit, op));
  else if (constant_scalar(scalar, &known))
    remember(circuit, scalar, constant_word(element_of(scalar), (uint64_t)known.integer));
  else
    remember(circuit, scalar, unknown_word(circuit, scalar));
}

// An operand of `scalar` that has no word yet; null if there is none.
static MlirValue missing_operand(const Circuit *circuit, MlirValue scalar) {
  MlirOperation op = computing_op(circuit, scalar);
  for (intptr_t i = op_kind(op) == OP_EXTRACT; op.ptr && i < operand_count(op); i++)
    if (!pointer_map_get(circuit->words, operand(op, i).ptr))
      return operand(op, i);
  return NO_VALUE;
}

const Word *word_of(Circuit *circuit, MlirValue scalar) {
  MlirValue *pending = NULL;
  if (!pointer_map_get(circuit->words, scalar.ptr))
    arrput(pending, scalar);
  while (arrlen(pending) > 0) {
    MlirValue missing = missing_operand(circuit, arrlast(pending));
    if (missing.ptr)
      arrput(pending, missing);
    else
      find_word(circuit, arrpop(pending));
  }
  arrfree(pending);
  return pointer_map_get(circuit->words, scalar.ptr);
}
