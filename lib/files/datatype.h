// The names of encodings, in SigMF's metadata and on the command line.
#ifndef DSP_FILES_DATATYPE_H
#define DSP_FILES_DATATYPE_H

#include "lib/files/encoding.h"

// Whether a name said that the samples are real or complex, and in which order their bytes are.
typedef struct {
  DspEncoding encoding; // real and little-endian unless the name says otherwise
  bool has_domain;
  bool has_order;
} DspDatatype;

// Reads [r|c]TYPE[_le|_be] in any letter case, where TYPE is one such as i16, u8 or f32, or what
// audio tools call it: s16, pcm16, int16, float. Integers are full-scale.
bool dsp_datatype_parse(const char *name, DspDatatype *datatype);

typedef struct {
  char text[sizeof "cf64_le"];
} DspDatatypeName;

// As SigMF spells it. Only for an encoding that dsp_datatype_parse can give.
DspDatatypeName dsp_datatype_name(DspEncoding encoding);

// The encoding with the given domain. Complex unsigned bytes are a receiver's, and mid-rise.
DspEncoding dsp_encoding_in_domain(DspEncoding encoding, bool is_complex);

#endif
