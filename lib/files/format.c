// The table of file endings.
#include "lib/files/format.h"

#include <sndfile.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define AUDIO(name, major) {.ending = (name), .codec = &dsp_audio_codec, .container = (major)}
#define RAW(name, ...)                                                                             \
  {                                                                                                \
    .ending = (name), .codec = &dsp_raw_codec, .encoding = {                                       \
      .is_swapped = DSP_HOST_IS_BIG_ENDIAN,                                                        \
      __VA_ARGS__                                                                                  \
    }                                                                                              \
  }

static const DspFormat formats[] = {
    AUDIO(".wav", SF_FORMAT_WAV),
    AUDIO(".flac", SF_FORMAT_FLAC),
    AUDIO(".ogg", SF_FORMAT_OGG),
    AUDIO(".aiff", SF_FORMAT_AIFF),
    AUDIO(".aif", SF_FORMAT_AIFF),
    {.ending = ".npy", .codec = &dsp_npy_codec},
    RAW(".f32", .part = DSP_PART_F32),
    RAW(".f64", .part = DSP_PART_F64),
    RAW(".cf32", .part = DSP_PART_F32, .is_complex = true),
    RAW(".cs16", .part = DSP_PART_I16, .is_complex = true, .is_full_scale = true),
    RAW(".cs8", .part = DSP_PART_I8, .is_complex = true, .is_full_scale = true),
    RAW(".cu8", .part = DSP_PART_U8, .is_complex = true, .is_full_scale = true),
    RAW(".i16", .part = DSP_PART_I16, .is_full_scale = true),
    RAW(".i32", .part = DSP_PART_I32, .is_full_scale = true),
    RAW(".u8", .part = DSP_PART_U8, .is_full_scale = true),
};

enum { FORMAT_COUNT = sizeof formats / sizeof formats[0] };

const DspFormat *dsp_format_of(const char *path) {
  const char *ending = strrchr(path, '.');
  for (int i = 0; ending && i < FORMAT_COUNT; i++) {
    if (strcasecmp(ending, formats[i].ending) == 0)
      return &formats[i];
  }
  return NULL;
}

DspFormat dsp_bare_format(DspElement element) {
  DspFormat format = {.codec = &dsp_raw_codec, .encoding = dsp_encoding_of(element)};
  // A byte that is read as a bit must be checked.
  if (format.encoding.part == DSP_PART_BIT)
    format.encoding.part = DSP_PART_U8;
  return format;
}

bool dsp_path_is_standard(const char *path) {
  return path[0] == '-' &&
         (path[1] == '\0' || (strrchr(path, '.') == path + 1 && dsp_format_of(path)));
}

DspEndings dsp_format_endings(void) {
  DspEndings endings = {""};
  for (int i = 0; i < FORMAT_COUNT; i++) {
    size_t used = strlen(endings.text);
    snprintf(endings.text + used, sizeof endings.text - used, "%s%s", i > 0 ? " " : "",
             formats[i].ending);
  }
  return endings;
}
