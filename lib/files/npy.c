// NumPy's .npy files: a magic string, a version, the length of a header, the header, which is a
// Python dictionary, and the elements. Reads versions 1 to 3 and writes version 1.
#include "lib/files/bytes.h"
#include "lib/files/format.h"
#include "lib/files/signal.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char magic[] = "\x93NUMPY";

enum {
  MAGIC_SIZE = sizeof magic - 1,
  VERSION_1_PREFIX = MAGIC_SIZE + 4, // two bytes of version and two of length
  HEADER_ALIGNMENT = 64,
  MAX_DIGITS = 19,    // of a length
  MAX_HEADER = 10000, // numpy's own limit; only record types come near it
};

typedef struct {
  int64_t position;  // of the next sample to be read
  bool lacks_length; // the header must be written when the length is known
  FILE *spool;       // holds the samples until then, if the file cannot rewind
} Npy;

typedef struct {
  char kind;
  DspPart part;
} NumpyType;

// A type's size follows from its part. Nothing checks a bool's byte, so it is read as a u8.
static const NumpyType types[] = {
    {'i', DSP_PART_I8},  {'i', DSP_PART_I16}, {'i', DSP_PART_I32},      {'i', DSP_PART_I64},
    {'u', DSP_PART_U8},  {'u', DSP_PART_U16}, {'u', DSP_PART_U32},      {'u', DSP_PART_U64},
    {'f', DSP_PART_F32}, {'f', DSP_PART_F64}, {'f', DSP_PART_EXTENDED}, {'f', DSP_PART_HALF},
    {'c', DSP_PART_F32}, {'c', DSP_PART_F64}, {'c', DSP_PART_EXTENDED}, {'b', DSP_PART_U8},
};

static bool fail_truncated(const DspFile *file) {
  return DSP_FAILURE(file->subject, "the .npy file is truncated");
}

static bool fail_malformed(const DspFile *file, const char *key) {
  return DSP_FAILURE(file->subject, "the .npy header has no valid '%s'", key);
}

static bool read_exactly(const DspFile *file, void *bytes, size_t size) {
  int64_t count = dsp_file_read_bytes(file, bytes, size);
  return count >= 0 && ((size_t)count == size || fail_truncated(file));
}

static bool read_header(const DspFile *file, char header[MAX_HEADER + 1]) {
  unsigned char start[MAGIC_SIZE + 2];
  if (!read_exactly(file, start, sizeof start))
    return false;
  if (memcmp(start, magic, MAGIC_SIZE) != 0)
    return DSP_FAILURE(file->subject, "is not a .npy file");
  int version = start[MAGIC_SIZE];
  if (version < 1 || version > 3)
    return DSP_FAILURE(file->subject, "version %d of .npy is not supported", version);

  unsigned char digits[4] = {0};
  if (!read_exactly(file, digits, version == 1 ? 2 : 4))
    return false;
  size_t length = 0;
  for (size_t i = sizeof digits; i-- > 0;)
    length = (length << 8) | digits[i];
  if (length > MAX_HEADER)
    return DSP_FAILURE(file->subject, "the .npy header is too long (%zu bytes)", length);
  header[length] = '\0';
  return read_exactly(file, header, length);
}

static const char *skip_spaces(const char *text) {
  return text + strspn(text, " \t\n");
}

// The text after "'key':", or an empty string.
static const char *find_value(const char *header, const char *key) {
  const char *found = strstr(header, key);
  const char *colon = found ? strchr(found, ':') : NULL;
  return colon ? skip_spaces(colon + 1) : "";
}

static bool is_quote(char c) {
  return c == '\'' || c == '"';
}

