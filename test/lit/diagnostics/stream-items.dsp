# The types of items, and values that do not fit them.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

struct Pair { left: f32, right: f32 }

# CHECK-DAG: :[[@LINE+1]]:16: error: the lengths of an item must be known at compile time, and above 0
stream open(): f32[] -> f32 { }
# CHECK-DAG: :[[@LINE+1]]:16: error: an item has at most 15 axes
stream deep(): f32[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1] -> f32 { }
stream rows(): f32[n] -> f32[n] { emit take; }
stream pairs(): f32 -> Pair {
  # CHECK-DAG: :[[@LINE+1]]:3: error: expected an item of struct Pair, found i64
  emit 1;
  # CHECK-DAG: :[[@LINE+1]]:3: error: the fields hold different numbers of items: 2 and 3
  emits takes 2, takes 3;
}
stream frames(): f32 -> f32[4] {
  # CHECK-DAG: :[[@LINE+1]]:3: error: expected an item of f32[4], found f32[3]
  emit takes 3;
}
stream generic(): f32 -> f32 {
  # CHECK-DAG: :[[@LINE+1]]:5: error: expected numbers as an item, found the string "text"
  { emit "text"; } >>> repeat { take; }
  # CHECK-DAG: :[[@LINE+1]]:5: error: the lengths of an item must be known at compile time, and above 0
  { emit takes i64(take); } >>> repeat { take; }
  # CHECK-DAG: :[[@LINE+1]]:5: error: expected an array of items, found f32
  { emits take; } >>> repeat { take; }
  # CHECK-DAG: :[[@LINE+1]]:3: error: the length 'n' is not known, because the items here are f32
  rows();
}
stream main(): f32 -> u8 {
  # CHECK-DAG: :[[@LINE+1]]:3: error: the item is u8, and cannot take f32 implicitly; convert it with u8(...)
  emit take;
  # CHECK-DAG: :[[@LINE+1]]:3: error: the literal 256 does not fit in u8
  emit 256;
  # CHECK-DAG: :[[@LINE+1]]:3: error: expected an item of u8, found u8[2]; 'emits' hands on several
  emit u8(takes 2);
  # CHECK-DAG: :[[@LINE+1]]:3: error: expected an array of items of u8, found i64
  emits 1;
  # CHECK-DAG: :[[@LINE+1]]:9: error: the number of items must not be negative, but is -1
  takes -1;
  # CHECK-DAG: :[[@LINE+1]]:9: error: the number of items must be an integer, not f64; convert it with i64(...)
  takes 0.5;
}
