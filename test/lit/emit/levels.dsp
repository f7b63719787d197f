# -O0 keeps a loop per operation, -O1 fuses scalar loops of fixed length, and -O2 adds vectors.
# DEFINE: %{loops} = FileCheck %s --implicit-check-not=affine.for
def main(x: f32[1024]) { return sqrt(-x); }

# RUN: dsp-opt %s --emit=mlir-affine -O0 | %{loops} --check-prefix=O0
# O0-COUNT-2: affine.for

# RUN: dsp-opt %s --emit=mlir-affine -O1 | %{loops} --check-prefix=O1
# RUN: dsp-opt %s --emit=mlir-affine --disable=vectorize | %{loops} --check-prefix=O1
# O1: affine.for
# O1:   math.sqrt {{.*}} : f32

# RUN: dsp-opt %s --emit=mlir-affine -O2 | %{loops} --check-prefix=O2
# O2: affine.for
# O2:   math.sqrt {{.*}} : vector<
