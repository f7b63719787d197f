# A map is computed where it is read, unless that would repeat costly work.
# DEFINE: %{passes} = %mlir-opt --pass-pipeline='builtin.module(dsp-expand,dsp-fuse)'

# RUN: dsp-opt %s -O0 --entry chain | %{passes} \
# RUN:   | FileCheck %s --check-prefix=CHAIN --implicit-check-not=dsp.map
# CHAIN:      dsp.reduce
# CHAIN:        math.sin
# CHAIN-NEXT:   arith.addf
def chain(x: f32[]) { return sum(sin(reverse(x)) + 1); }

# RUN: dsp-opt %s -O0 --entry cheap | %{passes} \
# RUN:   | FileCheck %s --check-prefix=CHEAP --implicit-check-not=dsp.map
# CHEAP: dsp.map
# CHEAP-COUNT-2: arith.negf
def cheap(x: f32[]) {
  let y = -x;
  return y + reverse(y);
}

# RUN: dsp-opt %s -O0 --entry costly | %{passes} \
# RUN:   | FileCheck %s --check-prefix=COSTLY --implicit-check-not=math.exp
# COSTLY: %[[Y:.*]] = dsp.map
# COSTLY:   math.exp
# COSTLY: dsp.map
# COSTLY-COUNT-2: tensor.extract %[[Y]]
def costly(x: f32[]) {
  let y = exp(x);
  return y + reverse(y);
}
