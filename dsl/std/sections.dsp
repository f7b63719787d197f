# Converting a filter between zeros, poles and gain, polynomials, and second-order sections.

# A checked numerator and denominator, in double precision.
def _filter_polynomials(b, a) {
  let num, den = _doubles(b), _doubles(a);
  require(len(num) > 0 and len(den) > 0, "the filter has no coefficients");
  return num, den;
}

# A checked matrix of sections, in double precision.
def _double_sections(sos) {
  _require_array(sos);
  require(sos.ndim == 2, "'sos' must be a matrix with a row for each section");
  require(sos.shape.1 == 6, "a section has 6 coefficients, not {}", sos.shape.1);
  return _in_double(sos);
}

# Whether a polynomial is real but for rounding.
def _is_nearly_real(c) { return not max(abs(c.imag)) > 1e-9 * max(abs(c.real)); }

# The numerator and the denominator of a filter with zeros z, poles p and gain k. Unlike scipy, the
# type of k decides whether they are complex: with a real k the roots must be conjugate pairs.
def zpk2tf(z, p, k) {
  let gain = _scalar(k, "'k'");
  let b, a = poly(_doubles(z)), poly(_doubles(p));
  if _is_complex(gain) { return gain * b, _as_complex(a); }
  require(_is_nearly_real(b) and _is_nearly_real(a),
          "a complex zero or pole has no conjugate; for a complex filter, give a complex 'k'");
  return gain * real(b), real(a);
}

# The roots that wait for a section. One within 100 epsilons of the real axis is real. A conjugate
# pair is its upper root, and the lower one, like every root that is taken, is a NaN.
def _root_pool(r) {
  return _map(|v| where(abs(v.imag) <= 100 * 2^-52 * abs(v.real), v.real,
                        where(v.imag > 0, v, complex(nan, nan))), r);
}

# How many real roots and how many pairs a pool has left.
def _pool_sizes(pool) {
  return _sum_of(len(pool), |i| i64(pool[i].imag == 0)),
         _sum_of(len(pool), |i| i64(pool[i].imag > 0));
}

# The place of the root of least cost, or -1. Of equals it is a pair, then the leftmost.
def _cheapest_root(pool, costs, allows_real, allows_pair) {
  var best = -1;
  var least = inf;
  var held = 0j;
  for i in 0..len(pool) {
    let r = pool[i];
    let is_real = r.imag == 0;
    let precedes = where(is_real == (held.imag == 0), r.real < held.real, not is_real);
    let is_better = where(costs[i] == least, precedes, costs[i] < least);
    if where(is_real, allows_real, allows_pair & (r.imag > 0)) & is_better {
      best, least, held = i, costs[i], r;
    }
  }
  return best;
}

# Takes the cheapest pair, or the cheapest real roots, from a pool: `most` roots, if there are that
# many. Gives the rest of the pool, the first root taken, their count, and (c1, c2) of their
# polynomial 1 + c1 / z + c2 / z^2.
def _take_roots(pool, costs, most, allows_real) {
  var rest = pool;
  var first = 0j;
  var count = 0;
  var c1 = 0.0;
  var c2 = 0.0;
  while count < most {
    let at = _cheapest_root(rest, costs, allows_real, count + 2 <= most);
    if at < 0 { break; }
    let r = rest[at];
    let width = where(r.imag == 0, 1, 2);
    rest[at] = complex(nan, nan);
    first = where(count == 0, r, first);
    c2 = where(width == 2, _squared_magnitude(r), 0 - c1 * r.real);
    c1 -= width * r.real;
    count += width;
  }
  return rest, first, count, (c1, c2);
}

# The coefficients 1, c1, c2, moved `shift` places to the right.
def _shifted_quadratic(c, shift) {
  return where(shift == 0, 1.0, 0.0), where(shift == 0, c.0, where(shift == 1, 1.0, 0.0)),
         where(shift == 0, c.1, where(shift == 1, c.0, 1.0));
}

def _stability_margins(p, analog) {
  if analog { return abs(p.real); }
  return abs(1 - abs(p));
}

