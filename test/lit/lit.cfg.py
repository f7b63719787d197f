"""Configures lit. From the repository's root, after `make`:

    /usr/lib/llvm-22/bin/lit -v test/lit/theorems

`--param build=DIR` names another build directory, and `--param llvm_tools=DIR` another LLVM.
`--param preload=FILE` names the sanitizers' runtime, for a plugin that was built with them.
"""

import os
import sys
from pathlib import Path

import lit.formats

# lit provides these two.
config = globals()["config"]
params = globals()["lit_config"].params

here = Path(__file__).resolve().parent
build = Path(params.get("build", here.parents[1] / "build")).resolve()
llvm_tools = params.get("llvm_tools", "/usr/lib/llvm-22/bin")
plugin = build / "lib/DspPlugin.so"
# A plugin that is preloaded too is still there when the report of a leak needs its symbols.
preload = params.get("preload")
mlir_opt = f"env LD_PRELOAD={preload}:{plugin} mlir-opt" if preload else "mlir-opt"

config.name = "dsp-opt"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".dsp", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(here)
config.test_exec_root = str(build / "test/lit")
config.environment["PATH"] = os.pathsep.join([str(build / "bin"), llvm_tools, os.environ["PATH"]])
# By default a finding ends the process as a bad program does, which `not` would accept.
config.environment["ASAN_OPTIONS"] = "abort_on_error=1"
config.environment["UBSAN_OPTIONS"] = "abort_on_error=1:print_stacktrace=1"

config.substitutions += [
    ("%python", sys.executable),
    # Stock mlir-opt with our plugin. It verifies the IR after every pass.
    ("%mlir-opt", f"{mlir_opt} --load-dialect-plugin={plugin} --load-pass-plugin={plugin}"),
    # FileCheck, for which a diagnostic that the test does not expect is a failure.
    ("%check-diagnostics",
     "FileCheck --implicit-check-not='{{: (error|warning|note|remark): }}'"),
]
