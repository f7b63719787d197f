# A function that nothing calls is checked if its types are known; an arm that is not taken is not.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

# CHECK: :[[@LINE+1]]:34: error: unknown name 'missing'
def typed(x: f32[]) { return x + missing; }
def generic(x) { return x + missing; }

def main() {
  if false { print(missing); }
}
