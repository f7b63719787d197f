// The table of file endings.
#include "lib/files/format.h"

#include "lib/files/datatype.h"
#include "lib/files/sigmf.h"

#include <sndfile.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// WAV and AIFF record sizes in 32 bits; this leaves room for their headers.
#define CHUNK_BYTES INT64_C(0xffff0000)

#define AUDIO(name, major, most)                                                                   \
  {.ending = (name), .codec = &dsp_audio_codec, .container = (major), .most_bytes = (most)}
#define RAW(name, ...)                                                                             \
  {                                                                                                \
    .ending = (name), .codec = &dsp_raw_codec, .encoding = {                                       \
      .is_swapped = DSP_HOST_IS_BIG_ENDIAN,                                                        \
      __VA_ARGS__                                                                                  \
    }                                                                                              \
  }

static const DspFormat formats[] = {
    AUDIO(".wav", SF_FORMAT_WAV, CHUNK_BYTES),
    AUDIO(".flac", SF_FORMAT_FLAC, 0),
    AUDIO(".ogg", SF_FORMAT_OGG, 0),
    AUDIO(".oga", SF_FORMAT_OGG, 0),
    AUDIO(".aiff", SF_FORMAT_AIFF, CHUNK_BYTES),
    AUDIO(".aif", SF_FORMAT_AIFF, CHUNK_BYTES),
    {.ending = ".npy", .codec = &dsp_npy_codec},
    {.ending = DSP_SIGMF_META, .codec = &dsp_sigmf_codec},
    {.ending = DSP_SIGMF_DATA, .codec = &dsp_sigmf_codec},
    {.ending = DSP_SIGMF_ARCHIVE, .codec = &dsp_sigmf_codec},
    {.ending = ".csv", .codec = &dsp_text_codec, .delimiter = ','},
    {.ending = ".tsv", .codec = &dsp_text_codec, .delimiter = '\t'},
    {.ending = ".txt", .codec = &dsp_text_codec, .delimiter = ' '},
    {.ending = ".dat", .codec = &dsp_text_codec, .delimiter = ' '},
    {.ending = ".png", .codec = &dsp_picture_codec, .terminal = "pngcairo"},
    {.ending = ".svg", .codec = &dsp_picture_codec, .terminal = "svg"},
    RAW(".f32", .part = DSP_PART_F32),
    RAW(".f64", .part = DSP_PART_F64),
    RAW(".cf32", .part = DSP_PART_F32, .is_complex = true),
    RAW(".cf64", .part = DSP_PART_F64, .is_complex = true),
    RAW(".cs16", .part = DSP_PART_I16, .is_complex = true, .is_full_scale = true),
    RAW(".cs8", .part = DSP_PART_I8, .is_complex = true, .is_full_scale = true),
    RAW(".cu8", .part = DSP_PART_U8, .is_complex = true, .is_full_scale = true,
        .is_mid_rise = true),
    RAW(".i16", .part = DSP_PART_I16, .is_full_scale = true),
    RAW(".i32", .part = DSP_PART_I32, .is_full_scale = true),
    RAW(".u8", .part = DSP_PART_U8, .is_full_scale = true),
    RAW(".pcap", .part = DSP_PART_U8), // bytes that the program lays out itself
};

enum { FORMAT_COUNT = sizeof formats / sizeof formats[0] };

void *dsp_file_create_state(DspFile *file, size_t size) {
  file->state = calloc(1, size);
  if (!file->state)
    DSP_REPORT_ERROR(file->subject, "out of memory");
  return file->state;
}

void dsp_file_set_channels(DspFile *file, int64_t channels) {
  file->layout.rank = channels > 1 ? 2 : 1;
  file->layout.shape[0] = DSP_DYNAMIC;
  file->layout.shape[1] = channels;
}

// By its ending without the dot.
static const DspFormat *find_format(const char *name) {
  for (int i = 0; i < FORMAT_COUNT; i++) {
    if (strcasecmp(name, formats[i].ending + 1) == 0)
      return &formats[i];
  }
  return NULL;
}

const DspFormat *dsp_format_of(const char *path) {
  const char *dot = strrchr(path, '.');
  return dot ? find_format(dot + 1) : NULL;
}

bool dsp_format_named(const char *name, DspFormat *format) {
  name += name[0] == '.';
  const DspFormat *listed = find_format(name);
  DspDatatype datatype;
  if (listed)
    *format = *listed;
  else if (dsp_datatype_parse(name, &datatype))
    *format = (DspFormat){.codec = &dsp_raw_codec, .encoding = datatype.encoding};
  else
    return false;
  return true;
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
