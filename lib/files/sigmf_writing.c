// Writes SigMF recordings. The metadata holds no length, so it is written first.
#include "lib/files/bytes.h"
#include "lib/files/datatype.h"
#include "lib/files/sigmf.h"
#include "lib/files/signal.h"
#include "lib/files/tar.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { MAX_STEM = 40 }; // it is twice in a member's name

// SigMF has neither bits nor 64-bit integers.
static DspEncoding natural_encoding(DspElement element) {
  DspEncoding encoding = dsp_encoding_of(element);
  if (encoding.part == DSP_PART_BIT)
    encoding.part = DSP_PART_U8;
  if (encoding.part == DSP_PART_I64 || encoding.part == DSP_PART_U64)
    encoding.part = DSP_PART_F64;
  return encoding;
}

bool dsp_sigmf_accepts(const DspFormat *format, const DspArray *type, const DspSubject *subject) {
  if (type->rank > 2)
    return DSP_FAILURE(subject, "SigMF holds [samples, channels], but the result is %s; use .npy",
                       dsp_array_type(type).text);
  if (!format->has_sample_format)
    return true;
  if (format->encoding.part == DSP_PART_I24)
    return DSP_FAILURE(subject, "SigMF has no 24-bit samples; give another --sample-format");
  return dsp_raw_codec.accepts(format, type, subject);
}

// Returns text for the caller to free, or NULL.
static char *spell_metadata(const DspFile *file) {
  json_t *rate = file->rate > 0 && isfinite(file->rate) ? json_real(file->rate) : NULL;
  json_t *metadata =
      json_pack("{s:{s:s, s:o*, s:I, s:s}, s:[{s:i}], s:[]}", "global", "core:datatype",
                dsp_datatype_name(file->encoding).text, "core:sample_rate", rate,
                "core:num_channels", (json_int_t)dsp_row_size(&file->layout), "core:version",
                "1.0.0", "captures", "core:sample_start", 0, "annotations");
  char *text = json_dumps(metadata, JSON_INDENT(2));
  json_decref(metadata);
  return text;
}

static bool write_line(DspFile *file, const char *text) {
  return dsp_file_write_bytes(file, text, strlen(text)) && dsp_file_write_bytes(file, "\n", 1);
}

// Leaves the file with the descriptor of the samples, whichever of the two was named.
static bool start_pair(DspFile *file, const char *metadata) {
  bool names_samples = dsp_sigmf_is(file, DSP_SIGMF_DATA);
  if (!dsp_sigmf_name_sibling(file, names_samples ? DSP_SIGMF_META : DSP_SIGMF_DATA))
    return false;
  DspSubject sibling = {.tool = file->subject->tool, .path = ((DspSigmf *)file->state)->sibling};
  int other = dsp_staged_open(&file->companion, &sibling);
  if (other < 0)
    return false;
  DspFile meta = {.subject = file->subject, .descriptor = names_samples ? other : file->descriptor};
  if (!names_samples)
    file->descriptor = other;
  bool ok = write_line(&meta, metadata);
  return (close(meta.descriptor) == 0 ||
          DSP_FAILURE(file->subject, "cannot write: %s", strerror(errno))) &&
         ok;
}

// A member is STEM/STEM.ENDING.
static bool write_member_header(DspFile *file, const char *ending, int64_t size) {
  const char *stem = basename(file->subject->path);
  const char *dot = strrchr(stem, '.');
  int length = (int)dsp_least(dot && dot > stem ? dot - stem : (int64_t)strlen(stem), MAX_STEM);
  char name[(2 * (size_t)MAX_STEM) + sizeof "/" DSP_SIGMF_META];
  snprintf(name, sizeof name, "%.*s/%.*s%s", length, stem, length, stem, ending);
  return dsp_tar_write_header(file, name, size);
}

static bool start_archive(DspFile *file, const char *metadata) {
  if (!dsp_file_can_rewind(file))
    return DSP_FAILURE(file->subject, "SigMF cannot be written to a pipe; use a raw format");
  int64_t size = (int64_t)strlen(metadata) + 1;
  if (!write_member_header(file, DSP_SIGMF_META, size) || !write_line(file, metadata) ||
      !dsp_tar_end_member(file, size, false))
    return false;
  ((DspSigmf *)file->state)->data_start = lseek(file->descriptor, 0, SEEK_CUR);
  return write_member_header(file, DSP_SIGMF_DATA, 0);
}

bool dsp_sigmf_end_archive(DspFile *file) {
  int64_t size = file->sample_count * (int64_t)dsp_encoding_size(file->encoding);
  if (!dsp_tar_end_member(file, size, true))
    return false;
  lseek(file->descriptor, ((DspSigmf *)file->state)->data_start, SEEK_SET);
  bool ok = write_member_header(file, DSP_SIGMF_DATA, size);
  lseek(file->descriptor, 0, SEEK_END);
  return ok;
}

bool dsp_sigmf_start_writing(DspFile *file) {
  int64_t channels = dsp_row_size(&file->layout);
  if (channels < 1 || channels > DSP_MAX_CHANNELS)
    return DSP_FAILURE(file->subject, "SigMF cannot hold %jd channels; use .npy",
                       (intmax_t)channels);
  file->encoding = file->format->has_sample_format ? file->format->encoding
                                                   : natural_encoding(file->layout.element);
  if (!dsp_file_create_state(file, sizeof(DspSigmf)))
    return false;
  char *metadata = spell_metadata(file);
  if (!metadata)
    return DSP_NO_MEMORY(file->subject);
  bool ok = (dsp_sigmf_is(file, DSP_SIGMF_ARCHIVE) ? start_archive : start_pair)(file, metadata);
  free(metadata);
  return ok;
}
