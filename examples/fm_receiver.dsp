# A mono broadcast FM receiver, from IQ samples at 960 kHz, centred on the station, to audio at
# 48 kHz. The de-emphasis is 75 microseconds in the Americas; elsewhere, give tau=50e-6.
#
#   dsp-opt run examples/fm_receiver.dsp iq=station.cf32 -o audio.wav

let deviation = 75e3;

def main(iq: cf32[], tau: f64 = 75e-6, fs: f64 = 960e3) {
  # Keep the station's 200 kHz, and drop its neighbours.
  let channel = resample_poly(iq, 1, 4, window = firwin(97, 100e3, fs = fs));
  let channel_rate = fs / 4;

  # The message is the frequency: the angle through which the signal turns in a sample.
  let turn = angle(channel[1:] * conj(channel[:-1]));
  let message = turn * channel_rate / (2 * pi * deviation);

  # One pole undoes the transmitter's treble boost.
  let pole = exp(-1 / (tau * channel_rate));
  let flat = lfilter([1 - pole], [1, -pole], message);

  # Audio ends at 15 kHz, below the stereo pilot at 19 kHz.
  return resample_poly(flat, 1, 5, window = firwin(201, 16.5e3, fs = channel_rate));
}
