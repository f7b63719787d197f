// Audio files, through libsndfile. It reads whatever it recognises by content, whatever the ending.
#include "lib/files/audio.h"

#include "lib/files/bytes.h"
#include "lib/files/signature.h"

#include <stdlib.h>
#include <unistd.h>

// libsndfile passes integers of any width in the high bits of an int.
enum { INT_BITS = 32 };
enum { BYTE_ZERO = 128 };

// libsndfile scales integers to [-1, 1) itself when it is asked for floats.
static DspPart part_to_read(int format, DspElement wanted) {
  if (dsp_element_info(wanted)->category <= DSP_INTEGER && dsp_audio_integer_bits(format) > 0)
    return DSP_PART_I32;
  bool has_doubles = (format & SF_FORMAT_SUBMASK) == SF_FORMAT_DOUBLE;
  return dsp_encoding_of(wanted).part == DSP_PART_F32 && !has_doubles ? DSP_PART_F32 : DSP_PART_F64;
}

static void choose_plain_encoding(DspFile *file) {
  const DspAudio *audio = file->state;
  file->encoding.is_full_scale = dsp_audio_integer_bits(audio->info.format) > 0;
  file->encoding.is_swapped = sf_command(audio->sound, SFC_RAW_DATA_NEEDS_ENDSWAP, NULL, 0);
  // Unsigned bytes stay unsigned only for a u8; other integers get them centred on 0.
  DspElement element = file->layout.element;
  if (file->encoding.part == DSP_PART_U8 && element != DSP_U8 &&
      dsp_element_info(element)->category <= DSP_INTEGER)
    file->encoding.part = DSP_PART_I8;
}

static bool open_sound(DspFile *file) {
  DspAudio *audio = file->state;
  if (dsp_peek_needs_seeking(file->descriptor) && !dsp_file_make_seekable(file))
    return false;
  bool is_piped_wav = dsp_file_bytes_left(file) == DSP_DYNAMIC &&
                      dsp_peek_format(file->descriptor) == dsp_format_of(".wav");
  // libsndfile closes the descriptor of a file that it rejects, so it gets one of its own.
  if (!is_piped_wav)
    audio->sound = sf_open_fd(dup(file->descriptor), SFM_READ, &audio->info, SF_TRUE);
  else if (!dsp_audio_open_piped_wav(file))
    return false;
  if (audio->sound)
    return true;
  const char *name = file->subject->parameter ? file->subject->parameter : "NAME";
  if (sf_error(NULL) != SF_ERR_UNRECOGNISED_FORMAT)
    return DSP_FAILURE(file->subject, "cannot read as audio: %s", sf_strerror(NULL));
  if (file->format->container == 0)
    return DSP_FAILURE(
        file->subject,
        "is not audio, and its ending is none of %s; name one with --format %s=FORMAT",
        dsp_format_endings().text, name);
  return DSP_FAILURE(file->subject,
                     "cannot read as audio: it has no known header; if it is raw, say how with "
                     "--format %s=FORMAT",
                     name);
}

static bool start_reading(DspFile *file) {
  DspAudio *audio = dsp_file_create_state(file, sizeof(DspAudio));
  if (!audio || !open_sound(file))
    return false;
  const SF_INFO *info = &audio->info;
  file->rate = info->samplerate;
  file->encoding.is_complex = file->takes_iq && info->channels == 2;
  dsp_file_set_channels(file, file->encoding.is_complex ? 1 : info->channels);
  audio->is_plain =
      dsp_audio_is_wav(info->format) && dsp_audio_plain_part(info->format, &file->encoding.part);
  if (!dsp_audio_find_size(file))
    return false;
  if (audio->is_plain) {
    choose_plain_encoding(file);
    dsp_extent_measure(&audio->extent, file);
    return true;
  }
  file->encoding.part = part_to_read(info->format, file->layout.element);
  file->stored_size = dsp_audio_sample_size(info->format) * (file->encoding.is_complex ? 2 : 1);
  if (info->frames == SF_COUNT_MAX ||
      __builtin_mul_overflow(info->frames, file->layout.shape[1], &file->sample_count))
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
    samples[i] = (int)((int64_t)samples[i] >> shift) + (is_unsigned ? BYTE_ZERO : 0);
  return count;
}

// A decoder that fails at the end of the file has met a frame that is cut in two.
static bool check_end(const DspFile *file) {
  const DspAudio *audio = file->state;
  bool has_failed = sf_error(audio->sound) != SF_ERR_NO_ERROR;
  if (has_failed && dsp_file_bytes_left(file) != 0)
    return DSP_FAILURE(file->subject, "cannot read: %s", sf_strerror(audio->sound));
  if (has_failed || audio->frames_read < audio->declared_frames || dsp_audio_lacks_last_page(file))
    dsp_warn_of_cut(file, audio->frames_read, audio->declared_frames);
  return true;
}

static int64_t decode(DspFile *file, void *samples, int64_t count) {
  DspAudio *audio = file->state;
  int64_t parts = file->encoding.is_complex ? 2 : 1;
  int64_t done = 0;
  switch (file->encoding.part) {
  case DSP_PART_F32: done = sf_read_float(audio->sound, samples, count * parts); break;
  case DSP_PART_F64: done = sf_read_double(audio->sound, samples, count * parts); break;
  default: done = read_integers(file, samples, count); break;
  }
  audio->frames_read += done / audio->info.channels;
  done = done / audio->info.channels * file->layout.shape[1];
  if (done == count && sf_error(audio->sound) != SF_ERR_NO_ERROR) {
    DSP_REPORT_ERROR(file->subject, "cannot read: %s", sf_strerror(audio->sound));
    return -1;
  }
  return done == count || check_end(file) ? done : -1;
}

// libsndfile leaves the descriptor at the first sample. Going on from there saves it a pass over
// the samples, and does not stop at a size that is only a placeholder.
static int64_t read_plain(DspFile *file, void *samples, int64_t count) {
  count = dsp_extent_read(&((DspAudio *)file->state)->extent, file, samples, count);
  for (int64_t i = 0; file->encoding.part == DSP_PART_I8 && i < count; i++)
    ((uint8_t *)samples)[i] -= BYTE_ZERO;
  return count;
}

static int64_t read_samples(DspFile *file, void *samples, int64_t count) {
  return (((const DspAudio *)file->state)->is_plain ? read_plain : decode)(file, samples, count);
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
    .has_channels = true,
    .has_sample_formats = true,
};