# From the last section backwards, each takes the poles that are closest to instability, and the
# zeros that are closest to those. In a `minimal` section, a missing root is a leading zero.
def _paired_sections(z, p, k, minimal, analog) {
  let count = maximum((len(p) + 1) // 2, 1);
  let margins = _stability_margins(p, analog);
  var sos = zeros((count, 6), f64);
  var zs = _root_pool(z);
  var ps = _root_pool(p);
  for i in 0..count {
    let other_poles, pole, pole_count, a = _take_roots(ps, margins, 2, true);
    ps = other_poles;

    # A last real zero would leave half of the section empty, so it waits until the pairs are gone.
    let real_zeros, zero_pairs = _pool_sizes(zs);
    let allows_real = (pole_count == 1) | (real_zeros > 1) | (zero_pairs == 0);
    let other_zeros, zero, zero_count, b = _take_roots(zs, abs(z - pole), pole_count, allows_real);
    zs = other_zeros;

    let row = count - 1 - i;
    let gain = where(row == 0, k, 1);
    let b0, b1, b2 = _shifted_quadratic(b, minimal * (2 - zero_count));
    let a0, a1, a2 = _shifted_quadratic(a, minimal * (2 - pole_count));
    sos[row] = [gain * b0, gain * b1, gain * b2, a0, a1, a2];
  }
  return sos;
}

def _pairing(pairing, analog) {
  if pairing == none {
    if analog { return "minimal"; }
    return "nearest";
  }
  require(pairing == "nearest" or pairing == "keep_odd" or pairing == "minimal",
          "'pairing' must be \"nearest\", \"keep_odd\" or \"minimal\"");
  require(pairing == "minimal" or not analog, "an analog filter's 'pairing' must be \"minimal\"");
  return pairing;
}

# `zpk2sos` of roots that are known to be conjugate pairs.
def _sections_of(z, p, k, pairing, analog) {
  let rule = _pairing(pairing, analog);
  if rule == "minimal" {
    let zs, ps = _proper_roots(z, p);
    return _paired_sections(zs, ps, k, analog or len(ps) > 0, analog);
  }
  let order = maximum(len(z), len(p));
  let count = order + where(rule == "nearest", order % 2, 0);
  return _paired_sections(_resize(z, count), _resize(p, count), k, false, false);
}

def _copies_of(root, r) { return _sum_of(len(r), |i| i64(abs(r[i] - root) <= 5e-14 * abs(root))); }

def _require_conjugates(r) {
  require(isfinite(r), "the zeros and the poles must be finite");
  require(_map(|v| _copies_of(v, r) == _copies_of(conj(v), r), r),
          "a complex zero or pole has no conjugate");
}

# Second-order sections, a row of b0, b1, b2, a0, a1, a2 for each, with the gain in the first and
# the sharpest resonance in the last. `pairing` is "nearest", which makes an odd order even,
# "keep_odd", or "minimal", which adds no roots at the origin and is the one for `analog`. Where
# poles are equally sharp, as in a band centred on fs / 4, rounding decides the order of the rows.
def zpk2sos(z, p, k, pairing = none, analog = false) {
  let zs, ps, gain = _root_list(z), _root_list(p), _scalar(k, "'k'");
  require(imag(gain) == 0, "'k' must be real");
  _require_conjugates(zs);
  _require_conjugates(ps);
  return _sections_of(zs, ps, f64(real(gain)), pairing, analog);
}

# The numerator and the denominator of a cascade of sections.
def sos2tf(sos) {
  let sections = _double_sections(sos);
  return _cascade(sections[:, :3]), _cascade(sections[:, 3:]);
}

# The product of the quadratics in the rows of a matrix.
def _cascade(rows) {
  var c = zeros(2 * len(rows) + 1, rows.dtype);
  c[0] = 1;
  for i in 0..len(rows) { c = fir(c, rows[i]); }
  return c;
}

# The zeros, the poles and the gain of b / a. Unlike scipy, it gives complex roots even if all are
# real, and drops a leading b below 1e-14 only if it is that small beside the others too: the tiny
# numerator of a narrow filter keeps its zeros.
def tf2zpk(b, a) {
  let num, den = _filter_polynomials(b, a);
  let den_start = _leading_zeros(den, 0);
  require(den_start < len(den), "the denominator must not be zero");
  let negligible = 1e-14 * minimum(abs(den[den_start]), max(abs(num)));
  let num_start = minimum(_leading_zeros(num, negligible), len(num) - 1);
  return _roots_from(num, num_start), _roots_from(den, den_start), num[num_start] / den[den_start];
}

# The sections of b / a, as by `tf2zpk` and `zpk2sos`. Unlike scipy, it takes no complex arrays.
def tf2sos(b, a, pairing = none, analog = false) {
  require(not _is_complex(b) and not _is_complex(a), "the coefficients must be real");
  let z, p, k = tf2zpk(b, a);
  return _sections_of(z, p, k, pairing, analog);
}

# The zeros, the poles and the gain of a cascade: two zeros and two poles for each section, with 0
# for one that is missing.
def sos2zpk(sos) {
  let sections = _double_sections(sos);
  var z = zeros(2 * len(sos), cf64);
  var p = z;
  var k = _cast(1, sections.dtype);
  for i in 0..len(sos) {
    let zs, ps, gain = tf2zpk(sections[i, :3], sections[i, 3:]);
    z[2 * i:2 * i + 2] = _resize(zs, 2);
    p[2 * i:2 * i + 2] = _resize(ps, 2);
    k *= gain;
  }
  return z, p, k;
}
