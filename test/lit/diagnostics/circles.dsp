# Nothing may be defined by way of itself.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

let a = b + 1;
# CHECK-DAG: :[[@LINE+1]]:9: error: 'a' is defined in terms of itself
let b = a + 1;

# CHECK-DAG: :[[@LINE+1]]:22: note: in this call of 'pong'
def ping(n) { return pong(n); }
# CHECK-DAG: :[[@LINE+1]]:22: error: 'ping' calls itself, and recursion is not allowed
def pong(n) { return ping(n); }
# CHECK-DAG: :[[@LINE+1]]:19: error: 'second' is used before it has a value
def early(first = second, second = 1 + 1) { }

def main() {
  print(a);
  # CHECK-DAG: :[[@LINE+1]]:3: note: in this call of 'ping'
  ping(1);
  # CHECK-DAG: :[[@LINE+1]]:3: note: in this call of 'early'
  early();
}
