// Audio files, through libsndfile. It reads whatever it recognises by content, whatever the ending.
#include "lib/files/audio.h"

#include "lib/files/bytes.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

// libsndfile passes integers of any width in the high bits of an int.
enum { INT_BITS = 32 };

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

// libsndfile scales integers to [-1, 1) itself when it is asked for floats.
static DspPart part_to_read(int format, DspElement wanted) {
  if (dsp_element_info(wanted)->category <= DSP_INTEGER && dsp_audio_integer_bits(format) > 0)
    return DSP_PART_I32;
  bool has_doubles = (format & SF_FORMAT_SUBMASK) == SF_FORMAT_DOUBLE;
  return dsp_encoding_of(wanted).part == DSP_PART_F32 && !has_doubles ? DSP_PART_F32 : DSP_PART_F64;
}

// Whoever writes a WAV to a pipe cannot know its length, and declares about 2 or 4 GiB.
static bool has_no_real_length(const SF_INFO *info) {
  int container = info->format & SF_FORMAT_TYPEMASK;
  if (info->seekable || (container != SF_FORMAT_WAV && container != SF_FORMAT_WAVEX) ||
      (info->format & SF_FORMAT_SUBMASK) > SF_FORMAT_DOUBLE)
    return false;
  const uint64_t margin = 1 << 16;
  uint64_t bytes =
      (uint64_t)info->frames * (uint64_t)info->channels * dsp_audio_sample_size(info->format);
  return bytes > margin && (bytes + margin) % (UINT64_C(1) << 31) <= 2 * margin;
}

// libsndfile has read no further than the header, and would stop at the length in it.
static void read_on_as_raw(const DspFile *file) {
  DspAudio *audio = file->state;
  sf_close(audio->sound);
  SF_INFO *info = &audio->info;
  info->format = SF_FORMAT_RAW | (info->format & SF_FORMAT_SUBMASK) |
                 (info->format & SF_ENDIAN_BIG ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE);
  audio->sound = sf_open_fd(dup(file->descriptor), SFM_READ, info, SF_TRUE);
}

static bool start_reading(DspFile *file) {
  DspAudio *audio = dsp_file_create_state(file, sizeof(DspAudio));
  if (!audio)
    return false;
  // libsndfile closes the descriptor of a file that it rejects, so it gets one of its own.
  audio->sound = sf_open_fd(dup(file->descriptor), SFM_READ, &audio->info, SF_TRUE);
  if (audio->sound && has_no_real_length(&audio->info))
    read_on_as_raw(file);
  if (!audio->sound && file->format->container == 0)
    return DSP_FAILURE(file->subject, "is not audio, and its ending is none of %s",
                       dsp_format_endings().text);
  if (!audio->sound)
    return DSP_FAILURE(file->subject, "cannot read as audio: %s", sf_strerror(NULL));

  file->encoding.part = part_to_read(audio->info.format, file->layout.element);
  file->rate = audio->info.samplerate;
  file->layout.rank = audio->info.channels > 1 ? 2 : 1;
  file->layout.shape[0] = DSP_DYNAMIC; // the header's count may be wrong, or absent
  file->layout.shape[1] = audio->info.channels;
  file->stored_size = dsp_audio_sample_size(audio->info.format);
  if (__builtin_mul_overflow(audio->info.frames, audio->info.channels, &file->sample_count))
    file->sample_count = dsp_file_bytes_left(file); // a guess, for want of a count
  return true;
}

// Reads the integers as the file holds them. Unsigned bytes stay unsigned only for a u8.
static int64_t read_integers(const DspFile *file, int *samples, int64_t count) {
  const DspAudio *audio = file->state;
  int shift = INT_BITS - dsp_audio_integer_bits(audio->info.format);
  bool is_unsigned = (audio->info.format & SF_FORMAT_SUBMASK) == SF_FORMAT_PCM_U8 &&
                     file->layout.element == DSP_U8;
  count = sf_read_int(audio->sound, samples, count);
  for (int64_t i = 0; i < count; i++)
    samples[i] = (int)((int64_t)samples[i] >> shift) + (is_unsigned ? 128 : 0);
  return count;
}

static void warn_if_cut_off(const DspFile *file) {
  const DspAudio *audio = file->state;
  int64_t frames = audio->samples_read / audio->info.channels;
  if (audio->info.seekable && audio->info.frames != SF_COUNT_MAX && frames < audio->info.frames)
    DSP_REPORT_WARNING(file->subject, "ends after %jd of its %jd samples", (intmax_t)frames,
                       (intmax_t)audio->info.frames);
}

static int64_t read_samples(DspFile *file, void *samples, int64_t count) {
  DspAudio *audio = file->state;
  int64_t done = 0;
  switch (file->encoding.part) {
  case DSP_PART_F32: done = sf_read_float(audio->sound, samples, count); break;
  case DSP_PART_F64: done = sf_read_double(audio->sound, samples, count); break;
  default: done = read_integers(file, samples, count); break;
  }
  if (sf_error(audio->sound) != SF_ERR_NO_ERROR) {
    DSP_REPORT_ERROR(file->subject, "cannot read: %s", sf_strerror(audio->sound));
    return -1;
  }
  audio->samples_read += done;
  if (done < count)
    warn_if_cut_off(file);
  return done;
}

static bool finish(DspFile *file) {
  DspAudio *audio = file->state;
  int error = audio && audio->sound ? sf_close(audio->sound) : SF_ERR_NO_ERROR;
  bool has_failed = audio && audio->has_failed;
  free(audio);
  return !has_failed && (error == SF_ERR_NO_ERROR ||
                         DSP_FAILURE(file->subject, "cannot close: %s", sf_error_number(error)));
}

const DspCodec dsp_audio_codec = {
    .start_reading = start_reading,
    .read = read_samples,
    .accepts = dsp_audio_accepts,
    .start_writing = dsp_audio_start_writing,
    .write = dsp_audio_write,
    .finish = finish,
    .is_audio = true,
};
