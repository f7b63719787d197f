# A file that ends too early says what was still expected.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

# CHECK: :[[@LINE+3]]:1: error: expected '}', but the file ends
def main() {
  print(1);
