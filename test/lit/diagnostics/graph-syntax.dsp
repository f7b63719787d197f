# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

actor late() {
  fire { }
  # CHECK-DAG: :[[@LINE+1]]:3: error: expected the end of the actor after its 'fire', found 'out'
  out y: f32;
}

actor unbounded() {
  # CHECK-DAG: :[[@LINE+1]]:9: error: expected 'in' and the parameter's values, found ';'
  sets p;
  fire { }
}

graph main() {
  # CHECK-DAG: :[[@LINE+1]]:13: error: the ports of a graph have no rate; that follows from its actors
  in x: f32 rate 2;
}
