# The everyday commands. CMake does the building; this file only drives it.
#
#   make          build
#   make demo     filter a speech recording, and show which theorems fired
#   make test     run every test
#   make random   compare the evaluator, -O0 and -O2 on the random programs of SEEDS=0:10000
#   make install  install under PREFIX (/usr/local), which DESTDIR may stage elsewhere
#   make package  build a Debian package in PACKAGES (the build directory)
#   make sanitize run the unit and lit tests and the fuzz seeds under ASan and UBSan
#   make fuzz     run each fuzz target for SECONDS; TARGETS="npy table" picks from them
#   make bench    run the benchmark; SECTIONS="--quick fft fir:63" shortens it and picks from it
#   make docs     write docs/library.md from the comments in dsl/std, and docs/dialects
#   make lint     check formatting and run the linters
#   make format   reformat the C and C++
#   make clean    remove the build directories
#
# All but plain make, docs and clean first install the packages they need, if any are missing.
# WERROR=ON makes warnings errors, and stays in force for the build directory until WERROR=OFF.

BUILD ?= build
PACKAGES ?= $(BUILD)
PREFIX ?= /usr/local
JOBS ?= $(shell nproc 2>/dev/null || echo 2)
SEEDS ?= 0:10000
SECONDS ?= 600
RECORDING ?= /usr/share/sounds/freedesktop/stereo/audio-channel-front-center.oga

# Through the environment these may hold spaces and quotes.
export PREFIX DESTDIR

INSTALL_PACKAGES = scripts/install-packages
# The C++ glue must be compiled by clang, as MLIR was: type identities are spelled by the compiler.
CONFIGURE = cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING \
	-DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 \
	$(if $(WERROR),-DDSP_WERROR=$(WERROR))
COMPILE = cmake --build $(BUILD) --parallel $(JOBS)

.PHONY: all demo test random sanitize fuzz install package bench docs lint format clean
# The targets share one build directory.
.NOTPARALLEL:

all:
	$(CONFIGURE)
	$(COMPILE)

demo:
	@$(INSTALL_PACKAGES) build demo
	$(CONFIGURE)
	$(COMPILE) --target dsp-opt
	$(BUILD)/bin/dsp-opt run examples/equalizer.dsp x=$(RECORDING) --explain -o $(BUILD)/demo.wav
	@echo "The filtered recording is in $(BUILD)/demo.wav"

test:
	@$(INSTALL_PACKAGES) build demo test
	$(CONFIGURE) -DDSP_TESTS=ON
	$(COMPILE)
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error --parallel $(JOBS)

random:
	@$(INSTALL_PACKAGES) build test
	$(CONFIGURE) -DDSP_TESTS=ON
	$(COMPILE) --target dsp-opt dsp-trial
	DSP_OPT=$(BUILD)/bin/dsp-opt PYTHONPATH=test/python /usr/bin/python3 -B -m generator $(SEEDS) \
		--jobs $(JOBS) --keep $(BUILD)/faults

install:
	@$(INSTALL_PACKAGES) build
	$(CONFIGURE)
	$(COMPILE)
	umask 022 && cmake --install $(BUILD) --prefix "$$PREFIX"

package:
	@$(INSTALL_PACKAGES) build package
	$(CONFIGURE)
	$(COMPILE)
	umask 022 && cpack --config $(BUILD)/CPackConfig.cmake -B "$(PACKAGES)"

# These two have a build directory of their own.
sanitize fuzz: override BUILD := $(BUILD)-sanitize

sanitize:
	@$(INSTALL_PACKAGES) build test
	$(CONFIGURE) -DDSP_TESTS=ON -DDSP_SANITIZE=ON
	$(COMPILE)
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error --parallel $(JOBS) \
		--tests-regex '^(lit|unit_.*|runtime_.*|fuzz_.*)$$'

fuzz:
	@$(INSTALL_PACKAGES) build test
	$(CONFIGURE) -DDSP_TESTS=ON -DDSP_SANITIZE=ON
	$(COMPILE)
	/usr/bin/python3 -B test/fuzz/run.py $(BUILD) --seconds $(SECONDS) $(TARGETS)

bench:
	@$(INSTALL_PACKAGES) build bench
	$(CONFIGURE) -DDSP_BENCH=ON
	$(COMPILE) --target dsp-bench
	$(BUILD)/bin/dsp-bench $(SECTIONS)

docs:
	$(CONFIGURE)
	$(COMPILE) --target dsp-opt
	$(BUILD)/bin/dsp-opt doc > $(BUILD)/library.md
	mv $(BUILD)/library.md docs/library.md
	for file in dialect/*/*.td; do \
	  scripts/document-dialect $$file > docs/dialects/$$(basename $$(dirname $$file)).md || exit; \
	done

# clang-tidy needs every file's compile command and the generated headers, hence the full build.
lint:
	@$(INSTALL_PACKAGES) build test bench lint
	$(CONFIGURE) -DDSP_TESTS=ON -DDSP_BENCH=ON
	$(COMPILE)
	scripts/lint $(BUILD) $(JOBS)

format:
	@$(INSTALL_PACKAGES) lint
	git ls-files -z -- '*.c' '*.h' '*.cpp' | xargs -0 -r clang-format-22 -i

clean:
	rm -rf $(BUILD) $(BUILD)-sanitize
