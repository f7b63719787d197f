# Detection: finds where the signal repeats after 64 samples, as the long training field does.
#
# The short training field is not needed. It is the part of a frame that a settling gain distorts,
# and that the end of a stronger frame covers first.
#
# Every decision is a ratio, and squares are taken in f64, so the input may have any scale. No sum
# is recursive, so nothing that the input holds leaves a trace. A repetition is only a suspicion,
# which a tone raises too.

# The normalised autocorrelation from which a field is suspected. One at 0 dB gives 0.55, and the
# cyclic prefixes of ordinary symbols give 0.2.
let least_periodicity = 0.45;

def squared(z) { return z.real * z.real + z.imag * z.imag; }

def phasor(angle) { return complex(cos(angle), sin(angle)); }

# `history` without its oldest elements, and with `news` at its end.
def push(ref history, news) {
  history[:-len(news)] = history[len(news):];
  history[-len(news):] = news;
}

# The normalised correlation of the two halves of 128 samples, without their DC.
def periodicity(pair: cf32[128]) {
  let changes = cf64(pair[2:] - pair[:-2]);
  let early, late = changes[:62], changes[64:];
  return 2 * abs(sum(late * conj(early))) / sum(squared(late) + squared(early));
}

# Sums over the last five half blocks of 40 samples.
struct Detector { products: cf64[5], energies: f64[5] }

# Takes in the last 80 samples of `recent`. Gives how far before their end two like runs of 64
# samples begin, or 0.
def detect(ref detector: Detector, recent) {
  # The difference has no DC, and favours the band of the signal. Only the detector sees it.
  let changes = cf64(recent[-144:] - recent[-146:-2]);
  for half in 0..2 {
    let early, late = changes[40 * half:40 * half + 40], changes[40 * half + 64:40 * half + 104];
    push(detector.products, [sum(late * conj(early))]);
    push(detector.energies, [sum(squared(late) + squared(early)) / 2]);
  }

  # The better of two overlapping windows. The newest sums wait, until their field is complete.
  var suspect = 0;
  var best = least_periodicity^2;
  for i in 0..2 {
    let product = squared(detector.products[i] + detector.products[i + 1]);
    let energy = (detector.energies[i] + detector.energies[i + 1])^2;
    if product > best * energy {
      # Their 144 samples begin 264 or 224 before the end, and the runs are the middle 128.
      suspect, best = 256 - 40 * i, product / energy;
    }
  }
  return suspect;
}
