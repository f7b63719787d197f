// Parses and spells the names of encodings.
#include "lib/files/datatype.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { MAX_SPELLINGS = 6 };

// The first spelling is ours and SigMF's.
static const struct {
  DspPart part;
  const char *spellings[MAX_SPELLINGS];
} types[] = {
    {DSP_PART_I8, {"i8", "s8", "int8", "pcm8", "pcm_s8", "8"}},
    {DSP_PART_I16, {"i16", "s16", "int16", "pcm16", "pcm_16", "16"}},
    {DSP_PART_I24, {"i24", "s24", "int24", "pcm24", "pcm_24", "24"}},
    {DSP_PART_I32, {"i32", "s32", "int32", "pcm32", "pcm_32", "32"}},
    {DSP_PART_U8, {"u8", "uint8", "pcm_u8"}},
    {DSP_PART_U16, {"u16", "uint16"}},
    {DSP_PART_U32, {"u32", "uint32"}},
    {DSP_PART_F32, {"f32", "float32", "float"}},
    {DSP_PART_F64, {"f64", "float64", "double"}},
};

enum { TYPE_COUNT = sizeof types / sizeof types[0] };

static bool find_part(const char *name, size_t length, DspPart *part) {
  for (int i = 0; i < TYPE_COUNT; i++) {
    for (int k = 0; k < MAX_SPELLINGS && types[i].spellings[k]; k++) {
      const char *spelling = types[i].spellings[k];
      if (strlen(spelling) == length && strncasecmp(name, spelling, length) == 0) {
        *part = types[i].part;
        return true;
      }
    }
  }
  return false;
}

DspEncoding dsp_encoding_in_domain(DspEncoding encoding, bool is_complex) {
  encoding.is_complex = is_complex;
  encoding.is_mid_rise = is_complex && encoding.part == DSP_PART_U8;
  return encoding;
}

bool dsp_datatype_parse(const char *name, DspDatatype *datatype) {
  int domain = tolower((unsigned char)name[0]);
  datatype->has_domain = (domain == 'r' || domain == 'c') && isalpha((unsigned char)name[1]);
  name += datatype->has_domain;
  const char *order = strrchr(name, '_');
  bool is_big = order && strcasecmp(order, "_be") == 0;
  datatype->has_order = is_big || (order && strcasecmp(order, "_le") == 0);

  DspEncoding encoding = {0};
  if (!find_part(name, datatype->has_order ? (size_t)(order - name) : strlen(name), &encoding.part))
    return false;
  encoding.is_swapped = dsp_encoding_size(encoding) > 1 && is_big != DSP_HOST_IS_BIG_ENDIAN;
  encoding.is_full_scale = encoding.part != DSP_PART_F32 && encoding.part != DSP_PART_F64;
  datatype->encoding = dsp_encoding_in_domain(encoding, domain == 'c');
  return true;
}

DspDatatypeName dsp_datatype_name(DspEncoding encoding) {
  const char *order = encoding.is_swapped != DSP_HOST_IS_BIG_ENDIAN ? "_be" : "_le";
  bool is_byte = encoding.part == DSP_PART_I8 || encoding.part == DSP_PART_U8;
  DspDatatypeName name = {""};
  for (int i = 0; i < TYPE_COUNT; i++) {
    if (types[i].part == encoding.part)
      snprintf(name.text, sizeof name.text, "%c%s%s", encoding.is_complex ? 'c' : 'r',
               types[i].spellings[0], is_byte ? "" : order);
  }
  return name;
}
