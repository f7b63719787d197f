// Audio files, through libsndfile. It reads whatever it recognises by content, whatever the ending.
#include "lib/files/bytes.h"
#include "lib/files/format.h"
#include "lib/files/signal.h"

#include <limits.h>
#include <math.h>
#include <sndfile.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// libsndfile passes integers of any width in the high bits of an int.
enum { INT_BITS = 32 };

// WAV and AIFF record sizes in 32 bits; this leaves room for their headers.
static const int64_t max_chunk_bytes = INT64_C(0xffff0000);

typedef struct {
  SNDFILE *sound;
  SF_INFO info;
  int64_t samples_read;
  bool has_failed; // a write has failed, and that has been reported
} Audio;

static Audio *create_state(DspFile *file) {
  file->state = calloc(1, sizeof(Audio));
  if (!file->state)
    DSP_REPORT_ERROR(file->subject, "out of memory");
  return file->state;
}

// The width of the integers that a format decodes to, or 0 if it decodes to floats.
static int integer_bits(int format) {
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

// The bytes of a sample; compression only makes them fewer.
static size_t stored_size(int format) {
  if (integer_bits(format) > 0)
    return ((size_t)integer_bits(format) + CHAR_BIT - 1) / CHAR_BIT;
  return (format & SF_FORMAT_SUBMASK) == SF_FORMAT_DOUBLE ? sizeof(double) : sizeof(float);
}

// libsndfile scales integers to [-1, 1) itself when it is asked for floats.
static DspPart part_to_read(int format, DspElement wanted) {
  if (dsp_element_info(wanted)->category <= DSP_INTEGER && integer_bits(format) > 0)
    return DSP_PART_I32;
  bool has_doubles = (format & SF_FORMAT_SUBMASK) == SF_FORMAT_DOUBLE;
  return dsp_encoding_of(wanted).part == DSP_PART_F32 && !has_doubles ? DSP_PART_F32 : DSP_PART_F64;
}

static bool start_reading(DspFile *file) {
  Audio *audio = create_state(file);
  if (!audio)
    return false;
  // libsndfile closes the descriptor of a file that it rejects, so it gets one of its own.
  audio->sound = sf_open_fd(dup(file->descriptor), SFM_READ, &audio->info, SF_TRUE);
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
  file->stored_size = stored_size(audio->info.format);
  if (__builtin_mul_overflow(audio->info.frames, audio->info.channels, &file->sample_count))
    file->sample_count = dsp_file_bytes_left(file); // a guess, for want of a count
  return true;
}

// Reads the integers as the file holds them. Unsigned bytes stay unsigned only for a u8.
static int64_t read_integers(const DspFile *file, int *samples, int64_t count) {
  const Audio *audio = file->state;
  int shift = INT_BITS - integer_bits(audio->info.format);
  bool is_unsigned = (audio->info.format & SF_FORMAT_SUBMASK) == SF_FORMAT_PCM_U8 &&
                     file->layout.element == DSP_U8;
  count = sf_read_int(audio->sound, samples, count);
  for (int64_t i = 0; i < count; i++)
    samples[i] = (int)((int64_t)samples[i] >> shift) + (is_unsigned ? 128 : 0);
  return count;
}

static void warn_if_cut_off(const DspFile *file) {
  const Audio *audio = file->state;
  int64_t frames = audio->samples_read / audio->info.channels;
  if (audio->info.seekable && audio->info.frames != SF_COUNT_MAX && frames < audio->info.frames)
    DSP_REPORT_WARNING(file->subject, "ends after %jd of its %jd samples", (intmax_t)frames,
                       (intmax_t)audio->info.frames);
}

static int64_t read_samples(DspFile *file, void *samples, int64_t count) {
  Audio *audio = file->state;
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

static bool accepts(const DspFormat *format, const DspArray *type, const DspSubject *subject) {
  if (dsp_element_info(type->element)->category == DSP_COMPLEX)
    return DSP_FAILURE(subject, "%s cannot hold a complex result; use .npy or .cf32",
                       format->ending);
  if (type->rank > 2)
    return DSP_FAILURE(subject, "%s holds [samples, channels], but the result is %s; use .npy",
                       format->ending, dsp_array_type(type).text);
  return true;
}

// Integer results keep their width where the container has it.
static int subtype_to_write(int container, DspElement element) {
  if (container == SF_FORMAT_OGG)
    return SF_FORMAT_VORBIS;
  switch (element) {
  case DSP_I8:
  case DSP_U8:
    // In AIFF, libsndfile would count the byte that pads an odd length as one more sample.
    if (container == SF_FORMAT_AIFF)
      return SF_FORMAT_PCM_16;
    return container == SF_FORMAT_WAV ? SF_FORMAT_PCM_U8 : SF_FORMAT_PCM_S8;
  case DSP_I16: return SF_FORMAT_PCM_16;
  case DSP_I32: return container == SF_FORMAT_FLAC ? SF_FORMAT_PCM_24 : SF_FORMAT_PCM_32;
  default: return container == SF_FORMAT_WAV ? SF_FORMAT_FLOAT : SF_FORMAT_PCM_24;
  }
}

static bool choose_format(const DspFile *file, SF_INFO *info) {
  int container = file->format->container;
  int subtype = subtype_to_write(container, file->layout.element);
  int bits = subtype == SF_FORMAT_FLOAT ? 32 : integer_bits(subtype);
  bool is_huge = dsp_array_count(&file->layout) * (bits / CHAR_BIT) > max_chunk_bytes;
  if (is_huge && container == SF_FORMAT_AIFF)
    return DSP_FAILURE(file->subject, "AIFF cannot hold more than 4 GiB; use .wav");
  info->format = (is_huge && container == SF_FORMAT_WAV ? SF_FORMAT_RF64 : container) | subtype;

  int64_t channels = file->layout.rank == 2 ? file->layout.shape[1] : 1;
  info->channels = channels > INT_MAX ? INT_MAX : (int)channels;
  // libsndfile learns of Vorbis's limit too late to refuse cleanly.
  if (!sf_format_check(info) || (subtype == SF_FORMAT_VORBIS && channels > UCHAR_MAX))
    return DSP_FAILURE(file->subject, "%s cannot hold %jd channels; use .npy", file->format->ending,
                       (intmax_t)channels);
  return true;
}

static bool choose_rate(const DspFile *file, SF_INFO *info) {
  double whole = round(file->rate);
  if (!(whole >= 1 && whole <= INT_MAX))
    return DSP_FAILURE(file->subject, "audio cannot have a rate of %g Hz; give one with --rate",
                       file->rate);
  if (fabs(whole - file->rate) > 1e-6)
    DSP_REPORT_WARNING(file->subject, "the rate of %.10g Hz is rounded to %.0f Hz", file->rate,
                       whole);
  info->samplerate = (int)whole;
  return true;
}

// libsndfile overlooks writes that fail inside an encoder or while it closes a file, so it writes
// through these callbacks, which remember a failure.
static sf_count_t output_length(void *context) {
  struct stat status;
  return fstat(((const DspFile *)context)->descriptor, &status) == 0 ? status.st_size : -1;
}

static sf_count_t output_seek(sf_count_t offset, int whence, void *context) {
  return lseek(((const DspFile *)context)->descriptor, offset, whence);
}

static sf_count_t output_tell(void *context) {
  return output_seek(0, SEEK_CUR, context);
}

static sf_count_t output_write(const void *bytes, sf_count_t size, void *context) {
  DspFile *file = context;
  Audio *audio = file->state;
  audio->has_failed = audio->has_failed || !dsp_file_write_bytes(file, bytes, (size_t)size);
  return audio->has_failed ? 0 : size;
}

static bool check_written(const DspFile *file) {
  const Audio *audio = file->state;
  if (audio->has_failed)
    return false;
  if (audio->sound && sf_error(audio->sound) == SF_ERR_NO_ERROR)
    return true;
  return DSP_FAILURE(file->subject, "cannot write audio at %d Hz: %s", audio->info.samplerate,
                     sf_strerror(audio->sound));
}

static bool open_output(DspFile *file) {
  Audio *audio = file->state;
  if (output_tell(file) < 0)
    return DSP_FAILURE(file->subject, "audio cannot be written to a pipe; use a raw format");
  SF_VIRTUAL_IO callbacks = {.get_filelen = output_length,
                             .seek = output_seek,
                             .write = output_write,
                             .tell = output_tell};
  audio->sound = sf_open_virtual(&callbacks, SFM_WRITE, &audio->info, file);
  return check_written(file);
}

static bool start_writing(DspFile *file) {
  Audio *audio = create_state(file);
  if (!audio || !choose_rate(file, &audio->info) || !choose_format(file, &audio->info))
    return false;
  bool has_floats = (audio->info.format & SF_FORMAT_SUBMASK) == SF_FORMAT_FLOAT;
  file->encoding = has_floats ? (DspEncoding){.part = DSP_PART_F32}
                              : (DspEncoding){.part = DSP_PART_I32, .is_full_scale = true};
  if (!open_output(file))
    return false;
  // A peak chunk holds the time of day, so equal results would give unequal files.
  if (has_floats && (audio->info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_WAV)
    sf_command(audio->sound, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE);
  // FLAC's header is written with the first sample, which may never come.
  if (file->format->container == SF_FORMAT_FLAC && dsp_array_count(&file->layout) <= 0)
    sf_command(audio->sound, SFC_UPDATE_HEADER_NOW, NULL, 0);
  return check_written(file);
}

static bool write_samples(DspFile *file, const void *samples, int64_t count) {
  const Audio *audio = file->state;
  int64_t done = file->encoding.part == DSP_PART_F32 ? sf_write_float(audio->sound, samples, count)
                                                     : sf_write_int(audio->sound, samples, count);
  return check_written(file) &&
         (done == count || DSP_FAILURE(file->subject, "cannot write all of the samples"));
}

static bool finish(DspFile *file) {
  Audio *audio = file->state;
  int error = audio && audio->sound ? sf_close(audio->sound) : SF_ERR_NO_ERROR;
  bool has_failed = audio && audio->has_failed;
  free(audio);
  return !has_failed && (error == SF_ERR_NO_ERROR ||
                         DSP_FAILURE(file->subject, "cannot close: %s", sf_error_number(error)));
}

const DspCodec dsp_audio_codec = {
    .start_reading = start_reading,
    .read = read_samples,
    .accepts = accepts,
    .start_writing = start_writing,
    .write = write_samples,
    .finish = finish,
    .is_audio = true,
};
