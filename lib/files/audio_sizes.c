// What an audio file's header declares. libsndfile silently trims that to what the file holds, and
// takes a placeholder for a real size, so we look at the chunks that it has found.
#include "lib/files/audio.h"
#include "lib/files/bytes.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

enum { NAME_SIZE = 4, CHUNK_HEADER_SIZE = 8 };

uint64_t dsp_field_value(const unsigned char *bytes, DspField field) {
  uint64_t value = 0;
  for (size_t i = 0; i < field.size; i++)
    value = (value << 8) | bytes[field.offset + (field.is_big_endian ? i : field.size - 1 - i)];
  return value;
}

static SF_CHUNK_ITERATOR *find_chunk(const DspAudio *audio, const char *name) {
  SF_CHUNK_INFO wanted = {.id_size = NAME_SIZE};
  memcpy(wanted.id, name, NAME_SIZE);
  return sf_get_chunk_iterator(audio->sound, &wanted);
}

static int64_t chunk_size(const DspAudio *audio, const char *name) {
  SF_CHUNK_ITERATOR *found = find_chunk(audio, name);
  SF_CHUNK_INFO chunk = {0};
  return found && sf_get_chunk_size(found, &chunk) == SF_ERR_NO_ERROR ? chunk.datalen : DSP_DYNAMIC;
}

// A field near the start of a chunk, or DSP_DYNAMIC. A pipe cannot go back for it.
static int64_t chunk_field(const DspAudio *audio, const char *name, DspField field) {
  unsigned char bytes[16] = {0};
  SF_CHUNK_INFO chunk = {.data = bytes, .datalen = sizeof bytes};
  SF_CHUNK_ITERATOR *found = audio->info.seekable ? find_chunk(audio, name) : NULL;
  if (!found || sf_get_chunk_data(found, &chunk) != SF_ERR_NO_ERROR)
    return DSP_DYNAMIC;
  uint64_t value = dsp_field_value(bytes, field);
  return value > INT64_MAX ? DSP_DYNAMIC : (int64_t)value;
}

static bool is_rifx(const DspAudio *audio) {
  return (audio->info.format & SF_FORMAT_ENDMASK) == SF_ENDIAN_BIG;
}

// Whether the file ends after so many bytes of samples, or goes on with a chunk or a tag.
static bool ends_cleanly(const DspFile *file, int64_t size) {
  int64_t rest = dsp_file_bytes_left(file) - size;
  if (rest <= CHUNK_HEADER_SIZE)
    return rest >= 0 && (size > 0 || rest == 0);
  unsigned char next[CHUNK_HEADER_SIZE + 1] = {0};
  if (pread(file->descriptor, next, sizeof next, lseek(file->descriptor, 0, SEEK_CUR) + size) < 0)
    return false;
  // Not every writer pads an odd size.
  const unsigned char *header = next + (size % 2 == 1 && !isalpha(next[0]));
  bool is_chunk =
      dsp_field_value(header, (DspField){NAME_SIZE, 4, is_rifx(file->state)}) < (uint64_t)rest;
  for (int i = 0; i < NAME_SIZE; i++)
    is_chunk = is_chunk && isprint(header[i]);
  return is_chunk || memcmp(header, "ID3", 3) == 0 || memcmp(header, "TAG", 3) == 0;
}

// Whoever writes a WAV to a pipe cannot know its length, and declares about 2 or 4 GiB, or 0.
static bool is_placeholder(int64_t size) {
  const int64_t margin = 1 << 16;
  return size == 0 || (size > margin && (size + margin) % (INT64_C(1) << 31) <= 2 * margin);
}

