# The items of the entry point come from outside, so it cannot be generic.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

stream main() { repeat { emit take; } }
