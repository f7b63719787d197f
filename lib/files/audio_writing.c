// Writes audio files, whose length need not be known beforehand.
#include "lib/files/audio.h"
#include "lib/files/bytes.h"
#include "lib/files/signal.h"

#include <endian.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// The subtype for --sample-format, or 0. Each container has its own sign for 8 bits.
static int requested_subtype(const DspFormat *format) {
  DspEncoding encoding = format->encoding;
  if (encoding.is_complex ||
      (encoding.is_swapped != DSP_HOST_IS_BIG_ENDIAN && dsp_encoding_size(encoding) > 1 &&
       format->container != SF_FORMAT_AIFF))
    return 0;
  if (dsp_encoding_size(encoding) == 1)
    return format->container == SF_FORMAT_WAV ? SF_FORMAT_PCM_U8 : SF_FORMAT_PCM_S8;
  return dsp_audio_subtype(encoding.part);
}

static bool check_sample_format(const DspFormat *format, const DspSubject *subject) {
  SF_INFO info = {
      .samplerate = 1, .channels = 1, .format = format->container | requested_subtype(format)};
  // In AIFF, libsndfile would count the byte that pads an odd length as one more sample.
  if (sf_format_check(&info) && info.format != (SF_FORMAT_AIFF | SF_FORMAT_PCM_S8))
    return true;
  const char *choices = "u8, i16, i24, i32, f32 or f64";
  switch (format->container) {
  case SF_FORMAT_FLAC: choices = "i8, i16 or i24"; break;
  case SF_FORMAT_AIFF: choices = "i16, i24, i32, f32 or f64"; break;
  case SF_FORMAT_OGG: choices = "none, being Vorbis"; break;
  default: break;
  }
  return DSP_FAILURE(subject, "%s cannot have this --sample-format; it takes %s", format->ending,
                     choices);
}

bool dsp_audio_accepts(const DspFormat *format, const DspArray *type, const DspSubject *subject) {
  if (dsp_element_info(type->element)->category == DSP_COMPLEX)
    return DSP_FAILURE(subject, "%s cannot hold a complex result; use .npy, .cf32 or .sigmf-meta",
                       format->ending);
  if (type->rank > 2)
    return DSP_FAILURE(subject, "%s holds [samples, channels], but the result is %s; use .npy",
                       format->ending, dsp_array_type(type).text);
  return !format->has_sample_format || check_sample_format(format, subject);
}

