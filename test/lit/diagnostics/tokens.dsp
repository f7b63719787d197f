# Each malformed token is reported once, and the parser adds nothing to it.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

def main() {
  # CHECK: :[[@LINE+1]]:11: error: malformed number '12abc'
  let a = 12abc;
  # CHECK: :[[@LINE+1]]:11: error: malformed number '0x'
  let b = 0x;
  # CHECK: :[[@LINE+1]]:11: error: 64 bits cannot hold the integer '18446744073709551616'
  let c = 18446744073709551616;
  # CHECK: :[[@LINE+1]]:13: error: unexpected character '$'
  let d = 1 $ 2;
  # CHECK: :[[@LINE+1]]:13: error: unexpected character '×'
  let e = 2 × 3;
  # CHECK: :[[@LINE+1]]:11: error: no closing quote ends the string '"open;'
  let f = "open;
}
