// Each does what LLVM's operation of that name does, on 64-bit integers and on floats.
#ifndef DSP_RUNTIME_ARITHMETIC_H
#define DSP_RUNTIME_ARITHMETIC_H

#include <stdint.h>

uint64_t dsp_udiv(uint64_t x, uint64_t y);
uint64_t dsp_urem(uint64_t x, uint64_t y);
int64_t dsp_sdiv(int64_t x, int64_t y);
int64_t dsp_srem(int64_t x, int64_t y);
float dsp_uitofp(uint64_t x);
float dsp_sitofp(int64_t x);
uint64_t dsp_fptoui(float x);
int64_t dsp_fptosi(float x);
float dsp_roundevenf(float x);
double dsp_roundeven(double x);
// LLVM 22 cannot compile its own for 32-bit Arm.
double dsp_maximum(double x, double y);
double dsp_minimum(double x, double y);

#endif