// Integer results keep their width where the container has it.
static int subtype_to_write(int container, DspElement element) {
  if (container == SF_FORMAT_OGG)
    return SF_FORMAT_VORBIS;
  switch (element) {
  case DSP_I8:
  case DSP_U8:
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
  int subtype = file->format->has_sample_format ? requested_subtype(file->format)
                                                : subtype_to_write(container, file->layout.element);
  info->format = container | subtype;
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
  DspAudio *audio = file->state;
  audio->has_failed = audio->has_failed || !dsp_file_write_bytes(file, bytes, (size_t)size);
  return size; // told of a failure, libsndfile would leak its Vorbis encoder
}

static bool check_written(const DspFile *file) {
  const DspAudio *audio = file->state;
  if (audio->has_failed)
    return false;
  if (audio->sound && sf_error(audio->sound) == SF_ERR_NO_ERROR)
    return true;
  return DSP_FAILURE(file->subject, "cannot write audio at %d Hz: %s", audio->info.samplerate,
                     sf_strerror(audio->sound));
}

static bool open_output(DspFile *file) {
  DspAudio *audio = file->state;
  SF_VIRTUAL_IO callbacks = {.get_filelen = output_length,
                             .seek = output_seek,
                             .write = output_write,
                             .tell = output_tell};
  audio->sound = sf_open_virtual(&callbacks, SFM_WRITE, &audio->info, file);
  if (!check_written(file))
    return false;
  // A peak chunk holds the time of day, so equal results would give unequal files.
  if ((audio->info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_WAV &&
      dsp_audio_integer_bits(audio->info.format) == 0)
    sf_command(audio->sound, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE);
  // FLAC's header is written with the first sample, which may never come.
  if (file->format->container == SF_FORMAT_FLAC && dsp_array_count(&file->layout) <= 0)
    sf_command(audio->sound, SFC_UPDATE_HEADER_NOW, NULL, 0);
  return check_written(file);
}

// libsndfile cannot write a header once and for all, so it gets only the samples. By custom the
// largest size stands for one that is not known.
static bool start_piped_wav(DspFile *file) {
  enum { FORMAT_SIZE = 16, INTEGER_TAG = 1, FLOAT_TAG = 3 };
  SF_INFO *info = &((DspAudio *)file->state)->info;
  if (file->format->container != SF_FORMAT_WAV)
    return DSP_FAILURE(file->subject, "%s cannot be written to a pipe; use .wav or a raw format",
                       file->format->ending);
  uint32_t size = (uint32_t)dsp_audio_sample_size(info->format);
  uint32_t channels = (uint32_t)info->channels;
  uint32_t rate = (uint32_t)info->samplerate;
  uint32_t tag = dsp_audio_integer_bits(info->format) > 0 ? INTEGER_TAG : FLOAT_TAG;
  const uint32_t fields[] = {htole32(FORMAT_SIZE), htole32(tag | (channels << 16)), htole32(rate),
                             htole32(rate * channels * size),
                             htole32((channels * size) | (size * CHAR_BIT << 16))};
  static const char before[] = "RIFF\xff\xff\xff\xffWAVEfmt ";
  static const char after[] = "data\xff\xff\xff\xff";
  info->format = SF_FORMAT_RAW | SF_ENDIAN_LITTLE | (info->format & SF_FORMAT_SUBMASK);
  return dsp_file_write_bytes(file, before, strlen(before)) &&
         dsp_file_write_bytes(file, fields, sizeof fields) &&
         dsp_file_write_bytes(file, after, strlen(after));
}

static bool is_too_long(const DspFile *file, int64_t samples) {
  int format = ((const DspAudio *)file->state)->info.format;
  return (format & SF_FORMAT_TYPEMASK) == file->format->container && file->format->most_bytes > 0 &&
         samples * (int64_t)dsp_audio_sample_size(format) > file->format->most_bytes;
}

static bool choose_long_format(const DspFile *file) {
  SF_INFO *info = &((DspAudio *)file->state)->info;
  info->format = SF_FORMAT_RF64 | (info->format & SF_FORMAT_SUBMASK);
  return file->format->container == SF_FORMAT_WAV ||
         DSP_FAILURE(file->subject, "AIFF cannot hold more than 4 GiB; use .wav");
}

bool dsp_audio_start_writing(DspFile *file) {
  DspAudio *audio = dsp_file_create_state(file, sizeof(DspAudio));
  if (!audio || !choose_rate(file, &audio->info) || !choose_format(file, &audio->info))
    return false;
  // Samples are rounded to the width that is stored, because libsndfile would cut off their bits.
  audio->is_plain = file->format->container == SF_FORMAT_WAV;
  file->encoding =
      (DspEncoding){.part = DSP_PART_I32, .is_swapped = audio->is_plain && DSP_HOST_IS_BIG_ENDIAN};
  dsp_audio_plain_part(audio->info.format, &file->encoding.part);
  file->encoding.is_full_scale =
      file->encoding.part != DSP_PART_F32 && file->encoding.part != DSP_PART_F64;
  if (!dsp_file_can_rewind(file))
    return start_piped_wav(file) && open_output(file);
  return (!is_too_long(file, dsp_array_count(&file->layout)) || choose_long_format(file)) &&
         open_output(file);
}

// The samples that a file had before it was started again.
typedef struct {
  int64_t next, end; // offsets in the file
  int64_t piece_size;
  char *piece;
} OldSamples;

// Returns how many bytes it has put in `piece`, or -1.
static int64_t read_back(const DspFile *file, OldSamples *old, char *piece) {
  int64_t size = dsp_least(old->piece_size, old->end - old->next);
  if (pread(file->descriptor, piece, (size_t)size, old->next) != size) {
    DSP_REPORT_ERROR(file->subject, "cannot read back, to pass 4 GiB: %s", strerror(errno));
    return -1;
  }
  old->next += size;
  return size;
}

// The new header is longer than the old, so reading keeps a piece ahead of writing.
static bool write_again(DspFile *file, OldSamples *old) {
  const DspAudio *audio = file->state;
  int64_t size = read_back(file, old, old->piece);
  bool ok = size >= 0 && output_seek(0, SEEK_SET, file) == 0 && open_output(file);
  while (ok && size > 0) {
    char *ahead = old->piece + old->piece_size;
    int64_t ahead_size = read_back(file, old, ahead);
    sf_write_raw(audio->sound, old->piece, size);
    ok = ahead_size >= 0 && check_written(file);
    size = ahead_size;
    memcpy(old->piece, ahead, (size_t)old->piece_size);
  }
  return ok;
}

// Turns a WAV that has outgrown its header into an RF64, in place.
static bool lengthen(DspFile *file) {
  DspAudio *audio = file->state;
  int64_t size = (int64_t)dsp_audio_sample_size(audio->info.format);
  int64_t end = output_tell(file);
  OldSamples old = {.next = end - (file->sample_count * size),
                    .end = end,
                    .piece_size =
                        dsp_block_frames(audio->info.channels) * audio->info.channels * size};
  sf_close(audio->sound);
  audio->sound = NULL;
  old.piece = calloc(2, (size_t)old.piece_size);
  bool ok = old.piece ? choose_long_format(file) && write_again(file, &old)
                      : DSP_NO_MEMORY(file->subject);
  free(old.piece);
  return ok;
}

// libsndfile's encoders take integers of any width in the high bits of an int.
static int64_t encode_integers(const DspFile *file, const char *samples, int64_t count) {
  enum { PIECE = 4096 }; // more than libsndfile allows channels
  const DspAudio *audio = file->state;
  DspConversion widening = {.from = file->encoding,
                            .to = {.part = DSP_PART_I32, .is_full_scale = true},
                            .subject = file->subject};
  int64_t done = 0;
  for (int64_t piece = 0; done < count; done += piece) {
    int integers[PIECE];
    piece = dsp_least(count - done, PIECE - (PIECE % audio->info.channels));
    dsp_conversion_apply(&widening, samples + ((size_t)done * dsp_encoding_size(file->encoding)),
                         integers, (size_t)piece);
    if (sf_write_int(audio->sound, integers, piece) != piece)
      break;
  }
  return done;
}

// Returns how many samples it wrote.
static int64_t encode(const DspFile *file, const void *samples, int64_t count) {
  const DspAudio *audio = file->state;
  int64_t size = (int64_t)dsp_encoding_size(file->encoding);
  if (audio->is_plain)
    return sf_write_raw(audio->sound, samples, count * size) / size;
  switch (file->encoding.part) {
  case DSP_PART_F32: return sf_write_float(audio->sound, samples, count);
  case DSP_PART_F64: return sf_write_double(audio->sound, samples, count);
  default: return encode_integers(file, samples, count);
  }
}

bool dsp_audio_write(DspFile *file, const void *samples, int64_t count) {
  if (is_too_long(file, file->sample_count + count) && !lengthen(file))
    return false;
  int64_t done = encode(file, samples, count);
  return check_written(file) &&
         (done == count || DSP_FAILURE(file->subject, "cannot write all of the samples"));
}
