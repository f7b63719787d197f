# Elementwise mathematics. Integers become floats where the result is not a whole number.

# Half a turn, in radians.
let pi = 3.141592653589793;

# Positive infinity.
let inf = 1e999;

# Not a number.
let nan = abs(inf - inf);

def _is_complex(x) { return _kind(x) == "complex"; }
def _is_whole(x) { return _kind(x) == "integer" or _kind(x) == "bool"; }

# The complex number re + j im.
def complex(re, im = 0) { return _math("complex.create", re, im); }

# The real part.
def real(val) {
  if _is_complex(val) { return _math("complex.re", val); }
  return +val;
}

# The imaginary part.
def imag(val) {
  if _is_complex(val) { return _math("complex.im", val); }
  return zeros_like(val);
}

# The complex conjugate.
def conj(x) {
  if _is_complex(x) { return _math("complex.conj", x); }
  return +x;
}

# Another name for `conj`.
def conjugate(x) { return conj(x); }

# The phase, in radians or in degrees.
def angle(z, deg = false) {
  let radians = arctan2(imag(z), real(z));
  if deg { return radians * (180 / pi); }
  return radians;
}

# The magnitude.
def abs(x) {
  if _is_complex(x) { return _math("complex.abs", x); }
  if _kind(x) == "bool" { return x; }
  if _kind(x) == "integer" { return _map(|v| where(v < 0, -v, v), x); }
  return _math("math.absf", x);
}

# Another name for `abs`.
def absolute(x) { return abs(x); }

# -1, 0 or 1.
def sign(x) { return _map(|v| where(v > 0, 1, where(v < 0, _cast(-1, v.dtype), v)), x); }

# x * x.
def square(x) { return x * x; }

# x raised to a power, as by `^`.
def power(x1, x2) { return x1^x2; }

# The square root.
def sqrt(x) {
  if _is_complex(x) { return _map(|z| _complex_sqrt(z), x); }
  return _math("math.sqrt", x);
}

# The larger part comes first, so that nothing cancels.
def _complex_sqrt(z) {
  let large = sqrt(abs(z.real) / 2 + abs(z) / 2);
  let small = where(large == 0, 0, abs(z.imag) / (2 * large));
  let right = z.real >= 0;
  return complex(where(right, large, small), copysign(where(right, small, large), z.imag));
}

# e to the power x.
def exp(x) {
  if _is_complex(x) { return _map(|z| _polar(exp(z.real), z.imag), x); }
  return _math("math.exp", x);
}

def _polar(radius, phase) {
  return complex(radius * cos(phase), where(phase == 0, phase, radius * sin(phase)));
}

# The natural logarithm.
def log(x) {
  if _is_complex(x) { return _map(|z| complex(log(abs(z)), angle(z)), x); }
  return _math("math.log", x);
}

def _complex_power(z, exponent) {
  return where(z == 0, _cast(exponent == 0, z.dtype), exp(exponent * log(z)));
}

# The logarithm to base 2.
def log2(x) {
  if _is_complex(x) { return log(x) / log(2); }
  return _math("math.log2", x);
}

# The logarithm to base 10.
def log10(x) {
  if _is_complex(x) { return log(x) / log(10); }
  return _math("math.log10", x);
}

# log(1 + x), accurate for small x.
def log1p(x) { return _math("math.log1p", x); }

# exp(x) - 1, accurate for small x.
def expm1(x) { return _math("math.expm1", x); }

# sqrt(x1^2 + x2^2), without overflow on the way.
def hypot(x1, x2) { return abs(complex(x1, x2)); }

# The greatest whole number that is at most x.
def floor(x) { return _math("math.floor", x); }

# The least whole number that is at least x.
def ceil(x) { return _math("math.ceil", x); }

# x without its fraction.
def trunc(x) { return _math("math.trunc", x); }

# The nearest whole number; halves go to the even one.
def rint(x) { return _math("math.roundeven", x); }

def _round_real(x, decimals) {
  if _known(decimals == 0) { return rint(x); }
  let scale = 10.0^abs(decimals);
  return _map(|v| where(decimals < 0, rint(v / scale) * scale, rint(v * scale) / scale), x);
}

# a rounded to a number of decimals, or to tens, hundreds and so on if that is negative. Halves go
# to the even neighbour, and the type stays.
def round(a, decimals = 0) {
  let places = _integer(decimals, "'decimals'");
  if _is_complex(a) { return complex(_round_real(a.real, places), _round_real(a.imag, places)); }
  if not _is_whole(a) { return _round_real(a, places); }
  return where(places < 0, _cast(_round_real(f64(a), places), a.dtype), a);
}

# Another name for `round`.
def around(a, decimals = 0) { return round(a, decimals); }

# The remainder with the sign of x2, as by `%`.
def mod(x1, x2) { return x1 % x2; }

# The remainder with the sign of x1, as in C.
def fmod(x1, x2) {
  let a, b = _promote(x1, x2);
  if not _is_whole(a) { return copysign(abs(a) % abs(b), a); }
  return _map(|p, q| p % q - where((p % q != 0) & ((p < 0) != (q < 0)), q, 0), a, b);
}

# The magnitude of x1 with the sign of x2.
def copysign(x1, x2) { return _math("math.copysign", x1, x2); }

# Whether x is a NaN.
def isnan(x) { return x != x; }

# Whether x is infinite.
def isinf(x) { return abs(x) == inf; }

# Whether x is neither infinite nor a NaN.
def isfinite(x) { return abs(x) < inf; }

# Whether neither is zero.
def logical_and(x1, x2) { return bool(x1) & bool(x2); }

# Whether either is not zero.
def logical_or(x1, x2) { return bool(x1) | bool(x2); }

# Whether just one is not zero.
def logical_xor(x1, x2) { return bool(x1) != bool(x2); }

# Whether x is zero.
def logical_not(x) { return not bool(x); }

# Whether a is within atol + rtol * abs(b) of b. An infinity is close only to itself.
def isclose(a, b, rtol = 1e-5, atol = 1e-8, equal_nan = false) {
  let x, y = _floating(a, b);
  let near = (abs(x - y) <= atol + rtol * abs(y)) & isfinite(y);
  return near | (x == y) | (isnan(x) & isnan(y) & bool(equal_nan));
}

# Whether `isclose` holds everywhere.
def allclose(a, b, rtol = 1e-5, atol = 1e-8, equal_nan = false) {
  return all(isclose(a, b, rtol, atol, equal_nan));
}

# The smaller of each pair; a NaN wins.
def minimum(x1, x2) { return _extremum("min", x1, x2); }

# `x1 + x2`, as a function to give to a pattern.
def add(x1, x2) { return x1 + x2; }

# `x1 - x2`.
def subtract(x1, x2) { return x1 - x2; }

# `x1 * x2`.
def multiply(x1, x2) { return x1 * x2; }

# `x1 / x2`.
def divide(x1, x2) { return x1 / x2; }

# The larger of each pair; a NaN wins.
def maximum(x1, x2) { return _extremum("max", x1, x2); }

# a held between two bounds, either of which may be `none`. If they cross, the upper one wins.
def clip(a, a_min = none, a_max = none) {
  require(a_min != none or a_max != none, "give at least one bound");
  if a_min == none { return minimum(a, a_max); }
  if a_max == none { return maximum(a, a_min); }
  return minimum(maximum(a, a_min), a_max);
}

# x where the condition holds, and y elsewhere. With the condition alone, `nonzero`.
def where(condition, x = none, y = none) {
  if x == none and y == none { return nonzero(condition); }
  require(x != none and y != none, "give both 'x' and 'y', or neither");
  return _select(condition, x, y);
}
