# Synchronisation: finds preambles and what they show of a frame's offsets, and cuts the samples
# into symbols in step with the latest.
#
# The search for a preamble never pauses. So a frame that is cut off or drowned, or a false header,
# cannot hide the next frame.

import "detect.dsp";
import "standard.dsp";

# How far the transform's window may move either way, to follow the transmitter's clock.
let slack = 8;

# The kinds of symbol. A preamble gives a boundary, without samples, and two training symbols.
let boundary = 0;
let training = 1;
let ordinary = 2;

struct Offsets {
  dc: cf32,
  frequency: f32, # in radians per sample
  gain: f32,      # that brings the frame to the level of any other
}

struct Symbol {
  kind: u8,
  time: i64,         # the number of the sample at which its frame began
  offsets: Offsets,  # of that frame
  samples: cf32[80], # the transform's window, with `slack` more on either side
}

# What two runs of 64 samples show, if they are long training symbols.
struct Preamble {
  likeness: f32, # of the two, from 0 to 1
  focus: f32,    # of the impulse response
  shift: i64,    # by which the runs should move, for a cyclic prefix to hold it best
  offsets: Offsets,
}

# Data has a likeness of up to 0.25 and a focus of 0.27, apart from chance. Tones and the short
# training field repeat, but have no more focus than that.
let least_likeness = 0.45;
let least_focus = 0.7;

# The greatest sum of `length` neighbours in a circular profile.
def most_within(profile, length) {
  let ring = concatenate((profile, profile[:length - 1]));
  var sums = profile;
  for k in 1..length { sums += ring[k:k + 64]; }
  return max(sums);
}

# The share of a circular power profile that looks like a channel: what a cyclic prefix can hold, or
# else the paths that stand out in one half. The short training field has some in both.
def focus(profile) {
  let total = sum(profile);
  let paths = where(profile > 3 * total / 64, profile, 0);
  return maximum(most_within(profile, 17), most_within(paths, 32)) / total;
}

# The middle of the best cyclic prefix for a profile. Paths that miss the prefix cost most, whether
# they come before the strongest or after it. The others prefer its later part, since the filters of
# both radios spoil its beginning.
def centre(profile) {
  let distance = (arange(128) + 32) % 64 - 32;
  let penalty = f32(maximum(abs(distance) - 8, 0) + 0.002 * (distance - 2)^2);
  var costs: f32[64];
  for delay in 0..64 { costs += profile[delay] * penalty[64 - delay:128 - delay]; }
  return argmin(costs);
}

# Takes two runs for long training symbols, and measures.
def examine(pair: cf32[128]) {
  let level = sum(cf64(pair)) / 128;
  let gain = f32(1 / sqrt(sum(squared(cf64(pair) - level))));
  let x = (pair - cf32(level)) * gain;

  # The second run is the first, turned by the frequency offset, plus a constant.
  let bias = sum(x[:64]) / 64;
  let first, second = x[:64] - bias, x[64:] + bias;
  let product = sum(second * conj(first));
  let turn = angle(product);

  # The constant shows the DC, which does not turn. Where it says little, because the signal hardly
  # turns either, the DC does not leak into the carriers.
  let contrast = 1 - phasor(turn);
  let residue = -bias * (1 + phasor(turn)) * conj(contrast) / (squared(contrast) + 0.01);
  let likeness = 2 * sqrt(squared(product)) / sum(squared(first) + squared(second));

  # The turn leaves the offset open by whole carriers. Only the right one gives a short response.
  let both = x[:64] - residue + (x[64:] - residue) * phasor(-turn);
  let bins = fft(both * phasor(-turn / 64 * f32(arange(64))));
  let ring = concatenate((bins[-1:], bins, bins[:1]));
  var best = f32(0);
  var carriers = 0;
  var profile: f32[64];
  for offset in -1..2 {
    let response = squared(ifft(ring[offset + 1:offset + 65] * f32(long_bins)));
    let share = focus(response);
    if share > best { best, carriers, profile = share, offset, response; }
  }

  # The runs came from the middle of the field, whose prefix is twice as long as a symbol's.
  var shift = 0;
  if best > least_focus {
    let noise = (1 - best) * sum(profile) / (64 - 17);
    shift = (centre(maximum(profile - 3 * noise, 0)) + 16) % 64 - 24;
  }
  let frequency = (turn + 2 * pi * f32(carriers)) / 64;
  return Preamble(likeness, best, shift, Offsets(cf32(level) + residue / gain, frequency, gain));
}

# The samples that are kept for a look back at a suspected field.
let kept = 320;

let preamble_length = 320;

# Where the window of the first long training symbol begins, near `guess`, and what it shows. A
# first look finds the place, and a second one measures there.
def locate(recent, guess) {
  var start = guess;
  var preamble = Preamble(0, 0, 0, Offsets(0, 0, 0));
  for look in 0..2 {
    preamble = examine(recent[start:start + 128]);
    if preamble.focus < least_focus { break; }
    start = clip(start + preamble.shift, slack, kept - 128 - slack);
    if look == 0 {
      # The response gives the place only within a run.
      let other = start + where(preamble.shift > 8, -64, 64);
      if periodicity(recent[other:other + 128]) > periodicity(recent[start:start + 128]) {
        start = other;
      }
    }
  }
  return start, preamble;
}

# The samples, and then enough silence to drive the last symbol through.
stream flushed(): cf32 -> cf32 {
  repeat {
    emit take;
  } finally {
    emits zeros(4 * 80, cf32);
  }
}

stream synchronise(): cf32 -> Symbol {
  var recent: cf32[kept];
  var detector = Detector(zeros(5, cf64), zeros(5));
  var now = 0;       # the samples so far
  var began = -1000; # the time of the latest frame
  var offsets = Offsets(0, 0, 0);
  var next = 0;      # where in `recent` each block completes a symbol
  repeat {
    let block = takes 80;
    push(recent, where(isfinite(block.real) & isfinite(block.imag), block, 0));
    now += 80;
    emit Symbol(ordinary, began, offsets, recent[next:next + 80]);
    let suspect = detect(detector, recent);
    if suspect == 0 or now - suspect < began + preamble_length { continue; }

    let start, preamble = locate(recent, kept - suspect);
    if not (preamble.likeness > least_likeness and preamble.focus > least_focus) { continue; }

    # The window begins about 6 samples before the symbol, which is 192 into the frame.
    began, offsets = now - kept + start + 6 - 192, preamble.offsets;
    let first = start - slack;
    emit Symbol(boundary, began, offsets, zeros(80, cf32));
    emit Symbol(training, began, offsets, recent[first:first + 80]);
    emit Symbol(training, began, offsets, recent[first + 64:first + 144]);
    # The window of the SIGNAL symbol comes after both and its own prefix, a block from now.
    next = first + 128 + 16 - 80;
  }
}
