# A missing entry point suggests a near name, or else the option that names another.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s --check-prefix=NEAR
# RUN: not dsp-opt %s --entry process 2>&1 | %check-diagnostics %s --check-prefix=FAR

# NEAR: :1:1: error: there is no function 'main' to start from; did you mean 'mian'?
# FAR: :1:1: error: there is no function 'process' to start from; define it, or name another with --entry
def mian() { }
