# The 802.11a interleaver, written as the standard specifies it (Listing 3 of the paper on kzc).
# Nothing of the two formulas is left at run time but one constant permutation (partial-eval).
#
#   dsp-opt run examples/streams/interleaver.dsp in=bits.u8 depth=4 -o interleaved.u8 --explain

let CARRIERS = 48;

# Neighbouring bits go to carriers that are far apart.
def across_carriers(depth) {
  let n = CARRIERS * depth;
  var place = zeros(n, i64);
  for k in 0..n { place[k] = n // 16 * (k % 16) + k // 16; }
  return place;
}

# They also go by turns to the more and the less reliable bits of a point.
def within_points(depth) {
  let n, s = CARRIERS * depth, maximum(depth // 2, 1);
  var place = zeros(n, i64);
  for k in 0..n { place[k] = s * (k // s) + (k + n - 16 * k // n) % s; }
  return place;
}

def compose(first: i64[n], second: i64[n]) {
  var both: i64[n];
  for k in 0..n { both[k] = second[first[k]]; }
  return both;
}

# Where each bit of a symbol goes, with `depth` bits to a carrier.
def interleaving(depth) { return compose(across_carriers(depth), within_points(depth)); }

stream main(depth: i64 = 1): bit -> bit {
  require(depth == 1 or depth == 2 or depth == 4 or depth == 6, "'depth' must be 1, 2, 4 or 6");
  let place = interleaving(depth);
  repeat {
    let x = takes CARRIERS * depth;
    var y = x;
    y[place] = x;
    emits y;
  }
}