// Such as '<f4': a byte order, a kind and a size.
static bool parse_type(DspFile *file, const char *text) {
  if (text[0] == '[')
    return DSP_FAILURE(file->subject, "holds records, not plain numbers");
  if (!is_quote(text[0]) || !text[1] || !text[2])
    return fail_malformed(file, "descr");
  const char *name = text + 1;
  const char *kind = strchr("<>|=", name[0]) ? name + 1 : name;
  char *end = NULL;
  size_t size = strtoul(kind + 1, &end, 10);
  for (size_t i = 0; i < sizeof types / sizeof types[0]; i++) {
    file->encoding = (DspEncoding){.part = types[i].part,
                                   .is_complex = types[i].kind == 'c',
                                   .is_swapped = name[0] == (DSP_HOST_IS_BIG_ENDIAN ? '<' : '>')};
    if (types[i].kind == *kind && dsp_encoding_size(file->encoding) == size && is_quote(*end))
      return true;
  }
  return DSP_FAILURE(file->subject, "holds the type '%.*s', not plain numbers",
                     (int)strcspn(name, "'\""), name);
}

// Such as (), (3,) or (3, 2). Python 2 wrote an L after each length.
static bool parse_shape(DspFile *file, const char *text) {
  DspArray *layout = &file->layout;
  if (*text != '(')
    return fail_malformed(file, "shape");
  for (text = skip_spaces(text + 1); isdigit((unsigned char)*text);) {
    if (layout->rank == DSP_MAX_RANK)
      return DSP_FAILURE(file->subject, "has more than %d dimensions", DSP_MAX_RANK);
    char *end = NULL;
    errno = 0;
    layout->shape[layout->rank++] = strtoll(text, &end, 10);
    if (errno != 0)
      return fail_malformed(file, "shape");
    text = end + strspn(end, "L, ");
  }
  return *text == ')' || fail_malformed(file, "shape");
}

static bool parse_order(DspFile *file, const char *text) {
  bool is_fortran = strncmp(text, "True", strlen("True")) == 0;
  file->is_column_major = is_fortran && file->layout.rank > 1;
  return is_fortran || strncmp(text, "False", strlen("False")) == 0 ||
         fail_malformed(file, "fortran_order");
}

static bool check_size(DspFile *file) {
  // Lengths of 0 are left out, so that no product of some of the lengths overflows later.
  int64_t size = (int64_t)dsp_encoding_size(file->encoding);
  int64_t bound = size;
  for (int32_t axis = 0; axis < file->layout.rank; axis++) {
    int64_t length = file->layout.shape[axis];
    if (length > 0 && __builtin_mul_overflow(bound, length, &bound))
      return fail_malformed(file, "shape");
  }
  if (file->is_column_major && !dsp_file_make_seekable(file))
    return false;
  int64_t available = dsp_file_bytes_left(file);
  return available == DSP_DYNAMIC || dsp_array_count(&file->layout) * size <= available ||
         fail_truncated(file);
}

static bool start_reading(DspFile *file) {
  char header[MAX_HEADER + 1];
  if (!read_header(file, header) || !parse_type(file, find_value(header, "descr")) ||
      !parse_shape(file, find_value(header, "shape")) ||
      !parse_order(file, find_value(header, "fortran_order")) || !check_size(file))
    return false;
  file->sample_count = dsp_array_count(&file->layout);
  file->stored_size = dsp_encoding_size(file->encoding);
  return dsp_file_create_state(file, sizeof(Npy));
}

static int64_t read_samples(DspFile *file, void *samples, int64_t count) {
  Npy *npy = file->state;
  count = dsp_least(count, file->sample_count - npy->position);
  npy->position += count;
  return read_exactly(file, samples, (size_t)count * file->stored_size) ? count : -1;
}

static bool seek(DspFile *file, int64_t sample) {
  Npy *npy = file->state;
  int64_t distance = (sample - npy->position) * (int64_t)file->stored_size;
  npy->position = sample;
  return lseek(file->descriptor, distance, SEEK_CUR) >= 0 ||
         DSP_FAILURE(file->subject, "cannot read: %s", strerror(errno));
}

static bool accepts(const DspFormat *format, const DspArray *type, const DspSubject *subject) {
  (void)format;
  (void)type;
  (void)subject;
  return true;
}

