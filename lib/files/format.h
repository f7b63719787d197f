// File formats. A codec only moves samples, a block at a time and in the file's own encoding;
// conversion, channels and memory are left to reader.c and writer.c. A new format is a codec and a
// row in the table of format.c.
#ifndef DSP_FILES_FORMAT_H
#define DSP_FILES_FORMAT_H

#include "lib/files/encoding.h"
#include "lib/files/options.h"
#include "lib/files/staging.h"
#include "lib/runtime/program.h"

// As in WAV; an empty file could declare any number at no cost.
enum { DSP_MAX_CHANNELS = 65535 };

typedef struct DspFormat DspFormat;

// A file that is being read or written.
typedef struct {
  const DspFormat *format;
  const DspSubject *subject;
  int descriptor;
  const DspArray *type;    // in reading, the parameter's
  const char *selector;    // while reading starts, what follows the file's name, or NULL
  int32_t channel_count;   // in writing, how many runs of the program share the last axis
  double rate_uncertainty; // as a fraction, where the rate comes from rounded times
  // The element is the program's. The first length may be DSP_DYNAMIC.
  DspArray layout;
  DspEncoding encoding;    // of the samples that the codec gives or takes
  double rate;             // in Hz; 0 if unknown
  bool is_column_major;    // only if the file is known to hold all that `layout` declares
  int64_t sample_count;    // in reading, what a regular file declares; in writing, those so far
  size_t stored_size;      // in reading, the most bytes that a sample takes in the file
  bool is_abandoned;       // it is a pipe whose reader has gone; what is written is dropped
  bool takes_iq;           // in reading, two real channels may be given as one complex one
  DspStagedFile companion; // in writing, a second file that is committed along with this one
  void *state;             // the codec's own
} DspFile;

// Every function reports its own failure.
typedef struct {
  // Sets the shape, the encoding, the rate, the count and the size of the samples.
  bool (*start_reading)(DspFile *file);
  // Returns how many samples it read, which is less than `count` only at the end, or -1.
  int64_t (*read)(DspFile *file, void *samples, int64_t count);
  // Waits until some samples can be read, and returns how many, or -1. Needed only if their bytes
  // do not tell.
  int64_t (*await)(DspFile *file);
  // Makes this sample the next to be read. Needed only for column-major files.
  bool (*seek)(DspFile *file, int64_t sample);
  // Whether a result of this type can be written. Its lengths may be DSP_DYNAMIC.
  bool (*accepts)(const DspFormat *format, const DspArray *type, const DspSubject *subject);
  // Takes the layout and the rate, and sets the encoding.
  bool (*start_writing)(DspFile *file);
  bool (*write)(DspFile *file, const void *samples, int64_t count);
  // Follows either start, even one that failed. May be NULL.
  bool (*finish)(DspFile *file);
  bool is_audio;     // needs a rate, and integer results are amplitudes
  bool has_channels; // moves whole frames, and has an axis of channels even when there is only one
  bool is_shapeless; // records no shape for one channel, so it takes the parameter's
  bool has_sample_formats; // can store a result in several encodings
  bool takes_selector;     // picks the column itself
} DspCodec;

struct DspFormat {
  const char *ending;
  const DspCodec *codec;
  DspEncoding encoding;          // of a raw format, or one that has been asked for
  bool has_sample_format;        // --sample-format has set the encoding
  bool is_assumed;               // nothing says that the file is raw
  int container;                 // of an audio format: libsndfile's major format
  int64_t most_bytes;            // of an audio format: what its header can count; 0 for no limit
  char delimiter;                // of a text format, in writing
  const char *terminal;          // of a picture format: gnuplot's name for it
  const DspFileOptions *options; // the job's; text and pictures need them
};

// Gives a file a zeroed state, and returns it; NULL after a failure.
void *dsp_file_create_state(DspFile *file, size_t size);

// Makes the layout [DSP_DYNAMIC, channels], or [DSP_DYNAMIC] for one.
void dsp_file_set_channels(DspFile *file, int64_t channels);

extern const DspCodec dsp_audio_codec;
extern const DspCodec dsp_npy_codec;
extern const DspCodec dsp_picture_codec;
extern const DspCodec dsp_raw_codec;
extern const DspCodec dsp_sigmf_codec;
extern const DspCodec dsp_text_codec;

// The format that a path's ending names, in any letter case, or NULL.
const DspFormat *dsp_format_of(const char *path);

// The format that --format names: an ending, with its dot or without, or a datatype of raw samples.
bool dsp_format_named(const char *name, DspFormat *format);

// Elements as they lie in memory, for what has no ending: a device, or "-".
DspFormat dsp_bare_format(DspElement element);

// Whether the path stands for standard input or output: "-", alone or with a known ending.
bool dsp_path_is_standard(const char *path);

// All known endings, separated by spaces, for messages.
typedef struct {
  char text[512];
} DspEndings;

DspEndings dsp_format_endings(void);

#endif
