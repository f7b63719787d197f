// Most numbers take one multiplication or division (Clinger, "How to read floating point numbers
// accurately"). The others go to strtod(), without their mark, so that its locale has no say.
#include "lib/text/numbers.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum {
  MOST_DIGITS = 780,       // later ones cannot change how a double rounds, save by not being zero
  MOST_EXPONENT = 100000,  // far beyond any double
  MOST_DOUBLE_POWER = 22,  // of ten, that a double holds exactly
  MOST_EXTENDED_POWER = 27 // and a long double
};

static const long double powers_of_ten[MOST_EXTENDED_POWER + 1] = {
    1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,
    1e10L, 1e11L, 1e12L, 1e13L, 1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L,
    1e20L, 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};

static bool has_exact_factors(const DspNumber *number) {
  return number->is_exact && abs(number->exponent) <= MOST_EXTENDED_POWER;
}

static long double extended_magnitude(const DspNumber *number) {
  long double power = powers_of_ten[abs(number->exponent)];
  long double significand = (long double)number->significand;
  return number->exponent < 0 ? significand / power : significand * power;
}

long double dsp_number_extended(const DspNumber *number) {
  if (!has_exact_factors(number))
    return number->value;
  return number->value < 0 ? -extended_magnitude(number) : extended_magnitude(number);
}

static double convert_slowly(DspSpan digits, const DspNumber *number) {
  char text[MOST_DIGITS + sizeof "1e-2147483648"] = "0";
  int count = 0;
  for (const char *c = digits.begin; c < digits.end; c++) {
    if (dsp_is_digit(*c) && (*c != '0' || (count > 0 && count < MOST_DIGITS)) &&
        count <= MOST_DIGITS)
      text[count++] = *c;
  }
  int32_t exponent = number->exponent - count;
  for (uint64_t rest = number->significand; rest > 0; rest /= 10)
    exponent++;
  if (count > 0)
    snprintf(text + count, sizeof text - (size_t)count, "e%d", exponent);
  return strtod(text, NULL);
}

static inline double magnitude(DspSpan digits, const DspNumber *number) {
  if (!has_exact_factors(number))
    return convert_slowly(digits, number);
  if (number->significand >> DBL_MANT_DIG == 0 && abs(number->exponent) <= MOST_DOUBLE_POWER) {
    double power = (double)powers_of_ten[abs(number->exponent)];
    double significand = (double)number->significand;
    return number->exponent < 0 ? significand / power : significand * power;
  }
  // Rounding twice is harmless unless the first lands next to the midpoint of two doubles.
  long double value = extended_magnitude(number);
  long double error = value * LDBL_EPSILON;
  bool is_safe = (double)(value - error) == (double)(value + error);
  return is_safe ? (double)value : convert_slowly(digits, number);
}

// Returns whether the sign is a minus, which typesetting makes U+2212.
static bool take_sign(DspSpan *text) {
  return !dsp_span_take(text, "+") &&
         (dsp_span_take(text, "-") || dsp_span_take(text, "\xe2\x88\x92"));
}

static const char *take_digits(const char *c, const char *end, DspNumber *number) {
  uint64_t significand = number->significand;
  for (; c < end && dsp_is_digit(*c); c++) {
    uint64_t digit = (uint64_t)(*c - '0');
    bool fits = significand < UINT64_MAX / 10 ||
                (significand == UINT64_MAX / 10 && digit <= UINT64_MAX % 10 && number->is_exact);
    if (fits) {
      significand = (10 * significand) + digit;
    } else {
      number->exponent++;
      number->is_exact &= digit == 0;
    }
  }
  number->significand = significand;
  return c;
}

static bool read_exponent(DspSpan text, DspNumber *number) {
  if (!strchr("eEdD", *text.begin++))
    return false;
  bool is_negative = take_sign(&text);
  int32_t exponent = 0;
  for (const char *c = text.begin; c < text.end; c++) {
    if (!dsp_is_digit(*c))
      return false;
    if (exponent < MOST_EXPONENT)
      exponent = (10 * exponent) + (*c - '0');
  }
  number->exponent += is_negative ? -exponent : exponent;
  return !dsp_span_is_empty(text);
}

static bool is_word(DspSpan text, const char *word) {
  return dsp_span_size(text) == strlen(word) && strncasecmp(text.begin, word, strlen(word)) == 0;
}

static bool read_unsigned(DspSpan text, DspNumber *number) {
  *number = (DspNumber){.is_exact = true};
  const char *c = take_digits(text.begin, text.end, number);
  bool has_digits = c > text.begin;
  if (c < text.end && (*c == '.' || *c == ',')) {
    number->mark = *c++;
    const char *fraction = c;
    c = take_digits(c, text.end, number);
    number->exponent -= (int32_t)(c - fraction);
    // "1." is a number, but "1," is the start of a list.
    has_digits = c > fraction || (has_digits && number->mark == '.');
  }
  if (!has_digits) {
    *number = (DspNumber){.value = is_word(text, "nan") ? NAN : INFINITY};
    return isnan(number->value) || is_word(text, "inf") || is_word(text, "infinity");
  }
  if (c < text.end && !read_exponent((DspSpan){c, text.end}, number))
    return false;
  number->value = magnitude((DspSpan){text.begin, c}, number);
  return isfinite(number->value);
}

