// The programs of tools/bench/programs/patterns.dsp as loops. Their three arrays are the thirds of
// the input. This file alone is compiled with -ffast-math.
#include "tools/bench/peers/pattern_loops.h"

#include <math.h>

static const float *third(const Contender *self, size_t index) {
  return (const float *)self->input.data + (index * (self->input.length / 3));
}

static inline float inner(const float *x, const float *y, int length) {
  float sum = 0;
  for (int i = 0; i < length; i++)
    sum += x[i] * y[i];
  return sum;
}

int loop_dot(Contender *self) {
  *(float *)self->outputs[0].data = inner(third(self, 0), third(self, 1), DOT_LENGTH);
  return 0;
}

int loop_gemv(Contender *self) {
  const float *a = third(self, 0), *x = third(self, 1), *y = third(self, 2);
  float *restrict result = self->outputs[0].data;
  for (size_t i = 0; i < GEMV_ROWS; i++)
    result[i] = (1.5F * inner(a + (i * GEMV_ROWS), x, GEMV_ROWS)) + (0.5F * y[i]);
  return 0;
}

static inline float normal_below(float d) {
  static const float series[] = {1.330274429F, -1.821255978F, 1.781477937F, -0.356563782F,
                                 0.319381530F};
  float k = 1 / (1 + (0.2316419F * fabsf(d)));
  float sum = 0;
  for (size_t i = 0; i < COUNT_OF(series); i++)
    sum = (sum + series[i]) * k;
  float tail = expf(-0.5F * d * d) / sqrtf(2 * (float)M_PI) * sum;
  return d > 0 ? 1 - tail : tail;
}

int loop_black_scholes(Contender *self) {
  const float interest = 0.02F, volatility = 0.3F;
  const float *spot = third(self, 0), *strike = third(self, 1), *years = third(self, 2);
  float *restrict calls = self->outputs[0].data;
  float *restrict puts = self->outputs[1].data;
  for (int i = 0; i < OPTIONS; i++) {
    float spread = volatility * sqrtf(years[i]);
    float drift = interest + (0.5F * volatility * volatility);
    float d = (logf(spot[i] / strike[i]) + (drift * years[i])) / spread;
    float discounted = strike[i] * expf(-interest * years[i]);
    calls[i] = (spot[i] * normal_below(d)) - (discounted * normal_below(d - spread));
    puts[i] = calls[i] - spot[i] + discounted;
  }
  return 0;
}

int loop_nbody(Contender *self) {
  typedef float Point[3];
  const float softening = 0.01F, dt = 0.01F;
  const Point *positions = (const Point *)third(self, 0);
  const Point *velocities = (const Point *)third(self, 1);
  const float *masses = third(self, 2);
  Point *restrict next_positions = self->outputs[0].data;
  Point *restrict next_velocities = self->outputs[1].data;
  for (int i = 0; i < BODIES; i++) {
    Point acceleration = {0};
    for (int j = 0; j < BODIES; j++) {
      Point offset;
      for (int k = 0; k < 3; k++)
        offset[k] = positions[j][k] - positions[i][k];
      float squared = inner(offset, offset, 3) + softening;
      float strength = masses[j] / (squared * sqrtf(squared));
      for (int k = 0; k < 3; k++)
        acceleration[k] += offset[k] * strength;
    }
    for (int k = 0; k < 3; k++) {
      next_positions[i][k] =
          positions[i][k] + ((velocities[i][k] + (0.5F * dt * acceleration[k])) * dt);
      next_velocities[i][k] = velocities[i][k] + (dt * acceleration[k]);
    }
  }
  return 0;
}
