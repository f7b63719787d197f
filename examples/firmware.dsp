# The spectrum of one frame, after a low-pass filter. It is small enough for a microcontroller:
#
#   dsp-opt build examples/firmware.dsp --target=thumbv7em-none-eabihf --cpu=cortex-m4 -o spectrum.o
def main(x: f32[256]) {
  return spectrum(smooth(x));
}

# The same on an endless signal, whose filter runs on from frame to frame. Use --entry live.
stream live(): f32 -> f32[129] {
  smooth() >>> spectra();
}

def smooth(x: f32[]) {
  return sosfilt(butter(4, 0.2, output = "sos"), x);
}

def spectrum(frame: f32[256]) {
  return abs(rfft(frame * hann(256)));
}

stream spectra(): f32 -> f32[129] {
  repeat {
    emit spectrum(takes 256);
  }
}
