# Where only the magnitude of an autocorrelation's spectrum is used, nothing is convolved.
# DEFINE: %{passes} = %mlir-opt --pass-pipeline='builtin.module(canonicalize,dsp-wiener-khinchin)'

# RUN: dsp-opt %s -O0 --entry magnitude | %{passes} 2>&1 \
# RUN:   | FileCheck %s --check-prefix=MAGNITUDE
# MAGNITUDE:       remark: [wiener-khinchin] the spectrum of an autocorrelation is the signal's power spectrum
# MAGNITUDE-LABEL: func.func @magnitude
# MAGNITUDE-NOT:   dsp.conv
# MAGNITUDE:       dsp.dft
def magnitude(x: f32[]) { return abs(fft(convolve(x, reverse(x)))); }

# The real part depends on the phase ramp.
# RUN: dsp-opt %s -O0 --entry real_part | %{passes} | FileCheck %s --check-prefix=REAL
# REAL: dsp.conv
def real_part(x: f32[]) { return real(fft(convolve(x, reverse(x)))); }
