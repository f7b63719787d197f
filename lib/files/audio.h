// The two halves of the audio codec: audio.c reads, and audio_writing.c writes.
#ifndef DSP_FILES_AUDIO_H
#define DSP_FILES_AUDIO_H

#include "lib/files/format.h"

#include <sndfile.h>

// The state of a file.
typedef struct {
  SNDFILE *sound;
  SF_INFO info;
  int64_t samples_read;
  bool has_failed; // a write has failed, and that has been reported
} DspAudio;

// The width of the integers that a format of libsndfile decodes to, or 0 if it decodes to floats.
int dsp_audio_integer_bits(int format);
// The bytes of a sample; compression only makes them fewer.
size_t dsp_audio_sample_size(int format);

bool dsp_audio_accepts(const DspFormat *format, const DspArray *type, const DspSubject *subject);
bool dsp_audio_start_writing(DspFile *file);
bool dsp_audio_write(DspFile *file, const void *samples, int64_t count);

#endif
