# The shape in a declaration is a list of integers.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

def main() {
  # CHECK: :[[@LINE+1]]:12: error: expected a length, found 'n'
  var a<2, n> = [1, 2];
  # CHECK: :[[@LINE+1]]:11: error: expected '>', found '='
  var b<2 = [1, 2];
  # CHECK: :[[@LINE+1]]:11: error: expected '=', found ';'
  var c<2>;
}
