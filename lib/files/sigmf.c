// Reads SigMF recordings, and datasets that do not conform: those of another name, with headers or
// with trailing bytes.
#include "lib/files/sigmf.h"

#include "lib/files/bytes.h"
#include "lib/files/datatype.h"
#include "lib/files/signal.h"
#include "lib/files/tar.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

bool dsp_sigmf_is(const DspFile *file, const char *ending) {
  return strcmp(file->format->ending, ending) == 0;
}

// The sibling is the first `kept` bytes of the file's path, and then `rest`.
static bool set_sibling(const DspFile *file, size_t kept, const char *rest) {
  DspSigmf *sigmf = file->state;
  free(sigmf->sibling);
  if (asprintf(&sigmf->sibling, "%.*s%s", (int)kept, file->subject->path, rest) >= 0)
    return true;
  sigmf->sibling = NULL;
  return DSP_NO_MEMORY(file->subject);
}

bool dsp_sigmf_name_sibling(const DspFile *file, const char *ending) {
  const char *path = file->subject->path;
  const char *dot = strrchr(basename(path), '.');
  size_t stem = dot ? (size_t)(dot - path) : strlen(path);
  if (dsp_path_is_standard(path))
    return DSP_FAILURE(file->subject, "SigMF is two files, which a pipe cannot carry; "
                                      "use a raw format such as cf32");
  if (!set_sibling(file, stem, ending))
    return false;
  bool is_capitals = dot && strncmp(dot, ".SIGMF", strlen(".SIGMF")) == 0;
  for (char *c = ((DspSigmf *)file->state)->sibling + stem; is_capitals && *c; c++)
    *c = (char)toupper(*c);
  return true;
}

// Returns a descriptor, or -1.
static int open_sibling(const DspFile *file, const char *role) {
  const char *path = ((const DspSigmf *)file->state)->sibling;
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    DSP_REPORT_ERROR(file->subject, "cannot open its %s, %s: %s", role, path, strerror(errno));
  return descriptor;
}

typedef struct {
  int descriptor;
  DspTarMember rest;
  int error; // the number of one in reading, or 0
} Text;

static size_t read_text(void *bytes, size_t size, void *context) {
  Text *text = context;
  ssize_t count = pread(text->descriptor, bytes, (size_t)dsp_least((int64_t)size, text->rest.size),
                        text->rest.offset);
  if (count < 0) {
    text->error = errno;
    return 0;
  }
  text->rest.offset += count;
  text->rest.size -= count;
  return (size_t)count;
}

static bool load_metadata(const DspFile *file, Text text) {
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  char start[sizeof byte_order_mark] = "";
  Text after_mark = text;
  read_text(start, strlen(byte_order_mark), &after_mark);
  if (strcmp(start, byte_order_mark) == 0)
    text = after_mark;
  DspSigmf *sigmf = file->state;
  json_error_t error;
  sigmf->metadata = json_load_callback(read_text, &text, JSON_DECODE_INT_AS_REAL, &error);
  if (text.error)
    return DSP_FAILURE(file->subject, "cannot read the metadata: %s", strerror(text.error));
  return sigmf->metadata ||
         DSP_FAILURE(file->subject, "the metadata is not JSON: line %d, column %d: %s", error.line,
                     error.column, error.text);
}

static const json_t *global(const DspFile *file, const char *key) {
  return json_object_get(json_object_get(((DspSigmf *)file->state)->metadata, "global"), key);
}

// Leaves `count` alone if there is no such key.
static bool read_count(const DspFile *file, const json_t *object, const char *key, int64_t *count) {
  const json_t *value = json_object_get(object, key);
  double number = json_number_value(value);
  if (!value || json_is_null(value))
    return true;
  if (!json_is_number(value) || number < 0 || number > 0x1p53 || number != floor(number))
    return DSP_FAILURE(file->subject, "the metadata's %s is not a count", key);
  *count = (int64_t)number;
  return true;
}

static bool open_archive(DspFile *file) {
  DspTarMember meta;
  DspTarMember data;
  if (!dsp_file_make_seekable(file) || !dsp_tar_find(file, DSP_SIGMF_META, &meta) ||
      !dsp_tar_find(file, DSP_SIGMF_DATA, &data))
    return false;
  ((DspSigmf *)file->state)->extent.size = data.size;
  lseek(file->descriptor, data.offset, SEEK_SET);
  return load_metadata(file, (Text){file->descriptor, .rest = meta});
}

static bool open_from_data(DspFile *file) {
  int meta = dsp_sigmf_name_sibling(file, DSP_SIGMF_META) ? open_sibling(file, "metadata") : -1;
  if (meta < 0)
    return false;
  bool ok = load_metadata(file, (Text){meta, .rest = {.size = INT64_MAX}});
  close(meta);
  return ok;
}

static bool open_from_metadata(DspFile *file) {
  const char *path = file->subject->path;
  if (!dsp_sigmf_name_sibling(file, DSP_SIGMF_DATA) ||
      !load_metadata(file, (Text){file->descriptor, .rest = {.size = INT64_MAX}}))
    return false;
  if (json_is_true(global(file, "core:metadata_only")))
    return DSP_FAILURE(file->subject, "has no samples: it is marked core:metadata_only");
  const char *dataset = json_string_value(global(file, "core:dataset"));
  if (dataset && !set_sibling(file, (size_t)(basename(path) - path), basename(dataset)))
    return false;
  close(file->descriptor);
  file->descriptor = open_sibling(file, "samples");
  return file->descriptor >= 0;
}

