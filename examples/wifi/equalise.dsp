# Equalising: turns symbols into the points that were sent, and follows the phase of the carrier
# and the transmitter's clock by the pilots.

import "standard.dsp";
import "synchronise.dsp";

# The carrier in each bin of a transform.
let carrier_of_bin = f32((arange(64) + 32) % 64 - 32);

# A carrier's mean power is 0.6. Less than this power in a bin harms no rate.
let least_disturbance = 1e-3;

struct Channel {
  offsets: Offsets,
  correction: cf32[64], # the gain, and the rotation that undoes the frequency offset in a window
  response: cf32[64],   # by bin, and 0 where there is no carrier
  quality: f32[64],     # by bin: the power of the response, less where there is interference
  leak: cf32,           # the transmitter's carrier, in bin 0
  noise: f32,           # its power in one bin
}

# For each bin, the sum of the two on either side.
def neighbours(x) {
  let ring = concatenate((x[-2:], x, x[:2]));
  return ring[:-4] + ring[1:-3] + ring[3:-1] + ring[4:];
}

# The transform of a symbol's window, `slip` samples late.
def bins_of(symbol: Symbol, dc, correction, slip = 0) {
  let window: cf32[64] = symbol.samples[slack + slip:slack + slip + 64];
  return fft((window - dc) * correction);
}

# From 1 down, for each bin: how little its `noise` exceeds that of most others.
def cleanness(noise, used) {
  let local = (neighbours(noise) + noise) / (neighbours(used) + used + 1e-9) + least_disturbance;
  let usual = 52 / sum(used / local);
  return minimum(3 * usual / local, 1);
}

# The channel, from the two long training symbols.
def estimate_channel(one: Symbol, two: Symbol) {
  let offsets = one.offsets;
  let correction = offsets.gain * phasor(-offsets.frequency * f32(arange(64)));
  let first = bins_of(one, offsets.dc, correction);
  let second = bins_of(two, offsets.dc, correction) * phasor(-64 * offsets.frequency);
  let sent = f32(long_bins);
  let used = abs(sent);
  let raw = (first + second) * (sent / 2);
  let noises = squared(first - second) * used / 2;
  let noise = sum(noises) / 52;

  # Without the mean delay, neighbouring carriers are alike. Each moves towards the mean of its
  # neighbours as far as noise explains the difference, so a channel with long echoes is left alone.
  let delay = phasor(angle(sum(raw[1:] * conj(raw[:-1]))) * carrier_of_bin);
  let level = raw * conj(delay);
  let difference = neighbours(level) * (used / maximum(neighbours(used), 1)) - level;
  let share = minimum(52 * noise / 2 / (sum(squared(difference)) + 1e-12), 1);
  let response = (level + share * difference) * delay;
  let quality = squared(response) * cleanness(noises, used);
  return Channel(offsets, correction, response, quality, (first[0] + second[0]) / 2, noise + 1e-9);
}

# A Kalman filter for a quantity that changes at a nearly steady rate.
struct Track {
  value: f32,
  rate: f32, # per symbol
  value_variance: f32,
  covariance: f32,
  rate_variance: f32,
}

# Moves on by a symbol, in which the value and the rate wander by these standard deviations.
def predict(ref track: Track, wander, rate_wander) {
  track.value += track.rate;
  track.value_variance += 2 * track.covariance + track.rate_variance + wander^2;
  track.covariance += track.rate_variance;
  track.rate_variance += rate_wander^2;
}

# Takes in a measurement of the value's error.
def correct(ref track: Track, error, variance) {
  let scale = 1 / (track.value_variance + variance);
  track.value += track.value_variance * scale * error;
  track.rate += track.covariance * scale * error;
  track.rate_variance -= track.covariance^2 * scale;
  track.value_variance *= variance * scale;
  track.covariance *= variance * scale;
}

# phasor(offset + slope * carrier) for each bin, as the products of two short tables.
def ramp(offset, slope) {
  let coarse = phasor(offset + slope * carrier_of_bin[::8]);
  let fine = phasor(slope * carrier_of_bin[:8]);
  return ravel(outer(coarse, fine));
}

# Bin 0 has no carrier, so an `excess` there that noise does not explain shows that the DC has
# moved. The frequency correction spreads the DC over the other bins too, and may leave too
# little in bin 0 to go by.
def follow_dc(ref dc, ref bins, excess, channel: Channel) {
  if squared(excess) > 8 * (channel.noise + least_disturbance) {
    let spread = fft(channel.correction / channel.offsets.gain);
    let step = excess * conj(spread[0]) / (squared(spread[0]) + 8^2);
    bins -= step * spread;
    dc += step / channel.offsets.gain;
  }
}

struct Points {
  interrupted: bool, # by the next preamble
  values: cf32[64],  # by bin
}

# The symbols that follow the training, from the SIGNAL symbol on.
stream equalise(channel: Channel): Symbol -> Points {
  let inverse = conj(channel.response) * (1 / (squared(channel.response) + 1e-12));

  # The pilots count by their power. A delay of one sample turns each by its `lever`.
  let expected = conj(channel.response[pilot_carriers % 64]) * f32(pilot_values);
  let power = squared(expected) + 1e-12;
  let lever = f32(-2 * pi / 64 * pilot_carriers);
  let arm = lever - sum(power * lever) / sum(power);
  let inertia = sum(power * arm^2);
  let phase_noise = channel.noise / (2 * sum(power));
  let delay_noise = channel.noise / (2 * inertia);

  # The phase is in radians at the start of a window, and the delay in samples. The first step
  # leads from the second training symbol to the SIGNAL symbol.
  let frequency = channel.offsets.frequency;
  var phase = Track(64 * frequency, 80 * frequency, phase_noise / 2, 0, phase_noise / 4 + 0.02^2);
  var delay = Track(0, 0, delay_noise / 4, 0, (80 * 50e-6)^2);
  var level = f32(1);
  var dc = channel.offsets.dc;
  var count = 0;
  repeat {
    let symbol = take;
    predict(phase, 0.03, 0.003);
    predict(delay, 0.001, 0);
    let slip = clip(i64(delay.value), -slack, slack);
    var bins = bins_of(symbol, dc, channel.correction, slip);

    let slipped = f32(slip);
    let predicted = phasor(phase.value + frequency * slipped + (delay.value - slipped) * lever);
    let polarity = f32(pilot_polarity[count % 127]);
    let pilots = bins[pilot_carriers % 64] * expected * conj(predicted) * polarity;
    let common = sum(pilots);
    let size = sqrt(squared(common)) + 1e-12;
    correct(phase, angle(common), phase_noise);
    correct(delay, sum(imag(pilots * conj(common)) * arm) / (size * inertia), delay_noise);
    level += (size / sum(power) - level) / 16;
    phase.value -= 2 * pi * rint(phase.value / (2 * pi));
    count += 1;

    let turn = ramp(-phase.value - frequency * slipped, 2 * pi / 64 * (delay.value - slipped));
    follow_dc(dc, bins, bins[0] - channel.leak * level * conj(turn[0]), channel);
    emit Points(symbol.kind == boundary, bins * inverse * turn * (1 / level));
  }
}
