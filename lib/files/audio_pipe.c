// Opens a WAV that comes through a pipe. libsndfile loops for ever if such a pipe ends in a LIST
// chunk, so we read the header, and show it only the chunks that matter.
#include "lib/files/audio.h"
#include "lib/files/bytes.h"
#include "lib/files/signal.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum { RIFF_HEADER_SIZE = 12, NAME_SIZE = 4, CHUNK_HEADER_SIZE = 8 };

// A pipe takes this much without a reader. The zeros after `size` stop a parser that strays.
typedef struct {
  unsigned char bytes[PIPE_BUF];
  size_t size;
} Header;

static bool read_exactly(const DspFile *file, void *bytes, size_t size) {
  int64_t count = dsp_file_read_bytes(file, bytes, size);
  return count >= 0 &&
         ((size_t)count == size ||
          DSP_FAILURE(file->subject, "cannot read as audio: it ends before its samples start"));
}

static bool skip(const DspFile *file, int64_t size) {
  char bytes[PIPE_BUF];
  bool ok = true;
  for (; ok && size > 0; size -= PIPE_BUF)
    ok = read_exactly(file, bytes, (size_t)dsp_least(size, PIPE_BUF));
  return ok;
}

// Not every writer pads an odd size.
static bool read_chunk_header(const DspFile *file, unsigned char *chunk, bool may_be_padded) {
  return read_exactly(file, chunk, 1) &&
         (!may_be_padded || chunk[0] || read_exactly(file, chunk, 1)) &&
         read_exactly(file, chunk + 1, CHUNK_HEADER_SIZE - 1);
}

static bool read_header(const DspFile *file, Header *header) {
  header->size = RIFF_HEADER_SIZE;
  if (!read_exactly(file, header->bytes, RIFF_HEADER_SIZE))
    return false;
  DspField size_field = {NAME_SIZE, 4, .is_big_endian = header->bytes[3] == 'X'};
  for (size_t size = 0;;) {
    unsigned char *chunk = header->bytes + header->size;
    if (!read_chunk_header(file, chunk, size % 2 == 1))
      return false;
    if (memcmp(chunk, "data", NAME_SIZE) == 0)
      return true;
    size = dsp_field_value(chunk, size_field);
    bool is_kept = memcmp(chunk, "fmt ", NAME_SIZE) == 0 && header->size + size < PIPE_BUF / 2;
    if (!(is_kept ? read_exactly(file, chunk + CHUNK_HEADER_SIZE, size)
                  : skip(file, (int64_t)size)))
      return false;
    header->size += is_kept ? CHUNK_HEADER_SIZE + size + (size % 2) : 0;
  }
}

bool dsp_audio_open_piped_wav(const DspFile *file) {
  DspAudio *audio = file->state;
  Header header = {0};
  int ends[2];
  if (!read_header(file, &header))
    return false;
  if (pipe2(ends, O_CLOEXEC) != 0)
    return DSP_FAILURE(file->subject, "cannot read: %s", strerror(errno));
  bool ok = dsp_file_write_bytes(&(DspFile){.subject = file->subject, .descriptor = ends[1]},
                                 header.bytes, sizeof header.bytes);
  close(ends[1]);
  audio->sound = sf_open_fd(ends[0], SFM_READ, &audio->info, SF_TRUE);
  if (audio->sound) // which goes on with the samples
    dup3(file->descriptor, ends[0], O_CLOEXEC);
  return ok;
}
