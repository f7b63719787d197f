// What libsndfile's format codes say about the samples.
#include "lib/files/audio.h"

#include <limits.h>

static const struct {
  int subtype;
  DspPart part;
} plain_types[] = {
    {SF_FORMAT_PCM_U8, DSP_PART_U8},  {SF_FORMAT_PCM_S8, DSP_PART_I8},
    {SF_FORMAT_PCM_16, DSP_PART_I16}, {SF_FORMAT_PCM_24, DSP_PART_I24},
    {SF_FORMAT_PCM_32, DSP_PART_I32}, {SF_FORMAT_FLOAT, DSP_PART_F32},
    {SF_FORMAT_DOUBLE, DSP_PART_F64},
};

enum { PLAIN_TYPE_COUNT = sizeof plain_types / sizeof plain_types[0] };

bool dsp_audio_plain_part(int format, DspPart *part) {
  for (int i = 0; i < PLAIN_TYPE_COUNT; i++) {
    if (plain_types[i].subtype == (format & SF_FORMAT_SUBMASK)) {
      *part = plain_types[i].part;
      return true;
    }
  }
  return false;
}

int dsp_audio_subtype(DspPart part) {
  for (int i = 0; i < PLAIN_TYPE_COUNT; i++) {
    if (plain_types[i].part == part)
      return plain_types[i].subtype;
  }
  return 0;
}

bool dsp_audio_is_wav(int format) {
  int container = format & SF_FORMAT_TYPEMASK;
  return container == SF_FORMAT_WAV || container == SF_FORMAT_WAVEX || container == SF_FORMAT_RF64;
}

bool dsp_audio_has_blocks(int format) {
  switch (format & SF_FORMAT_SUBMASK) {
  case SF_FORMAT_IMA_ADPCM:
  case SF_FORMAT_MS_ADPCM:
  case SF_FORMAT_NMS_ADPCM_16:
  case SF_FORMAT_NMS_ADPCM_24:
  case SF_FORMAT_NMS_ADPCM_32:
  case SF_FORMAT_G721_32:
  case SF_FORMAT_G723_24:
  case SF_FORMAT_G723_40:
  case SF_FORMAT_GSM610: return true;
  default: return false;
  }
}

int dsp_audio_integer_bits(int format) {
  switch (format & SF_FORMAT_SUBMASK) {
  case SF_FORMAT_FLOAT:
  case SF_FORMAT_DOUBLE:
  case SF_FORMAT_VORBIS:
  case SF_FORMAT_OPUS:
  case SF_FORMAT_MPEG_LAYER_I:
  case SF_FORMAT_MPEG_LAYER_II:
  case SF_FORMAT_MPEG_LAYER_III: return 0;
  case SF_FORMAT_PCM_S8:
  case SF_FORMAT_PCM_U8:
  case SF_FORMAT_DPCM_8: return 8;
  case SF_FORMAT_DWVW_12: return 12;
  case SF_FORMAT_ALAC_20: return 20;
  case SF_FORMAT_PCM_24:
  case SF_FORMAT_ALAC_24:
  case SF_FORMAT_DWVW_24: return 24;
  case SF_FORMAT_PCM_32:
  case SF_FORMAT_ALAC_32: return 32;
  default: return 16;
  }
}

size_t dsp_audio_sample_size(int format) {
  if (dsp_audio_integer_bits(format) > 0)
    return ((size_t)dsp_audio_integer_bits(format) + CHAR_BIT - 1) / CHAR_BIT;
  return (format & SF_FORMAT_SUBMASK) == SF_FORMAT_DOUBLE ? sizeof(double) : sizeof(float);
}
