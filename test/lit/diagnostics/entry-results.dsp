# Only numbers can leave a program.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

# CHECK: entry-results.dsp:{{[0-9:]+}}: error: expected numbers as the results of the entry point, found the string "done"
def main() {
  return "done";
}
