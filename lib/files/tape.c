// A buffer that moves to the end of a nameless file whenever it is full.
#include "lib/files/tape.h"

#include "lib/files/bytes.h"
#include "lib/files/signal.h"
#include "lib/files/staging.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1 << 22 };

static bool store_buffer(DspTape *tape) {
  if (tape->stored == 0)
    tape->descriptor = dsp_scratch_open(tape->subject);
  if (tape->descriptor < 0)
    return false;
  tape->stored = tape->size;
  DspFile file = {.subject = tape->subject, .descriptor = tape->descriptor};
  return dsp_file_write_bytes(&file, tape->latest, BUFFER_BYTES);
}

bool dsp_tape_append(DspTape *tape, const void *bytes, size_t size) {
  if (!tape->latest)
    tape->latest = malloc(BUFFER_BYTES);
  if (!tape->latest)
    return DSP_NO_MEMORY(tape->subject);
  for (size_t done = 0; done < size;) {
    if (tape->size - tape->stored == BUFFER_BYTES && !store_buffer(tape))
      return false;
    int64_t held = tape->size - tape->stored;
    int64_t run = dsp_least((int64_t)(size - done), BUFFER_BYTES - held);
    memcpy(tape->latest + held, (const char *)bytes + done, (size_t)run);
    tape->size += run;
    done += (size_t)run;
  }
  return true;
}

bool dsp_tape_read(const DspTape *tape, int64_t offset, void *bytes, size_t size) {
  int64_t from_disk = offset < tape->stored ? dsp_least((int64_t)size, tape->stored - offset) : 0;
  if (from_disk > 0 && pread(tape->descriptor, bytes, (size_t)from_disk, offset) != from_disk)
    return DSP_FAILURE(tape->subject, "cannot read a temporary file: %s", strerror(errno));
  if ((size_t)from_disk < size)
    memcpy((char *)bytes + from_disk, tape->latest + (offset + from_disk - tape->stored),
           size - (size_t)from_disk);
  return true;
}

void dsp_tape_erase(DspTape *tape) {
  if (tape->stored > 0)
    close(tape->descriptor);
  free(tape->latest);
  *tape = (DspTape){.subject = tape->subject};
}
