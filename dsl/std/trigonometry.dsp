# Trigonometric and hyperbolic functions.

# Degrees as radians.
def deg2rad(x) { return x * (pi / 180); }

# Radians as degrees.
def rad2deg(x) { return x * (180 / pi); }

# The same as `deg2rad`.
def radians(x) { return deg2rad(x); }

# The same as `rad2deg`.
def degrees(x) { return rad2deg(x); }

# The sine of an angle in radians.
def sin(x) {
  if _is_complex(x) {
    return _map(|z| complex(sin(z.real) * cosh(z.imag), cos(z.real) * sinh(z.imag)), x);
  }
  return _math("math.sin", x);
}

# The cosine of an angle in radians.
def cos(x) {
  if _is_complex(x) {
    return _map(|z| complex(cos(z.real) * cosh(z.imag), -sin(z.real) * sinh(z.imag)), x);
  }
  return _math("math.cos", x);
}

# The tangent of an angle in radians.
def tan(x) {
  if _is_complex(x) { return _map(|z| _swapped(_complex_tanh(_swapped(z))), x); }
  return _math("math.tan", x);
}

# The inverse sine.
def arcsin(x) {
  if _is_complex(x) { return _map(|z| _complex_arcsin(z), x); }
  return _math("math.asin", x);
}

# The inverse cosine.
def arccos(x) {
  if _is_complex(x) { return _map(|z| _complex_arccos(z), x); }
  return _math("math.acos", x);
}

# The inverse tangent.
def arctan(x) {
  if _is_complex(x) { return _map(|z| _swapped(_complex_arctanh(_swapped(z))), x); }
  return _math("math.atan", x);
}

# The angle of the point (x2, x1).
def arctan2(x1, x2) { return _math("math.atan2", x1, x2); }

# The hyperbolic sine.
def sinh(x) {
  if _is_complex(x) {
    return _map(|z| complex(sinh(z.real) * cos(z.imag), cosh(z.real) * sin(z.imag)), x);
  }
  return _math("math.sinh", x);
}

# The hyperbolic cosine.
def cosh(x) {
  if _is_complex(x) {
    return _map(|z| complex(cosh(z.real) * cos(z.imag), sinh(z.real) * sin(z.imag)), x);
  }
  return _math("math.cosh", x);
}

# The hyperbolic tangent.
def tanh(x) {
  if _is_complex(x) { return _map(|z| _complex_tanh(z), x); }
  return _math("math.tanh", x);
}

# The inverse hyperbolic sine.
def arcsinh(x) {
  if _is_complex(x) { return _map(|z| _swapped(_complex_arcsin(_swapped(z))), x); }
  return _math("math.asinh", x);
}

# The inverse hyperbolic cosine.
def arccosh(x) {
  if _is_complex(x) { return _map(|z| _complex_arccosh(z), x); }
  return _math("math.acosh", x);
}

# The inverse hyperbolic tangent.
def arctanh(x) {
  if _is_complex(x) { return _map(|z| _complex_arctanh(z), x); }
  return _math("math.atanh", x);
}

# sin(pi x) / (pi x), and 1 at 0.
def sinc(x) { return _map(|v| where(v == 0, 1, sin(pi * v) / (pi * v)), _floating(x)); }

# An odd circular function is its hyperbolic twin between two exchanges of the parts.
def _swapped(z) { return complex(z.imag, z.real); }

# The formulas below are from Kahan, "Branch Cuts for Complex Elementary Functions". They do not
# cancel, and on a cut the sign of a zero picks the side.

# Beyond 20 the result no longer changes, and the squares would overflow.
def _complex_tanh(z) {
  let t, s = tan(z.imag), sinh(clip(z.real, -20, 20));
  let secant_squared = 1 + t * t;
  let scale = 1 + secant_squared * s * s;
  return complex(secant_squared * s * sqrt(1 + s * s) / scale, t / scale);
}

# sqrt(1 - z) and sqrt(1 + z).
def _roots_about_one(z) {
  return sqrt(complex(1 - z.real, -z.imag)), sqrt(complex(1 + z.real, z.imag));
}

def _complex_arcsin(z) {
  let a, b = _roots_about_one(z);
  return complex(arctan2(z.real, a.real * b.real - a.imag * b.imag),
                 arcsinh(a.real * b.imag - a.imag * b.real));
}

def _complex_arccos(z) {
  let a, b = _roots_about_one(z);
  return complex(2 * arctan2(a.real, b.real), arcsinh(a.imag * b.real - a.real * b.imag));
}

def _complex_arccosh(z) {
  let w = _complex_arccos(z);
  return complex(abs(w.imag), copysign(w.real, z.imag));
}

def _complex_arctanh(z) {
  let x, y = abs(z.real), z.imag;
  return complex(copysign(log1p(4 * x / ((1 - x)^2 + y * y)) / 4, z.real),
                 arctan2(2 * y, (1 - x) * (1 + x) - y * y) / 2);
}
