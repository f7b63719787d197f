# An error shows its file, its line and a caret. Columns count characters, not bytes.
# RUN: not dsp-opt %s 2>&1 | FileCheck %s --strict-whitespace --match-full-lines

def main() {
  require(true, "µs", delai);
}

#      CHECK:{{.*}}excerpt.dsp:5:23: error: unknown name 'delai'{{.*}}
# CHECK-NEXT:  require(true, "µs", delai);
# CHECK-NEXT:                      ^
