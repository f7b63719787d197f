# Equiripple FIR filters, by the exchange algorithm of Remez, Parks and McClellan.

# Frequencies are in cycles per sample. The amplitude of a linear-phase filter is a factor that its
# symmetry forces, times a polynomial in cos(2 pi f). The exchange finds that polynomial.
def _forced_factor(f, odd_length, antisymmetric) {
  if antisymmetric { return sin(where(odd_length, 2, 1) * pi * f); }
  return cos(where(odd_length, 0, 1) * pi * f);
}

# Frequencies `step` apart in each band, the last one moved to its upper edge, and the band of each.
# The steps are added one by one, since rounding decides whether a band's last one fits.
def _dense_grid(edges, lowest, steps) {
  let step = 0.5 / steps;
  var grid = zeros(steps + len(edges));
  var bands = zeros(len(grid), i64);
  var count = 0;
  for band in 0..len(edges) // 2 {
    let upper = edges[2 * band + 1];
    var f = where(band == 0, maximum(edges[0], lowest), edges[2 * band]);
    var is_last = false;
    while not is_last {
      is_last = f + step > upper;
      grid[count] = where(is_last, upper, f);
      bands[count] = band;
      count += 1;
      f += step;
    }
  }
  return grid[:count], bands[:count];
}

# The extrema of a long filter crowd towards each gap between bands, as charges on a conductor do.
# The spectrum is mirrored at its ends. `blur` keeps the density finite on an edge.
def _extremal_density(f, edges, blur) {
  let gaps = concatenate(([-edges[0]], edges, [1 - edges[-1]]));
  var density = ones(len(f));
  for gap in 0..len(gaps) // 2 {
    let a, b = gaps[2 * gap], gaps[2 * gap + 1];
    density *= (abs(f - (a + b) / 2) + blur) / sqrt((abs(f - a) + blur) * (abs(f - b) + blur));
  }
  return density;
}

# n different places on the grid, with that density. From evenly spaced ones, the first ripple of a
# long filter would be lost in rounding.
def _first_reference(density, n) {
  require(len(density) >= n, "the bands are too narrow for the grid; raise 'grid_density'");
  let mass = cumsum(density) - density[0];
  var places = zeros(n, i64);
  var i = 0;
  for k in 1..n {
    i += 1;
    while i < len(mass) - n + k and mass[i] < mass[-1] * k / (n - 1) { i += 1; }
    places[k] = i;
  }
  return places;
}

# The factor 2 keeps long products of these near 1. A tiny number stands for 0, and cancels.
def _separation(a, b) { return where(a == b, 2^-200, 2 * (a - b)); }

# At each t, the product of its separations from all x. Taking those in strides keeps it in range.
def _node_products(x, t) {
  var products = ones(len(t));
  for first in 0..16 {
    for stride in 0..(len(x) - first + 15) // 16 {
      products *= _separation(t, x[first + 16 * stride]);
    }
  }
  return products;
}

def _lagrange_weights(x) { return _separation(0, 0) / _node_products(x, x); }

# The polynomial through the points (x, y), at each t. Unlike the quotient of two sums, this form of
# Lagrange's formula is stable far from the points too.
def _lagrange(x, y, weights, t) {
  let terms = y * weights;
  return _node_products(x, t) * _map(|at| _sum_of(len(x), |k| terms[k] / _separation(at, x[k])), t);
}

# The place of the greatest error in each run of one sign, among errors of at least `level`.
def _alternation(error, level) {
  var places = zeros(len(error), i64);
  var count = 0;
  var last = 0.0;
  for i in 0..len(error) {
    let e = error[i];
    if not abs(e) >= level { continue; }
    if count == 0 or (e > 0) != (last > 0) {
      count += 1;
    } else if abs(e) <= abs(last) {
      continue;
    }
    places[count - 1] = i;
    last = e;
  }
  return places, count;
}

# The n greatest of those that still alternate: an end may go alone, and others only in pairs.
def _next_reference(error, level, n) {
  let found, total = _alternation(error, level);
  var places = found;
  var count = total;
  while count > n {
    var least = where(abs(error[places[0]]) < abs(error[places[count - 1]]), 0, count - 1);
    if count > n + 1 {
      for k in 1..count - 1 {
        if abs(error[places[k]]) < abs(error[places[least]]) { least = k; }
      }
    }
    var dropped = 1;
    if 0 < least < count - 1 {
      dropped = 2;
      least -= abs(error[places[least - 1]]) < abs(error[places[least + 1]]);
    }
    count -= dropped;
    for k in least..count { places[k] = places[k + dropped]; }
  }
  return _generate(n, |k| places[k]);
}

def _require_convergence(condition) {
  require(condition, "the design does not converge: bands touch, or the gaps between them are too "
          "wide for so many taps");
}

