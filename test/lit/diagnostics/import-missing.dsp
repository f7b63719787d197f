# An import that cannot be read gives the path that was tried, and the cause.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

# CHECK: :[[@LINE+1]]:8: error: cannot import '{{.*}}diagnostics/absent.dsp': No such file or directory
import "absent.dsp";
