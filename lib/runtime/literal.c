// A recursive-descent parser that stores each number straight into the parameter's element type.
//   value  = number | "[" [value {"," value} [","]] "]"
//   number = "true" | "false" | real | real "j" | real ("+" | "-") real "j"
// A real is whatever strtod() reads: decimal, hexadecimal, inf or nan.
#include "lib/runtime/literal.h"

#include "lib/files/encoding.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold every 64-bit integer");

typedef struct {
  double parts[2];
  long double exact; // the real part again, for integers that a double would round
  bool is_complex;
  bool overflows;
} Number;

typedef struct {
  const char *next;
  DspSignal *signal;
  const DspSubject *subject;
  int64_t count; // numbers stored so far
  bool has_rank; // a number or an empty list has shown how deep the lists go
} Parser;

static bool take(const char **text, const char *word) {
  size_t length = strlen(word);
  bool found = strncmp(*text, word, length) == 0;
  if (found)
    *text += length;
  return found;
}

static bool scan_real(const char **text, Number *number, double *part) {
  char *end = NULL;
  errno = 0;
  *part = strtod(*text, &end);
  number->overflows |= errno == ERANGE && isinf(*part);
  bool found = end != *text;
  *text = end;
  return found;
}

static bool scan_number(const char **text, Number *number) {
  *number = (Number){.exact = strtold(*text, NULL)};
  if (take(text, "true")) {
    *number = (Number){.parts = {1}, .exact = 1};
    return true;
  }
  if (take(text, "false"))
    return true;
  if (!scan_real(text, number, &number->parts[0]))
    return false;
  if (**text == '+' || **text == '-') {
    number->is_complex = true;
    return scan_real(text, number, &number->parts[1]) && take(text, "j");
  }
  if (take(text, "j")) {
    number->is_complex = true;
    number->parts[1] = number->parts[0];
    number->parts[0] = 0;
  }
  return true;
}

bool dsp_is_literal(const char *text) {
  Number number;
  return *text == '[' || (scan_number(&text, &number) && *text == '\0');
}

static bool store_integer(const Parser *parser, long double value, void *target) {
  DspElement element = parser->signal->channel.element;
  if (!(value >= INT64_MIN && value <= UINT64_MAX && value == truncl(value)))
    return DSP_FAILURE(parser->subject, "the value %.19Lg cannot be represented as %s", value,
                       dsp_element_info(element)->name);
  uint64_t bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
  return dsp_convert_scalar(value < 0 ? DSP_I64 : DSP_U64, &bits, element, target, parser->subject);
}

static bool store_number(Parser *parser, const Number *number) {
  DspElement element = parser->signal->channel.element;
  const DspElementInfo *info = dsp_element_info(element);
  void *target = (char *)parser->signal->channel_data[0] +
                 ((size_t)parser->count++ * dsp_element_size(element));
  if (number->overflows)
    return DSP_FAILURE(parser->subject, "a value is too large to be represented as %s", info->name);
  if (info->category <= DSP_INTEGER && !number->is_complex)
    return store_integer(parser, number->exact, target);
  return dsp_convert_scalar(number->is_complex ? DSP_CF64 : DSP_F64, number->parts, element, target,
                            parser->subject);
}

static void skip_spaces(Parser *parser) {
  parser->next += strspn(parser->next, " \t\r\n");
}

static bool take_mark(Parser *parser, const char *mark) {
  skip_spaces(parser);
  return take(&parser->next, mark);
}

static bool fail_expected(const Parser *parser, const char *what) {
  if (*parser->next == '\0')
    return DSP_FAILURE(parser->subject, "expected %s at the end of the list", what);
  return DSP_FAILURE(parser->subject, "expected %s at '%.20s'", what, parser->next);
}

static bool fail_ragged(const Parser *parser) {
  return DSP_FAILURE(parser->subject, "the rows of the list differ in length or depth");
}

static bool agree_on_rank(Parser *parser, int32_t rank) {
  DspArray *array = &parser->signal->channel;
  if (parser->has_rank && array->rank != rank)
    return fail_ragged(parser);
  array->rank = rank;
  parser->has_rank = true;
  return true;
}

static bool agree_on_length(Parser *parser, int32_t axis, int64_t length) {
  int64_t *known = &parser->signal->channel.shape[axis];
  if (*known != DSP_DYNAMIC && *known != length)
    return fail_ragged(parser);
  *known = length;
  return length > 0 || agree_on_rank(parser, axis + 1);
}

static bool parse_number(Parser *parser, int32_t depth) {
  const char *end = parser->next;
  Number number;
  if (!scan_number(&end, &number))
    return fail_expected(parser, "a number");
  parser->next = end;
  return agree_on_rank(parser, depth) && store_number(parser, &number);
}

static bool parse_value(Parser *parser, int32_t depth) {
  if (!take_mark(parser, "["))
    return parse_number(parser, depth);
  if (depth == DSP_MAX_RANK)
    return DSP_FAILURE(parser->subject, "the list has more than %d dimensions", DSP_MAX_RANK);
  int64_t length = 0;
  for (; !take_mark(parser, "]"); length++) {
    if (!parse_value(parser, depth + 1))
      return false;
    if (!take_mark(parser, ",") && *parser->next != ']')
      return fail_expected(parser, "',' or ']'");
  }
  return agree_on_length(parser, depth, length);
}

// `[]` cannot show the lengths of its other axes, so it takes the parameter's.
static void extend_empty_list(DspArray *array, const DspArray *type) {
  if (array->rank != 1 || array->shape[0] != 0)
    return;
  for (; array->rank < type->rank; array->rank++)
    array->shape[array->rank] =
        type->shape[array->rank] == DSP_DYNAMIC ? 0 : type->shape[array->rank];
}

bool dsp_literal_parse(DspSignal *signal, const DspArray *type, const char *text,
                       const DspSubject *subject) {
  signal->channel.element = type->element;
  for (int axis = 0; axis < DSP_MAX_RANK; axis++)
    signal->channel.shape[axis] = DSP_DYNAMIC;
  // Every number but the last takes a digit and a comma at least.
  int64_t most_numbers = ((int64_t)strlen(text) / 2) + 1;
  Parser parser = {.next = text, .signal = signal, .subject = subject};
  if (!dsp_signal_create(signal, 1, subject) ||
      !dsp_signal_reserve(signal, most_numbers, subject) || !parse_value(&parser, 0))
    return false;
  skip_spaces(&parser);
  if (*parser.next != '\0')
    return fail_expected(&parser, "nothing more");
  extend_empty_list(&signal->channel, type);
  return dsp_array_fit(&signal->channel, type, subject);
}
