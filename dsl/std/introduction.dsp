# The library
#
# Where numpy, `scipy.signal` or `scipy.fft` has a function, ours has its name, argument order,
# defaults and result. The library is written in the language, in `dsl/std/`, and
# `dsp-opt doc NAME` prints one entry of this page.
#
# A function's entry says where it departs from numpy or scipy. These departures hold throughout:
#
# - Types follow the [language's rules](language.md). `zeros`, `arange`, windows and designs are
#   weak unless they are given a `dtype`, and transforms keep the precision of their input.
# - An `axis` is one constant. A parameter that a signature leaves out, such as `out` or `workers`,
#   does not exist.
# - Complex numbers have no order.
# - The options of `mean`, `diff`, `find_peaks` and `dct` go by name only, because a second argument
#   means something else in a [classic program](classic.md).
#
# The names from DSP-MLIR can be called from any program. They keep the precision of the signal,
# truncate their counts, and accept run-time arguments.
