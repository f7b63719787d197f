// The parts of the audio codec: audio.c reads, audio_pipe.c opens a pipe, audio_sizes.c finds out
// how much there should be, audio_writing.c writes, and audio_types.c knows libsndfile's codes.
#ifndef DSP_FILES_AUDIO_H
#define DSP_FILES_AUDIO_H

#include "lib/files/extent.h"

#include <sndfile.h>

// The state of a file.
typedef struct {
  SNDFILE *sound;
  SF_INFO info;
  bool is_plain;           // a WAV of PCM or floats, whose samples need no decoder
  DspExtent extent;        // of a plain file
  int64_t frames_read;     // of any other
  int64_t declared_frames; // the same; 0 if unknown
  bool has_failed;         // a write has failed, and that has been reported
} DspAudio;

// The width of the integers that a format of libsndfile decodes to, or 0 if it decodes to floats.
int dsp_audio_integer_bits(int format);
// The bytes of a sample; compression only makes them fewer.
size_t dsp_audio_sample_size(int format);

// Whether the format is WAV in any of its forms.
bool dsp_audio_is_wav(int format);
// Whether it is ADPCM or GSM. Their decoders miss the end of a pipe, and go on making up samples.
bool dsp_audio_has_blocks(int format);

// The part that a format stores as it is, and the reverse: false and 0 if there is none.
bool dsp_audio_plain_part(int format, DspPart *part);
int dsp_audio_subtype(DspPart part);

// An unsigned number among a file's bytes.
typedef struct {
  size_t offset, size;
  bool is_big_endian;
} DspField;

uint64_t dsp_field_value(const unsigned char *bytes, DspField field);

// Sets the sound, which stays NULL if libsndfile rejects it. Returns false after any other failure.
bool dsp_audio_open_piped_wav(const DspFile *file);

// Sets the extent or the declared frames of a file that libsndfile has just opened.
bool dsp_audio_find_size(const DspFile *file);
// Whether an Ogg file lacks the page that ends its stream.
bool dsp_audio_lacks_last_page(const DspFile *file);

bool dsp_audio_accepts(const DspFormat *format, const DspArray *type, const DspSubject *subject);
bool dsp_audio_start_writing(DspFile *file);
bool dsp_audio_write(DspFile *file, const void *samples, int64_t count);

#endif
