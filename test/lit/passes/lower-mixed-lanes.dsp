# Where nothing tells the lanes apart, complex numbers are parted without crossing 16 bytes.
# DEFINE: %{lower} = dsp-opt %s --emit=mlir-affine --cpu=haswell

# RUN: %{lower} --entry product | FileCheck %s --check-prefix=MIXED
# MIXED: vector.shuffle {{.*}} [0, 2, 8, 10, 4, 6, 12, 14]
def product(x: cf32[]) { return x * x; }

# RUN: %{lower} --entry real_part | FileCheck %s --check-prefix=ORDERED
# ORDERED: vector.shuffle {{.*}} [0, 2, 4, 6, 8, 10, 12, 14]
def real_part(x: cf32[]) { return x.real; }
