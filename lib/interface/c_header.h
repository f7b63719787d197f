// What the headers of functions and of streams have in common.
#ifndef DSP_INTERFACE_C_HEADER_H
#define DSP_INTERFACE_C_HEADER_H

#include "lib/interface/c_interface.h"

typedef struct {
  FILE *out;
  Arena arena;
  const CInterface *interface;
  const char *name;
  const char *macro; // the name in capitals
} Header;

// `memory` names what two calls must not share.
Header begin_header(FILE *out, const char *name, const CInterface *interface, const char *memory);
void end_header(Header *header, const DspCheck *checks, int check_count);

const char *parameter_name(Header *header, const Port *port);
// `list`, followed by a declaration of three pieces.
const char *append_argument(Header *header, const char *list, const char *type, const char *name,
                            const char *suffix);
// `format` with the C type of one component in place of its %s.
const char *with_c_type(Header *header, const char *format, DspElement element);
// Writes nothing if the value is DYNAMIC. The suffix may be empty.
void write_macro(Header *header, const char *name, const char *suffix, int64_t value);

#endif