static bool read_datatype(DspFile *file) {
  const char *name = json_string_value(global(file, "core:datatype"));
  DspDatatype datatype;
  if (!name)
    return DSP_FAILURE(file->subject, "the metadata has no core:datatype in its 'global' object");
  if (!dsp_datatype_parse(name, &datatype) || !datatype.has_domain)
    return DSP_FAILURE(file->subject, "the core:datatype '%s' is not one of SigMF's, such as %s",
                       name, "cf32_le, ci16_be or ru8");
  file->encoding = datatype.encoding;
  if (!datatype.has_order && dsp_encoding_size((DspEncoding){.part = file->encoding.part}) > 1)
    return DSP_FAILURE(file->subject,
                       "the core:datatype '%s' has no byte order; write %s_le or %s_be", name, name,
                       name);
  return true;
}

static bool read_rate(DspFile *file) {
  const json_t *rate = global(file, "core:sample_rate");
  file->rate = json_number_value(rate);
  return !rate || json_is_null(rate) || file->rate > 0 ||
         DSP_FAILURE(file->subject, "the metadata's core:sample_rate is not a positive number");
}

static const json_t *capture_at(const DspFile *file, size_t index) {
  return json_array_get(json_object_get(((DspSigmf *)file->state)->metadata, "captures"), index);
}

// Bytes that are no samples, and the frame that follows them.
typedef struct {
  int64_t size, frame;
} Header;

static bool read_header(const DspFile *file, size_t capture, Header *header) {
  *header = (Header){0};
  return read_count(file, capture_at(file, capture), "core:header_bytes", &header->size) &&
         read_count(file, capture_at(file, capture), "core:sample_start", &header->frame);
}

static bool read_layout(DspFile *file) {
  DspSigmf *sigmf = file->state;
  const json_t *object = json_object_get(sigmf->metadata, "global");
  int64_t channels = 1;
  int64_t skipped = 0;
  if (!read_count(file, object, "core:num_channels", &channels) ||
      !read_count(file, object, "core:trailing_bytes", &skipped))
    return false;
  if (channels < 1 || channels > DSP_MAX_CHANNELS)
    return DSP_FAILURE(file->subject, "cannot have %jd channels", (intmax_t)channels);
  dsp_file_set_channels(file, channels);

  int64_t size = sigmf->extent.size == DSP_DYNAMIC ? dsp_file_bytes_left(file) : sigmf->extent.size;
  for (size_t i = 0; capture_at(file, i) && (skipped == 0 || skipped <= size); i++) {
    Header header;
    if (!read_header(file, i, &header))
      return false;
    skipped += header.size;
  }
  if (skipped > 0 && skipped > size)
    return DSP_FAILURE(file->subject, "is shorter than its header and trailing bytes");
  if (skipped > 0)
    sigmf->extent.size = size - skipped;
  dsp_extent_measure(&sigmf->extent, file);
  return true;
}

static bool start_reading(DspFile *file) {
  DspSigmf *sigmf = dsp_file_create_state(file, sizeof(DspSigmf));
  if (!sigmf)
    return false;
  sigmf->extent.size = DSP_DYNAMIC;
  bool (*open_files)(DspFile *) = open_archive;
  if (!dsp_sigmf_is(file, DSP_SIGMF_ARCHIVE))
    open_files = dsp_sigmf_is(file, DSP_SIGMF_META) ? open_from_metadata : open_from_data;
  return open_files(file) && read_datatype(file) && read_rate(file) && read_layout(file);
}

// Passes the headers that are due, and returns how many samples precede the next, up to `most`.
static int64_t pass_headers(const DspFile *file, int64_t most) {
  DspSigmf *sigmf = file->state;
  int64_t channels = dsp_row_size(&file->layout);
  int64_t position = sigmf->extent.done / (int64_t)file->stored_size / channels;
  for (Header header; capture_at(file, sigmf->capture); sigmf->capture++) {
    read_header(file, sigmf->capture, &header);
    if (header.size > 0 && header.frame > position)
      return dsp_least(most, dsp_least(most, header.frame - position) * channels);
    lseek(file->descriptor, header.size, SEEK_CUR);
  }
  return most;
}

static int64_t read_samples(DspFile *file, void *samples, int64_t count) {
  DspSigmf *sigmf = file->state;
  int64_t done = 0;
  for (bool goes_on = true; goes_on && done < count;) {
    int64_t wanted = pass_headers(file, count - done);
    int64_t run = dsp_extent_read(&sigmf->extent, file,
                                  (char *)samples + ((size_t)done * file->stored_size), wanted);
    if (run < 0)
      return -1;
    done += run;
    goes_on = run == wanted;
  }
  return done;
}

static bool finish(DspFile *file) {
  DspSigmf *sigmf = file->state;
  if (!sigmf)
    return true;
  bool ok = sigmf->data_start == 0 || dsp_sigmf_end_archive(file);
  json_decref(sigmf->metadata);
  free(sigmf->sibling);
  free(sigmf);
  return ok;
}

const DspCodec dsp_sigmf_codec = {
    .start_reading = start_reading,
    .read = read_samples,
    .accepts = dsp_sigmf_accepts,
    .start_writing = dsp_sigmf_start_writing,
    .write = dsp_file_write_samples,
    .finish = finish,
    .has_channels = true,
    .is_shapeless = true,
    .has_sample_formats = true,
};