# The polynomial with the least greatest weighted error on the grid x: its points, its values there
# and their Lagrange weights. It has one coefficient fewer than `start` has places.
def _exchange(x, target, weight, start, maxiter) {
  let n = len(start);
  let noise = 1e-13 * max(abs(weight * target));
  let signs = _generate(n, |k| 1 - 2 * (k & 1));
  var reference = start;
  var level = 1e-300;
  var points = zeros(n);
  var values = zeros(n);
  var factors = zeros(n);
  for iteration in 0..maxiter {
    # The ripple at which n alternating errors leave a polynomial of only n - 1 coefficients.
    points = x[reference];
    factors = _lagrange_weights(points);
    let swing = signs / weight[reference];
    let ripple = (factors @ target[reference]) / (factors @ swing);
    values = target[reference] - ripple * swing;

    var error = weight * (target - _lagrange(points, values, factors, x));
    if all(abs(error) <= noise) { break; }

    # Only rounding can make the ripple fall.
    _require_convergence(abs(ripple) >= level / 2 or iteration == 0);
    level = maximum(abs(ripple), 1e-300);
    error[reference] = copysign(level, ripple) * signs;
    let next = _next_reference(error, level, n);
    if all(next == reference) { break; }
    reference = next;
  }
  return points, values, factors;
}

# What the tap at offset m adds to the amplitude at f.
def _tap_wave(f, m, antisymmetric) {
  if antisymmetric { return -sin(2 * pi * f * m); }
  return cos(2 * pi * f * m);
}

# The n taps of that polynomial, from its amplitude at the frequencies k / n.
def _remez_taps(n, antisymmetric, points, values, factors) {
  let f, m = arange(n) / n, _offsets(n);
  let amplitude = _forced_factor(f, n % 2 == 1, antisymmetric)
                  * _lagrange(points, values, factors, cos(2 * pi * f));
  let h = _map(|t| _sum_of(n, |k| amplitude[k] * _tap_wave(f[k], t, antisymmetric)) / n, m);

  # Between the bands, the polynomial can grow until its rounding errors drown them.
  let extrema = arccos(points) / (2 * pi);
  let wanted = values * _forced_factor(extrema, n % 2 == 1, antisymmetric);
  let reached = _map(|at| _sum_of(n, |k| h[k] * _tap_wave(at, m[k], antisymmetric)), extrema);
  _require_convergence(abs(reached - wanted) <= 1e-3 * max(abs(wanted)));
  return h;
}

def _remez_bands(bands, desired, weight, rate) {
  let edges, gains = _design_list(bands), _design_list(desired);
  require(len(gains) > 0 and len(edges) == 2 * len(gains),
          "'bands' must hold two edges for each of the {} desired gains, not {}", len(gains),
          len(edges));
  require(edges[0] >= 0 and all(edges[1:] >= edges[:-1]),
          "the band edges must rise from 0 or more");
  require(edges[-1] <= rate / 2, "the band edge {} is above the Nyquist frequency {}", edges[-1],
          rate / 2);
  require(isfinite(gains), "the desired gains must be finite");
  if weight == none { return edges / rate, gains, ones(len(gains)); }
  let weights = _design_list(weight);
  require(len(weights) == len(gains), "there must be one weight for each band");
  require(weights > 0, "the weights must be above 0");
  return edges / rate, gains, weights;
}

def _remez_rate(Hz, fs) {
  require(Hz == none or fs == none, "give 'fs' or 'Hz', not both");
  let rate = _design_number(_given_or(Hz, _given_or(fs, 1)), "'fs'");
  require(rate > 0, "'fs' must be above 0, but is {}", rate);
  return rate;
}

# The linear-phase filter whose greatest weighted error is least. `bands` holds the two edges of
# each band in the units of `fs`, by default 1, and `desired` and `weight` one number for each band.
# The types "hilbert" and "differentiator" are antisymmetric, and the gain of the second is
# `desired` times f / fs. Unlike scipy, it exchanges all extrema at once, so the taps differ where
# either search stops short of the optimum, as at a low `maxiter`.
def remez(numtaps, bands, desired, weight = none, Hz = none, type = "bandpass", maxiter = 25,
          grid_density = 16, fs = none) {
  require(type == "bandpass" or type == "differentiator" or type == "hilbert",
          "'type' must be \"bandpass\", \"differentiator\" or \"hilbert\"");
  let count = _count(numtaps, "'numtaps'");
  require(count >= 2, "'numtaps' must be at least 2");
  let iterations, density = _count(maxiter, "'maxiter'"), _count(grid_density, "'grid_density'");
  require(iterations > 0 and density > 0, "'maxiter' and 'grid_density' must be at least 1");
  let edges, gains, weights = _remez_bands(bands, desired, weight, _remez_rate(Hz, fs));
  let antisymmetric, odd_length = type != "bandpass", count % 2 == 1;
  let terms = where(antisymmetric, count, count + 1) // 2;

  # The grid keeps away from the zeros of the forced factor.
  let step = 0.5 / (density * terms);
  let grid, owners = _dense_grid(edges, where(antisymmetric, step, 0), density * terms);
  let size = len(grid) - (antisymmetric == odd_length and grid[-1] > 0.5 - step);
  let f, band = grid[:size], owners[:size];

  # A differentiator's error is relative, except in its stop bands.
  let slope = where(type == "differentiator", f, 1);
  let forced = _forced_factor(f, odd_length, antisymmetric);
  let emphasis = weights[band] * forced / where(gains[band] >= 1e-4, slope, 1);
  let start = _first_reference(_extremal_density(f, edges, step / 4), terms + 1);
  let points, values, factors =
      _exchange(cos(2 * pi * f), gains[band] * slope / forced, emphasis, start, iterations);
  return _cast(_remez_taps(count, antisymmetric, points, values, factors), pi.dtype);
}
