// dsp-check-stability: warns of a recursive filter whose constant coefficients make it blow up. It
// runs at every level, and before a filter of a constant signal can be folded away.
#include "dialect/dsp/remarks.h"
#include "lib/eval/evaluator.h"
#include "lib/passes.h"

// The poles of a narrow filter crowd together, and then 53 bits cannot tell where they lie.
#ifdef __SIZEOF_FLOAT128__
__extension__ typedef __float128 Quad;
#else
typedef long double Quad;
#endif

typedef struct {
  Quad re, im;
} Coefficient;

enum { MAX_CHECKED_ORDER = 512 };

// An oscillator's poles lie on the circle but for rounding, and are meant to.
#define CIRCLE_MARGIN 1e-7

// Divides out the exact roots at z = 1 or -1, which integrators have several of. Returns the order.
static int without_roots_at(int root, Coefficient *a, int order) {
  for (; order > 0; order--) {
    Coefficient rest = {0, 0};
    for (int k = 0; k <= order; k++)
      rest = (Coefficient){a[k].re + root * rest.re, a[k].im + root * rest.im};
    if (rest.re != 0 || rest.im != 0)
      break;
    for (int k = 1; k < order; k++)
      a[k] = (Coefficient){a[k].re + root * a[k - 1].re, a[k].im + root * a[k - 1].im};
  }
  return order;
}

// The Schur-Cohn test: the poles are inside the circle if each reflection coefficient is.
static bool has_pole_outside(Coefficient *a, int order) {
  order = without_roots_at(-1, a, without_roots_at(1, a, order));
  Quad scale = 1;
  for (int k = 0; k <= order; k++, scale /= 1 + CIRCLE_MARGIN)
    a[k] = (Coefficient){a[k].re * scale, a[k].im * scale};
  for (; order > 0; order--) {
    Coefficient r = a[order];
    Quad rest = 1 - r.re * r.re - r.im * r.im;
    if (!(rest > 0))
      return rest <= 0; // a NaN is no pole
    Coefficient lower[MAX_CHECKED_ORDER];
    for (int k = 0; k < order; k++) {
      Coefficient mirror = a[order - k];
      lower[k] = (Coefficient){(a[k].re - r.re * mirror.re - r.im * mirror.im) / rest,
                               (a[k].im - r.im * mirror.re + r.re * mirror.im) / rest};
    }
    for (int k = 0; k < order; k++)
      a[k] = lower[k];
  }
  return false;
}

static void check_filter(MlirOperation op) {
  MlirAttribute dense = evaluate_array(iir_of(op).a);
  Shape shape = dense.ptr ? shape_of_type(mlirAttributeGetType(dense)) : (Shape){0};
  int order = (int)shape.lengths[1] - 1;
  for (int64_t s = 0; order <= MAX_CHECKED_ORDER && s < shape.lengths[0]; s++) {
    Coefficient a[MAX_CHECKED_ORDER + 1] = {{1, 0}};
    for (int k = 1; k <= order; k++) {
      Scalar given = dense_element(dense, s * (order + 1) + k);
      a[k] = (Coefficient){given.re, given.im};
    }
    if (has_pole_outside(a, order)) {
      warning_at(op, "this filter is unstable: it has a pole outside the unit circle%s",
                 order > 2 ? "; rounding does that to (b, a) of a narrow or steep design, so "
                             "design it with output = \"sos\" and use sosfilt"
                           : "; if it comes from a design, use output = \"sos\" and sosfilt");
      return;
    }
  }
}

bool pass_check_stability(MlirOperation module) {
  MlirOperation *ops = ops_within(module);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    if (op_kind(ops[i]) == OP_IIR)
      check_filter(ops[i]);
  arrfree(ops);
  return true;
}