bool dsp_number_read(DspSpan text, DspNumber *number) {
  bool is_negative = take_sign(&text);
  bool ok = read_unsigned(text, number);
  number->value = is_negative ? -number->value : number->value;
  return ok;
}

static const char *scan_digits(const char *c, uint64_t *value) {
  for (; dsp_is_digit(*c); c++)
    *value = (10 * *value) + (uint64_t)(*c - '0');
  return c;
}

const char *dsp_number_scan(const char *text, char mark, DspNumber *number) {
  enum { SAFE_DIGITS = 19, SAFE_EXPONENT = 280 };
  // Signs come at random, so they are not branched on.
  double sign = 1 - (2 * (*text == '-'));
  text += (*text == '-') | (*text == '+');
  uint64_t significand = 0;
  const char *end = scan_digits(text, &significand);
  int64_t count = end - text;
  int64_t decimals = 0;
  if (mark && *end == mark && dsp_is_digit(end[1])) {
    end = scan_digits(end + 1, &significand);
    decimals = end - text - count - 1;
  }
  DspSpan digits = {text, end};
  int64_t exponent = 0;
  if (*end == 'e' || *end == 'E') {
    const char *start = end + 1 + ((end[1] == '-') | (end[1] == '+'));
    uint64_t size = 0;
    end = scan_digits(start, &size);
    if (end == start || end > start + 3 || size > SAFE_EXPONENT)
      return NULL;
    exponent = start[-1] == '-' ? -(int64_t)size : (int64_t)size;
  }
  if (count == 0 || count + decimals > SAFE_DIGITS)
    return NULL;
  *number = (DspNumber){
      .significand = significand, .exponent = (int32_t)(exponent - decimals), .is_exact = true};
  number->value = sign * magnitude(digits, number);
  return end;
}

// Copies up to three digits, and returns how many.
static int copy_group(DspSpan *text, char **target) {
  int count = 0;
  for (; count < 3 && !dsp_span_is_empty(*text) && dsp_is_digit(*text->begin); count++)
    *(*target)++ = *text->begin++;
  return count;
}

static bool read_groups(DspSpan text, const char *separator, DspNumber *number) {
  char plain[64];
  char *end = plain;
  if (dsp_span_size(text) >= sizeof plain)
    return false;
  *end++ = take_sign(&text) ? '-' : '+';
  if (copy_group(&text, &end) == 0 || plain[1] == '0' || !dsp_span_take(&text, separator))
    return false;
  do {
    if (copy_group(&text, &end) < 3)
      return false;
  } while (dsp_span_take(&text, separator));
  if (!dsp_span_is_empty(text) && *text.begin != '.' && *text.begin != ',')
    return false;
  end = mempcpy(end, text.begin, dsp_span_size(text));
  return dsp_number_read((DspSpan){plain, end}, number);
}

bool dsp_number_read_grouped(DspSpan text, DspNumber *number) {
  // The last three are spaces that do not break, in UTF-8 and in Latin-1.
  static const char *const separators[] = {",", ".", "'", " ", "\xc2\xa0", "\xe2\x80\xaf", "\xa0"};
  for (size_t i = 0; i < sizeof separators / sizeof separators[0]; i++) {
    if (!read_groups(text, separators[i], number))
      continue;
    if (*separators[i] == ',' || *separators[i] == '.')
      number->mark = *separators[i] == ',' ? '.' : ',';
    return true;
  }
  return false;
}

bool dsp_number_read_complex(DspSpan text, DspNumber *real, DspNumber *imaginary) {
  if (dsp_span_size(text) > 2 && text.end[-1] == ')' && dsp_span_take(&text, "("))
    text.end--;
  if (dsp_span_is_empty(text) || !strchr("ij", *--text.end))
    return false;
  *real = (DspNumber){.is_exact = true};
  if (dsp_number_read(text, imaginary))
    return true;
  // The first sign inside is the one between the parts, unless it is that of an exponent.
  int tries = 2;
  for (const char *sign = text.begin + 1; tries > 0 && sign < text.end - 1; sign++) {
    if (*sign != '+' && *sign != '-')
      continue;
    tries--;
    if (!dsp_number_read((DspSpan){text.begin, sign - (sign[-1] == ' ')}, real) ||
        !dsp_number_read((DspSpan){sign + 1 + (sign[1] == ' '), text.end}, imaginary))
      continue;
    imaginary->value *= *sign == '-' ? -1 : 1;
    return true;
  }
  return false;
}
