// The inside of a reader, shared by reader.c and columns.c.
#ifndef DSP_FILES_READER_STATE_H
#define DSP_FILES_READER_STATE_H

#include "lib/files/format.h"
#include "lib/files/reader.h"

struct DspReader {
  DspFile file;
  DspFormat format;
  DspSubject subject;
  const DspArray *type;
  DspSignal *signal;
  DspConversion conversion;
  int64_t file_channels; // 1 unless the file's last axis is taken apart
  int64_t first_channel; // of those that the signal keeps
  int64_t length;        // elements that each channel holds
  int64_t capacity;
  int64_t rows_read;
  bool has_ended;
  _Atomic int64_t *count; // may be NULL
  int64_t block_samples;  // read at a time: whole frames, even where the channels stay interleaved
  char *block;            // samples as the codec gives them
  char *scratch;          // one channel of a block, or the block converted
  char path[];
};

// Fills the signal, which has its shape and its room, with the next rows of a column-major file.
bool dsp_reader_read_columns(DspReader *reader);

#endif
