# A filter and the changes of rate around it are one operation.
# DEFINE: %{passes} = %mlir-opt --pass-pipeline='builtin.module(canonicalize,dsp-polyphase,canonicalize)'

# RUN: dsp-opt %s -O0 --entry both | %{passes} 2>&1 | FileCheck %s --check-prefix=BOTH
# BOTH:       remark: [polyphase] the filter computes only the outputs that are kept, and skips the zeros
# BOTH-LABEL: func.func @both
# BOTH-NOT:   dsp.upsample
# BOTH:       %[[Y:.*]] = dsp.upfirdn %arg0, %arg1 up %c3 down %c2 offset %c1 length %c150
# BOTH-NEXT:  return %[[Y]]
def both(x: f32[100], h: f32[9]) { return fir(upsample(x, 3), h)[1::2]; }

# RUN: dsp-opt %s -O0 --entry shared | %{passes} 2>&1 | FileCheck %s --check-prefix=SHARED
# SHARED:       remark: [polyphase missed] the filter's output is also used at its own rate
# SHARED-LABEL: func.func @shared
# SHARED-NOT:   dsp.upfirdn
def shared(x: f32[100], h: f32[9]) {
  let y = fir(x, h);
  return y, downsample(y, 2);
}
