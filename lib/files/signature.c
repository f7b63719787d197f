// The signatures of formats, and a look into a pipe.
#include "lib/files/signature.h"

#include <fcntl.h>
#include <math.h>
#include <sndfile.h>
#include <string.h>
#include <unistd.h>

enum { SIGNATURE_SIZE = 4, HEADER_SIZE = 4096 };

static const struct {
  const char *start;
  const char *ending;
} signatures[] = {{"RIFF", ".wav"},  {"RIFX", ".wav"}, {"RF64", ".wav"},   {"FORM", ".aiff"},
                  {"fLaC", ".flac"}, {"OggS", ".ogg"}, {"\x93NUM", ".npy"}};

static const DspFormat *format_starting(const void *bytes, ssize_t size) {
  for (size_t i = 0; size >= SIGNATURE_SIZE && i < sizeof signatures / sizeof signatures[0]; i++) {
    if (memcmp(bytes, signatures[i].start, SIGNATURE_SIZE) == 0)
      return dsp_format_of(signatures[i].ending);
  }
  return NULL;
}

// tee() copies from one pipe to another, and leaves the first as it was.
static ssize_t peek_pipe(int descriptor, void *bytes, size_t size) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return -1;
  ssize_t count = tee(descriptor, ends[1], size, 0);
  if (count > 0)
    count = read(ends[0], bytes, size);
  close(ends[0]);
  close(ends[1]);
  return count;
}

const DspFormat *dsp_peek_format(int descriptor) {
  char bytes[SIGNATURE_SIZE];
  off_t position = lseek(descriptor, 0, SEEK_CUR);
  return format_starting(bytes, position < 0 ? peek_pipe(descriptor, bytes, sizeof bytes)
                                             : pread(descriptor, bytes, sizeof bytes, position));
}

bool dsp_path_holds_audio(const char *path) {
  int descriptor = dsp_path_is_device(path) ? -1 : open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return false;
  // The byte order mark of UTF-16 would pass for the start of an MP3 frame.
  char start[2];
  bool may_be = pread(descriptor, start, sizeof start, 0) == sizeof start &&
                memcmp(start, "\xff\xfe", 2) != 0;
  close(descriptor);
  SNDFILE *sound = may_be ? sf_open(path, SFM_READ, &(SF_INFO){0}) : NULL;
  return sound && sf_close(sound) == 0;
}

// Whether the header of a WAV, Wave64 or AIFF file names ADPCM, GSM or MP3.
static bool names_block_codec(const char *header, size_t size) {
  enum { WAV_TAG_OFFSET = 8, WAVE64_TAG_OFFSET = 24 };
  static const char tags[] = {0x02, 0x11, 0x31, 0x38, 0x40, 0x55};
  if (header[0] == 'F')
    return memmem(header, size, "ima4", SIGNATURE_SIZE);
  size_t offset = header[0] == 'r' ? WAVE64_TAG_OFFSET : WAV_TAG_OFFSET;
  const char *chunk = memmem(header, size - offset, "fmt ", SIGNATURE_SIZE);
  bool is_big_endian = header[3] == 'X';
  return chunk && memchr(tags, chunk[offset + is_big_endian], sizeof tags);
}

bool dsp_peek_needs_seeking(int descriptor) {
  char bytes[HEADER_SIZE] = "";
  peek_pipe(descriptor, bytes, sizeof bytes);
  return memcmp(bytes, "fLaC", SIGNATURE_SIZE) == 0 || memcmp(bytes, "RF64", SIGNATURE_SIZE) == 0 ||
         names_block_codec(bytes, sizeof bytes);
}

// Integers read as floats have exponents all over the range, and most of them near its ends.
static bool has_wild_floats(DspPart part, const void *bytes, size_t size) {
  enum { FEWEST = 16, MOST = 1024, WILD_SHARE = 16 };
  const double wild = 1e30;
  size_t count = size / dsp_encoding_size((DspEncoding){.part = part});
  count = count < MOST ? count : MOST;
  size_t wild_count = 0;
  for (size_t i = 0; i < count; i++) {
    double value = part == DSP_PART_F32 ? ((const float *)bytes)[i] : ((const double *)bytes)[i];
    wild_count += isfinite(value) && fabs(value) > wild;
  }
  return count >= FEWEST && wild_count > count / WILD_SHARE;
}

static bool is_table(const char *bytes, size_t size) {
  enum { MOST = 1024 };
  size = size < MOST ? size : MOST;
  for (size_t i = 0; i < size; i++) {
    if ((unsigned char)bytes[i] < ' ' && bytes[i] != '\t' && bytes[i] != '\r' && bytes[i] != '\n')
      return false;
  }
  for (size_t i = 1; i < size; i++) {
    if (bytes[i - 1] >= '0' && bytes[i - 1] <= '9' && (bytes[i] == '\r' || bytes[i] == '\n'))
      return true;
  }
  return false;
}

bool dsp_check_assumed_raw(const DspFile *file, const void *bytes, size_t size) {
  const char *element = dsp_element_info(file->layout.element)->name;
  const char *name = file->subject->parameter;
  const DspFormat *format = format_starting(bytes, (ssize_t)size);
  if (format)
    return DSP_FAILURE(file->subject,
                       "starts as a %s file does, not as raw %s; give --format %s=%s",
                       format->ending, element, name, format->ending + 1);
  DspPart part = file->encoding.part;
  if (is_table(bytes, size))
    DSP_REPORT_WARNING(file->subject,
                       "is read as raw %s, but looks like text; if it is, give --format %s=csv",
                       element, name);
  else if ((part == DSP_PART_F32 || part == DSP_PART_F64) && has_wild_floats(part, bytes, size))
    DSP_REPORT_WARNING(file->subject,
                       "is read as raw %s, but many values exceed 1e30; if it holds integers, "
                       "say which, as in --format %s=%s",
                       element, name, file->encoding.is_complex ? "cu8" : "i16");
  return true;
}
