// cmocka, after the headers that it needs but does not include.
#ifndef DSP_TEST_UNIT_H
#define DSP_TEST_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#endif