// The bytes of the samples, or DSP_DYNAMIC if they go on to the end.
static int64_t wav_data_size(const DspFile *file) {
  const DspAudio *audio = file->state;
  int64_t size = (audio->info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_RF64
                     ? chunk_field(audio, "ds64", (DspField){.offset = 8, .size = 8})
                     : chunk_size(audio, "data");
  if (size == DSP_DYNAMIC || ends_cleanly(file, size))
    return size;
  if (is_placeholder(size))
    return DSP_DYNAMIC;
  int64_t rest = dsp_file_bytes_left(file) - size;
  if (rest > CHUNK_HEADER_SIZE)
    DSP_REPORT_WARNING(file->subject,
                       "has %jd more bytes after the samples that its header declares, "
                       "which are left out",
                       (intmax_t)rest);
  return size;
}

// Where the header gives each sample more bytes than its bits need, nothing says which hold it.
static bool check_frame_size(const DspFile *file) {
  const DspAudio *audio = file->state;
  int64_t channels = audio->info.channels;
  int64_t frame = chunk_field(audio, "fmt ", (DspField){12, 2, is_rifx(audio)});
  int64_t bits = chunk_field(audio, "fmt ", (DspField){14, 2, is_rifx(audio)});
  if (frame % channels != 0 ||
      frame / channels <= (int64_t)dsp_audio_sample_size(audio->info.format))
    return true;
  return DSP_FAILURE(file->subject,
                     "its header puts samples of %jd bits in %jd bytes each, and does not say "
                     "where; record it as 32-bit or packed PCM",
                     (intmax_t)bits, (intmax_t)(frame / channels));
}

static int64_t declared_frames(const DspFile *file) {
  const DspAudio *audio = file->state;
  const SF_INFO *info = &audio->info;
  int subtype = info->format & SF_FORMAT_SUBMASK;
  if (dsp_audio_is_wav(info->format) && (subtype == SF_FORMAT_ULAW || subtype == SF_FORMAT_ALAW))
    return audio->extent.size / info->channels;
  if (dsp_audio_is_wav(info->format))
    return audio->extent.size == DSP_DYNAMIC
               ? 0
               : chunk_field(audio, "fact", (DspField){0, 4, is_rifx(audio)});
  if (!info->seekable)
    return 0;
  if ((info->format & SF_FORMAT_TYPEMASK) == SF_FORMAT_AIFF)
    return chunk_field(audio, "COMM", (DspField){2, 4, .is_big_endian = true});
  return info->frames == SF_COUNT_MAX ? 0 : info->frames;
}

bool dsp_audio_find_size(const DspFile *file) {
  DspAudio *audio = file->state;
  // libsndfile would read past the start of the samples, and could not go back.
  if ((audio->info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_RF64 && !audio->info.seekable)
    return DSP_FAILURE(file->subject, "RF64 can be read only from a regular file");
  if (dsp_audio_has_blocks(audio->info.format) && dsp_file_bytes_left(file) == DSP_DYNAMIC)
    return DSP_FAILURE(file->subject, "this ADPCM or GSM can be read only from a regular file");
  if (dsp_audio_is_wav(audio->info.format))
    audio->extent.size = wav_data_size(file);
  if (audio->is_plain)
    return check_frame_size(file);
  if (audio->extent.size == DSP_DYNAMIC && audio->info.frames == 0 && dsp_file_bytes_left(file) > 0)
    return DSP_FAILURE(file->subject, "was never closed: its header declares no samples, and "
                                      "compressed ones cannot be read without their size");
  audio->declared_frames = declared_frames(file);
  return true;
}

// An Ogg page is a header, a table of the sizes of its segments, and those.
enum { PAGE_FLAGS = 5, PAGE_SEGMENTS = 26, PAGE_HEADER_SIZE = 27, LARGEST_PAGE = 65307 };

static bool is_whole_last_page(const unsigned char *page, ssize_t available) {
  enum { ENDS_STREAM = 4 };
  if (memcmp(page, "OggS", NAME_SIZE) != 0 || !(page[PAGE_FLAGS] & ENDS_STREAM))
    return false;
  ssize_t size = PAGE_HEADER_SIZE + page[PAGE_SEGMENTS];
  for (int i = 0; size <= available && i < page[PAGE_SEGMENTS]; i++)
    size += page[PAGE_HEADER_SIZE + i];
  return size <= available;
}

bool dsp_audio_lacks_last_page(const DspFile *file) {
  const DspAudio *audio = file->state;
  if ((audio->info.format & SF_FORMAT_TYPEMASK) != SF_FORMAT_OGG || !audio->info.seekable)
    return false;
  unsigned char tail[LARGEST_PAGE];
  int64_t end = lseek(file->descriptor, 0, SEEK_CUR) + dsp_file_bytes_left(file);
  ssize_t size =
      pread(file->descriptor, tail, sizeof tail, end > LARGEST_PAGE ? end - LARGEST_PAGE : 0);
  for (ssize_t start = size - PAGE_HEADER_SIZE; start >= 0; start--) {
    if (is_whole_last_page(tail + start, size - start))
      return false;
  }
  return true;
}