static char kind_of(DspElement element) {
  const DspElementInfo *info = dsp_element_info(element);
  switch (info->category) {
  case DSP_LOGICAL: return 'b';
  case DSP_INTEGER: return info->is_signed ? 'i' : 'u';
  case DSP_REAL: return 'f';
  default: return 'c';
  }
}

// Its size does not depend on the first length.
static bool write_header(DspFile *file) {
  const DspArray *layout = &file->layout;
  char header[MAX_HEADER];
  char *text = header + VERSION_1_PREFIX;
  char *end = text + sprintf(text, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
                             DSP_HOST_IS_BIG_ENDIAN ? '>' : '<', kind_of(layout->element),
                             dsp_element_size(layout->element));
  for (int32_t axis = 0; axis < layout->rank; axis++)
    end += sprintf(end, "%" PRId64 ",", layout->shape[axis]);
  end = stpcpy(end, ")}");
  int spare = MAX_DIGITS - snprintf(NULL, 0, "%" PRId64, layout->rank ? layout->shape[0] : 0);
  while (spare-- > 0 || (end + 1 - header) % HEADER_ALIGNMENT != 0)
    *end++ = ' ';
  *end++ = '\n';

  size_t length = (size_t)(end - text);
  const unsigned char version_and_length[] = {1, 0, length & 0xff, length >> 8};
  memcpy(header, magic, MAGIC_SIZE);
  memcpy(header + MAGIC_SIZE, version_and_length, sizeof version_and_length);
  return dsp_file_write_bytes(file, header, VERSION_1_PREFIX + length);
}

static bool fail_spool(const DspFile *file) {
  return DSP_FAILURE(file->subject, "cannot hold the samples in a temporary file: %s",
                     strerror(errno));
}

static bool start_writing(DspFile *file) {
  file->encoding = dsp_encoding_of(file->layout.element);
  Npy *npy = dsp_file_create_state(file, sizeof(Npy));
  if (!npy)
    return false;
  bool lacks_length = file->layout.rank > 0 && file->layout.shape[0] == DSP_DYNAMIC;
  if (lacks_length && !dsp_file_can_rewind(file)) {
    npy->spool = tmpfile();
    npy->lacks_length = npy->spool || fail_spool(file);
    return npy->spool;
  }
  npy->lacks_length = lacks_length;
  return write_header(file);
}

static bool write_samples(DspFile *file, const void *samples, int64_t count) {
  const Npy *npy = file->state;
  if (!npy->spool)
    return dsp_file_write_samples(file, samples, count);
  return fwrite(samples, dsp_encoding_size(file->encoding), (size_t)count, npy->spool) ==
             (size_t)count ||
         fail_spool(file);
}

static bool empty_spool(DspFile *file, FILE *spool) {
  bool ok = fseek(spool, 0, SEEK_SET) == 0 || fail_spool(file);
  while (ok && !feof(spool)) {
    char bytes[BUFSIZ];
    size_t size = fread(bytes, 1, sizeof bytes, spool);
    ok = ferror(spool) ? fail_spool(file) : dsp_file_write_bytes(file, bytes, size);
  }
  return ok;
}

static bool complete_header(DspFile *file, FILE *spool) {
  int64_t row = dsp_row_size(&file->layout);
  file->layout.shape[0] = row > 0 ? file->sample_count / row : 0;
  if (spool)
    return write_header(file) && empty_spool(file, spool);
  lseek(file->descriptor, 0, SEEK_SET);
  bool ok = write_header(file);
  lseek(file->descriptor, 0, SEEK_END);
  return ok;
}

static bool finish(DspFile *file) {
  Npy *npy = file->state;
  bool ok = !npy || !npy->lacks_length || complete_header(file, npy->spool);
  if (npy && npy->spool)
    fclose(npy->spool);
  free(npy);
  return ok;
}

const DspCodec dsp_npy_codec = {
    .start_reading = start_reading,
    .read = read_samples,
    .seek = seek,
    .accepts = accepts,
    .start_writing = start_writing,
    .write = write_samples,
    .finish = finish,
};
