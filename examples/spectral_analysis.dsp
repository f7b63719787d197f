# The squared magnitude of the spectrum of a signal's autocorrelation: 2 * len(x) - 1 bins.
# As written it takes quadratic time. But that spectrum is the power spectrum of the padded signal,
# up to a phase, so one transform does it all (wiener-khinchin).
#
#   dsp-opt run examples/spectral_analysis.dsp x=speech.wav -o spectrum.npy

def main(x: f32[]) {
  let autocorrelation = FIRFilterResponse(x, reverseInput(x));
  return square(fft1dreal(autocorrelation)) + square(fft1dimg(autocorrelation));
}
