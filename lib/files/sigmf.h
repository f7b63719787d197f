// The two halves of the SigMF codec: sigmf.c reads, and sigmf_writing.c writes. A recording is
// samples in NAME.sigmf-data and JSON in NAME.sigmf-meta, or both in the tar archive NAME.sigmf.
#ifndef DSP_FILES_SIGMF_H
#define DSP_FILES_SIGMF_H

#include "lib/files/extent.h"

#include <jansson.h>

#define DSP_SIGMF_META ".sigmf-meta"
#define DSP_SIGMF_DATA ".sigmf-data"
#define DSP_SIGMF_ARCHIVE ".sigmf"

// The state of a file.
typedef struct {
  char *sibling;      // the path of the other file of a pair
  json_t *metadata;   // in reading
  DspExtent extent;   // the same
  size_t capture;     // the next whose header is yet to be passed
  int64_t data_start; // in writing an archive: where the header of the samples lies; else 0
} DspSigmf;

// Whether the file that was named is this one of the three.
bool dsp_sigmf_is(const DspFile *file, const char *ending);

// Sets the sibling to the file's path with another ending.
bool dsp_sigmf_name_sibling(const DspFile *file, const char *ending);

bool dsp_sigmf_accepts(const DspFormat *format, const DspArray *type, const DspSubject *subject);
bool dsp_sigmf_start_writing(DspFile *file);
bool dsp_sigmf_end_archive(DspFile *file);

#endif
