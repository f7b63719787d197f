// What the compiler and the static analyser are told about functions.
#ifndef DSP_SUPPORT_ANNOTATIONS_H
#define DSP_SUPPORT_ANNOTATIONS_H

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))
#define NEVER_NULL __attribute__((returns_nonnull))

#endif
