# The paper's Figure 7: fusing the two ends around a third actor would deadlock.
# RUN: dsp-opt %s --explain 2>&1 >/dev/null | FileCheck %s

actor a() { in x: f32; out y: f32; fire { y = x; } }
actor b() { in x: f32 rate 100000; out y: f32 rate 100000; fire { y = reverse(x); } }
actor c() { in near: f32; in far: f32; out y: f32; fire { y = near + far; } }

graph main(): f32 -> f32 {
  let first, last = a(), c();
  in >>> first;
  # CHECK-DAG: :[[@LINE+1]]:9: remark: [actor-fusion missed] 'first' and 'last' stay apart: a path between them passes through 'b'
  first >>> last.near;
  # CHECK-DAG: :[[@LINE+1]]:9: remark: [actor-fusion missed] 'first' and 'b' stay apart: too many tokens would lie between them
  first >>> b() >>> last.far;
  last >>> out;
}
