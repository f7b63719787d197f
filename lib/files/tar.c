// An archive is blocks of 512 bytes: for each member a header and its content, and then two of
// zeros.
#include "lib/files/tar.h"

#include "lib/files/bytes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tar.h>
#include <unistd.h>

enum { BLOCK = 512, BINARY_SIZE_FLAG = 0x80 };

// Numbers are octal text.
typedef struct {
  char name[100], mode[8], owner[8], group[8], size[12], time[12], checksum[8];
  char type;
  char link[100], magic[TMAGLEN], version[TVERSLEN], rest[247];
} Header;

_Static_assert(sizeof(Header) == BLOCK, "a header is one block");

static int64_t padding(int64_t size) {
  return (BLOCK - (size % BLOCK)) % BLOCK;
}

// Sizes from 8 GiB do not fit in octal, and are big-endian bytes after a flag.
static int64_t size_of(const Header *header) {
  char text[sizeof header->size + 1] = "";
  memcpy(text, header->size, sizeof header->size);
  if ((unsigned char)text[0] != BINARY_SIZE_FLAG)
    return strtoll(text, NULL, 8);
  int64_t size = 0;
  for (size_t i = sizeof header->size - sizeof size + 1; i < sizeof header->size; i++)
    size = (size << 8) | (unsigned char)text[i];
  return size;
}

static void set_size(Header *header, int64_t size) {
  if (snprintf(header->size, sizeof header->size, "%011jo", (uintmax_t)size) <
      (int)sizeof header->size)
    return;
  for (size_t i = sizeof header->size; i-- > 0; size >>= 8)
    header->size[i] = (char)(i == 0 ? BINARY_SIZE_FLAG : size & 0xff);
}

static bool is_file_ending_in(const Header *header, const char *ending) {
  char name[sizeof header->name + 1] = "";
  memcpy(name, header->name, sizeof header->name);
  const char *dot = strrchr(name, '.');
  bool is_resource_fork = strncmp(basename(name), "._", 2) == 0; // macOS adds one to each file
  return (header->type == REGTYPE || header->type == AREGTYPE) && !is_resource_fork && dot &&
         strcasecmp(dot, ending) == 0;
}

bool dsp_tar_find(const DspFile *file, const char *ending, DspTarMember *member) {
  int count = 0;
  Header header;
  for (int64_t offset = 0;
       pread(file->descriptor, &header, BLOCK, offset) == BLOCK && header.name[0];) {
    int64_t size = size_of(&header);
    if (memcmp(header.magic, TMAGIC, strlen(TMAGIC)) != 0 || size < 0)
      return DSP_FAILURE(file->subject, "is not a plain tar archive; unpack it with 'tar xf'");
    offset += BLOCK;
    if (is_file_ending_in(&header, ending)) {
      *member = (DspTarMember){offset, size};
      count++;
    }
    offset += size + padding(size);
  }
  return count == 1 ||
         DSP_FAILURE(file->subject,
                     "the archive has %d %s files, not one; unpack it with 'tar xf', and name one",
                     count, ending);
}

bool dsp_tar_write_header(DspFile *file, const char *name, int64_t size) {
  // The time is 0, so that equal results give equal files.
  Header header = {.mode = "0000644",
                   .owner = "0000000",
                   .group = "0000000",
                   .time = "00000000000",
                   .type = REGTYPE,
                   .magic = TMAGIC};
  memcpy(header.version, TVERSION, TVERSLEN);
  snprintf(header.name, sizeof header.name, "%s", name);
  set_size(&header, size);
  memset(header.checksum, ' ', sizeof header.checksum);
  unsigned sum = 0;
  for (size_t i = 0; i < BLOCK; i++)
    sum += ((const unsigned char *)&header)[i];
  snprintf(header.checksum, sizeof header.checksum, "%06o", sum);
  return dsp_file_write_bytes(file, &header, BLOCK);
}

bool dsp_tar_end_member(DspFile *file, int64_t size, bool is_last) {
  static const char zeros[3 * BLOCK];
  return dsp_file_write_bytes(file, zeros, (size_t)padding(size) + (is_last ? 2 * BLOCK : 0));
}
