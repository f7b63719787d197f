# The items of the entry point come from outside, so it cannot be generic.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

# CHECK-DAG: :[[@LINE+1]]:8: error: 'main' needs the types of its items, as in ': f32 -> f32', because it is the entry point
stream main() { repeat { emit take; } }
