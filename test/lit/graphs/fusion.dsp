# RUN: dsp-opt %s --explain 2>%t.remarks | FileCheck %s
# RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
# RUN: dsp-opt %s --disable=actor-fusion | FileCheck %s --check-prefix=APART

actor header() { in x: i64; sets p in 1..20; sets q in 1..20; fire { p = x; q = x; } }
actor spread(p) { in x: f32; out y: f32 rate p; fire { y[:] = x; } }
actor gather(q) { in x: f32 rate q; out y: f32; fire { y = sum(x); } }

# REMARK: remark: [actor-fusion] 2 actors are one, whose firing is spread^q; gather^p
# CHECK: flow.cluster "spread+gather"
# CHECK-SAME: inputs = [{name = "spread.x", rate = {phases = array<i64: 1, 1>, times = ["q"]}
# CHECK-SAME: outputs = [{name = "gather.y", rate = {phases = array<i64: 1, 1>, times = ["p"]}
# APART-NOT: flow.cluster
graph main() {
  in sizes: i64;
  in x: f32;
  out y: f32;
  let head = header();
  sizes >>> head;
  x >>> spread(head.p) >>> gather(head.q) >>> y;
}
