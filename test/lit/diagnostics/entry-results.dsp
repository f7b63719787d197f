# Only numbers can leave a program.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

# CHECK: : error: expected numbers as the results of the entry point, found a string
def main() {
  return "done";
}
