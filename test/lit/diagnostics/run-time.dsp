# A check that fails at run time has a position, and the values that made it fail.

# RUN: not dsp-opt run %s --entry add x=[1,2] y=[1,2,3] 2>&1 | FileCheck %s --check-prefix=ADD
def add(x: f32[], y: f32[]) {
  # ADD: :[[@LINE+1]]:12: error: the arrays differ in length: 2 and 3
  return x + y;
}

# RUN: not dsp-opt run %s --entry previous x=[1,2] 2>&1 | FileCheck %s --check-prefix=INDEX
def previous(x: f32[]) {
  # INDEX: :[[@LINE+1]]:{{[0-9]+}}: error: index -1 is out of range for length 2
  for i in 0..len(x) { print(x[i - 1]); }
}

# RUN: not dsp-opt run %s --entry fill x=[1,2,3] 2>&1 | FileCheck %s --check-prefix=SLICE
def fill(x: f32[]) {
  var y: f32[8];
  # SLICE: :[[@LINE+1]]:4: error: the slice has length 2, but its value has length 3
  y[0:2] = x;
  return y;
}

# RUN: not dsp-opt run %s --entry divide k=[1,0] 2>&1 | FileCheck %s --check-prefix=DIVIDE
def divide(k: i32[]) {
  # DIVIDE: :[[@LINE+1]]:12: error: integer division by zero
  return 6 // k;
}

# RUN: not dsp-opt run %s --entry power k=[1,-1] 2>&1 | FileCheck %s --check-prefix=POWER
def power(k: i32[]) {
  # POWER: :[[@LINE+1]]:12: error: an integer cannot be raised to a negative power; make the base a float
  return 2 ^ k;
}

# RUN: not dsp-opt run %s --entry design edges=[0.5,0.25] 2>&1 | FileCheck %s --check-prefix=DESIGN
def design(edges: f64[]) {
  # DESIGN: :[[@LINE+1]]:10: error: firwin: the cutoffs must increase
  return firwin(11, edges);
}

# RUN: not dsp-opt run %s --entry limit x=[0.5,1.25] 2>&1 | FileCheck %s --check-prefix=REQUIRE
def limit(x: f64[]) {
  # REQUIRE: :[[@LINE+1]]:3: error: the peak 1.25 of 2 samples clips
  require(x < 1, "the peak {} of {} samples clips", max(x), len(x));
}

# RUN: not dsp-opt run %s --entry huge n=[1e14] 2>&1 | FileCheck %s --check-prefix=MEMORY
def huge(n: f64[]) {
  # MEMORY: :[[@LINE+1]]:10: error: out of memory: an array of 100000000000000 numbers is too large
  return zeros(i64(n[0]));
}
