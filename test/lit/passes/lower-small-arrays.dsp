# A loop over a small fixed array is written out as vectors, so that every place is a constant.
# DEFINE: %{lower} = dsp-opt %s --emit=mlir-affine --cpu=haswell

# RUN: %{lower} --entry gather | FileCheck %s --check-prefix=GATHER --implicit-check-not=.for
# GATHER: vector.shuffle {{.*}} [3, 1, 4, 1, 5, 9, 2, 6] : vector<16xi8>
def gather(x: u8[16]) { return x[[3, 1, 4, 1, 5, 9, 2, 6]]; }

# An odd length takes ever shorter vectors.
# RUN: %{lower} --entry odd | FileCheck %s --check-prefix=ODD --implicit-check-not=.for
# ODD: vector<32xi8>
# ODD: vector<8xi8>
# ODD: vector<2xi8>
def odd(x: u8[43], y: u8[43]) { return add_sat(x, y); }

# RUN: %{lower} --entry flags | FileCheck %s --check-prefix=FLAGS --implicit-check-not=.for
# FLAGS: bitcast {{.*}} : vector<32xi1> to
def flags(x: i8[32]) { return sum(u32(x < 0) << u32(arange(32))); }

# RUN: %{lower} --entry odd --explain 2>&1 | FileCheck %s --check-prefix=REMARK
# REMARK: remark: [small-arrays] this loop is written out as 4 vectors

# RUN: %{lower} --entry odd --explain --disable=small-arrays 2>&1 \
# RUN:   | FileCheck %s --check-prefix=OFF --implicit-check-not=[small-arrays]
# OFF: .for
