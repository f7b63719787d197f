// The kernels of examples/kernels in Eigen's types of fixed size.
#include "tools/bench/peers/kernels.h"

#include <Eigen/Dense>

#define IN const float *__restrict
#define OUT float *__restrict

namespace {

template <int Rows, int Columns, typename Number = float>
using Matrix =
    Eigen::Matrix<Number, Rows, Columns, Columns == 1 ? Eigen::ColMajor : Eigen::RowMajor>;
template <int Rows, int Columns, typename Number = float>
using Input = Eigen::Map<const Matrix<Rows, Columns, Number>>;
template <int Rows, int Columns, typename Number = float>
using Output = Eigen::Map<Matrix<Rows, Columns, Number>>;

template <int N> int qr(Input<N, N> a, Output<N, N> q, Output<N, N> r) {
  const Eigen::HouseholderQR<Matrix<N, N>> factors(a);
  q = Matrix<N, N>(factors.householderQ());
  r = factors.matrixQR().template triangularView<Eigen::Upper>();
  return 0;
}

} // namespace

#define X(m, k, n)                                                                                 \
  int eigen_product_##m##_##k##_##n(IN a, IN b, OUT c, const int *) {                              \
    Output<m, n>{c}.noalias() = Input<m, k>{a} * Input<k, n>{b};                                   \
    return 0;                                                                                      \
  }                                                                                                \
  int lazy_product_##m##_##k##_##n(IN a, IN b, OUT c, const int *) {                               \
    Output<m, n>{c}.noalias() = Input<m, k>{a}.lazyProduct(Input<k, n>{b});                        \
    return 0;                                                                                      \
  }
PRODUCTS(X)
#undef X

int eigen_complex_product(IN a, IN x, OUT y, const int * /*sizes*/) {
  using Complex = std::complex<float>;
  Output<4, 1, Complex>{reinterpret_cast<Complex *>(y)}.noalias() =
      Input<4, 4, Complex>{reinterpret_cast<const Complex *>(a)} *
      Input<4, 1, Complex>{reinterpret_cast<const Complex *>(x)};
  return 0;
}

int eigen_qr_3(IN a, OUT q, OUT r, const int * /*sizes*/) {
  return qr<3>(Input<3, 3>{a}, Output<3, 3>{q}, Output<3, 3>{r});
}

int eigen_qr_4(IN a, OUT q, OUT r, const int * /*sizes*/) {
  return qr<4>(Input<4, 4>{a}, Output<4, 4>{q}, Output<4, 4>{r});
}

int eigen_quaternion(IN aq, IN at, IN bq, IN bt, OUT q, OUT t, const int * /*sizes*/) {
  const Eigen::Map<const Eigen::Quaternionf> first(aq);
  Eigen::Map<Eigen::Quaternionf>{q} = first * Eigen::Map<const Eigen::Quaternionf>(bq);
  Output<3, 1>{t} = Input<3, 1>{at} + first * Input<3, 1>{bt};
  return 0;
}

int eigen_kalman(IN x, IN p, IN f, IN q, IN h, IN r, IN z, OUT next_x, OUT next_p,
                 const int * /*sizes*/) {
  const Input<4, 4> motion(f);
  const Input<2, 4> view(h);
  const Matrix<4, 1> predicted = motion * Input<4, 1>{x};
  const Matrix<4, 4> moved = motion * Input<4, 4>{p};
  const Matrix<4, 4> spread = moved * motion.transpose() + Input<4, 4>{q};
  const Matrix<4, 2> cross = spread * view.transpose();
  const Matrix<2, 2> s = view * cross + Input<2, 2>{r};
  const Matrix<4, 2> gain = cross * s.inverse();
  const Matrix<2, 4> seen = view * spread;
  Output<4, 1>{next_x}.noalias() = predicted + gain * (Input<2, 1>{z} - view * predicted);
  Output<4, 4>{next_p}.noalias() = spread - gain * seen;
  return 0;
}
