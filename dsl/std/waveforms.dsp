# Waveforms, as in scipy.signal.

# The integral of the frequency from 0 to t.
def _chirp_cycles(t, f0, t1, f1, method, vertex_zero) {
  if method == "linear" or method == "lin" or method == "li" {
    return t * (f0 + (f1 - f0) / (2 * t1) * t);
  }
  if method == "quadratic" or method == "quad" or method == "q" {
    let curvature = (f1 - f0) / (3 * t1^2);
    if vertex_zero { return f0 * t + curvature * t^3; }
    return f1 * t + curvature * ((t1 - t)^3 - t1^3);
  }
  if method == "logarithmic" or method == "log" or method == "lo" {
    require(f0 * f1 > 0, "a logarithmic chirp needs frequencies of one sign, and not 0");
    let growth = log(f1 / f0) / t1;
    return f0 * where(growth == 0, t, expm1(growth * t) / growth);
  }
  require(method == "hyperbolic" or method == "hyp",
          "'method' must be \"linear\", \"quadratic\", \"logarithmic\" or \"hyperbolic\"");
  require(f0 != 0 and f1 != 0, "a hyperbolic chirp needs frequencies other than 0");
  let slope = (f0 - f1) / (f1 * t1);
  return f0 * where(slope == 0, t, log(abs(1 + slope * t)) / slope);
}

# A cosine at the times t, whose frequency goes from f0 at time 0 to f1 at time t1 along a "linear",
# "quadratic", "logarithmic" or "hyperbolic" curve. `phi` is its first phase, in degrees. The
# parabola's vertex is at 0, or at t1 if `vertex_zero` is false. The phase is computed in `f64`.
def chirp(t, f0, t1, f1, method = "linear", phi = 0, vertex_zero = true) {
  require(not _is_complex(t), "the times must be real");
  let duration = f64(_scalar(t1, "'t1'"));
  require(duration != 0, "'t1' must not be zero");
  let cycles = _chirp_cycles(f64(t), f64(_scalar(f0, "'f0'")), duration, f64(_scalar(f1, "'f1'")),
                             method, vertex_zero);
  return _cast(cos(2 * pi * cycles + deg2rad(f64(phi))), _float_type(t, none));
}

def _tooth(t, width) {
  let part = t % (2 * pi) / (2 * pi);
  let height = where((part < width) | (width == 1), part / width, (1 - part) / (1 - width));
  return where((width >= 0) & (width <= 1), 2 * height - 1, nan);
}

# A wave of period 2 pi that rises from -1 to 1 during the fraction `width` of it, and falls back
# during the rest: 0.5 gives a triangle. A width outside [0, 1] gives NaN.
def sawtooth(t, width = 1) {
  require(not _is_complex(t), "the times must be real");
  return _cast(_map(|v, w| _tooth(v, w), f64(t), f64(width)), _float_type(t, none));
}

# Where the impulse is along each axis.
def _impulse_place(idx, lengths) {
  if _kind(idx) == "string" {
    require(idx == "mid", "'idx' must be an index or \"mid\"");
    return lengths // 2;
  }
  let place = array(idx);
  require(_is_whole(place), "'idx' must be an index or \"mid\"");
  require((-lengths <= place) & (place < lengths), "the impulse lies outside the array");
  return where(place < 0, place + lengths, place);
}

# Zeros with a single one: at the start, at the index or tuple of indices `idx`, or in the middle if
# that is "mid".
def unit_impulse(shape, idx = none, dtype = none) {
  var y = zeros(shape, dtype);
  y[_items(_impulse_place(_given_or(idx, 0), array(y.shape)))] = 1;
  return _cast(y, _given_or(dtype, pi.dtype));
}
