# What is read in part is computed in part.
# DEFINE: %{passes} = %mlir-opt --pass-pipeline='builtin.module(canonicalize,dsp-demand,canonicalize)'

# RUN: dsp-opt %s -O0 --entry cascade | %{passes} 2>&1 | FileCheck %s --check-prefix=CASCADE
# CASCADE:       remark: [demand] only the stretch of the filter's output that is used is computed
# CASCADE-LABEL: func.func @cascade
# CASCADE:       dsp.conv %arg0, %arg1 offset %c492 length %c108
# CASCADE:       dsp.conv %{{.*}}, %arg1 offset %c8 length %c100
def cascade(x: f32[1000], h: f32[9]) { return fir(abs(fir(x, h)), h)[500:600]; }

# RUN: dsp-opt %s -O0 --entry prefix | %{passes} 2>&1 | FileCheck %s --check-prefix=PREFIX
# PREFIX: remark: [demand] the filter stops after the last output that is used
# PREFIX: dsp.iir {{.*}} : tensor<21xf32>
def prefix(x: f32[1000]) {
  let y = lfilter([1], [1, 0.5], x);
  return y[20] - y[10];
}

# RUN: dsp-opt %s -O0 --entry one_bin | %{passes} 2>&1 | FileCheck %s --check-prefix=ONE
# ONE:       remark: [demand] only the bins that are used are computed, at most 1
# ONE-LABEL: func.func @one_bin
# ONE-NOT:   dsp.dft
def one_bin(x: f32[1024]) {
  let X = rfft(x);
  return real(X)[5]^2 + imag(X)[5]^2;
}

# RUN: dsp-opt %s -O0 --entry many_bins | %{passes} 2>&1 | FileCheck %s --check-prefix=MANY
# MANY:       remark: [demand missed] the whole transform costs less than 40 of its bins
# MANY-LABEL: func.func @many_bins
# MANY:       dsp.dft
def many_bins(x: f32[1024]) { return rfft(x)[:40]; }
