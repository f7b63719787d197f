// The kernels of examples/kernels in other hands. Each has the generated interface: a pointer per
// input and per result, and then one more, which here points to the sizes.
#ifndef DSP_BENCH_KERNELS_H
#define DSP_BENCH_KERNELS_H

// X(rows and columns of the image, and of the filter)
#define CONVOLUTIONS(X)                                                                            \
  X(3, 3, 2, 2)                                                                                    \
  X(10, 10, 2, 2)                                                                                  \
  X(16, 16, 2, 2)                                                                                  \
  X(3, 3, 3, 3)                                                                                    \
  X(3, 5, 3, 3)                                                                                    \
  X(4, 4, 3, 3) X(8, 8, 3, 3) X(10, 10, 3, 3) X(16, 16, 3, 3) X(10, 10, 4, 4) X(16, 16, 4, 4)

// X(rows, inner length, columns)
#define PRODUCTS(X)                                                                                \
  X(2, 2, 2) X(2, 3, 3) X(3, 3, 3) X(4, 4, 4) X(8, 8, 8) X(10, 10, 10) X(16, 16, 16)

#ifdef __cplusplus
extern "C" {
#endif

typedef int Binary(const float *a, const float *b, float *result, const int *sizes);
typedef int Factoring(const float *a, float *q, float *r, const int *sizes);
typedef int Motion(const float *aq, const float *at, const float *bq, const float *bt, float *q,
                   float *t, const int *sizes);
typedef int Kalman(const float *x, const float *p, const float *f, const float *q, const float *h,
                   const float *r, const float *z, float *next_x, float *next_p, const int *sizes);

// Those named `open` read their sizes at run time. Eigen's `lazy` products never call its general
// routine.
#define X(a, b, c, d) Binary fixed_convolution_##a##_##b##_##c##_##d;
CONVOLUTIONS(X)
#undef X
#define X(a, b, c)                                                                                 \
  Binary fixed_product_##a##_##b##_##c, eigen_product_##a##_##b##_##c, lazy_product_##a##_##b##_##c;
PRODUCTS(X)
#undef X
Binary open_convolution, open_product;
Binary fixed_complex_product, open_complex_product, eigen_complex_product;
Factoring fixed_qr_3, fixed_qr_4, open_qr, eigen_qr_3, eigen_qr_4;
Motion fixed_quaternion, eigen_quaternion;
Kalman fixed_kalman, open_kalman, eigen_kalman;

// The 2x3 by 3x3 product in intrinsics; NULL without AVX2 and FMA.
extern Binary *const EXPERT_PRODUCT;

#ifdef __cplusplus
}
#endif

#endif
