# The C interface allocates nothing: buffers share a work area whose size is known beforehand.
# DEFINE: %{passes} = %mlir-opt --pass-pipeline='builtin.module(dsp-lower,dsp-lower-affine,dsp-c-interface,canonicalize)'

# Four temporaries of 8000 bytes, of which two are live at a time. No theorem has run yet.
# RUN: dsp-opt %s -O0 --entry shared | %{passes} \
# RUN:   | FileCheck %s --check-prefix=SHARED --implicit-check-not=memref.alloc
# SHARED-LABEL: @shared_work_size() -> index
# SHARED-NEXT:    arith.constant 16000 : index
# SHARED-LABEL: @shared(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: !llvm.ptr) -> i32
def shared(x: f32[2000]) { return reverse(reverse(reverse(reverse(reverse(x))))); }

# RUN: dsp-opt %s -O0 --entry small | %{passes} | FileCheck %s --check-prefix=STACK
# STACK-LABEL: @small_work_size
# STACK-NEXT:    arith.constant 0 : index
# STACK:       memref.alloca() {{.*}} : memref<16xf32>
def small(x: f32[16]) { return reverse(reverse(x)); }

# A length that depends on the data gives a bound, and the function a pointer for the count.
# RUN: dsp-opt %s -O0 --entry bounded | %{passes} | FileCheck %s --check-prefix=BOUNDED
# BOUNDED-LABEL: @bounded_result_len
# BOUNDED-NEXT:    arith.constant 100 : index
# BOUNDED-LABEL: @bounded(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: !llvm.ptr, %arg3: !llvm.ptr)
def bounded(n: i64[1]) { return zeros(minimum(n[0], 100)); }

# RUN: dsp-opt %s -O0 --entry unbounded | not %{passes} 2>&1 | FileCheck %s --check-prefix=UNBOUNDED
# UNBOUNDED: error: the length of this array depends on the data and has no bound
def unbounded(n: i64[1]) { return zeros(n[0]); }
