"""An installed tree does every job by itself.

It is the one under $DSP_PREFIX, or else this build, installed and then moved.
"""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import signal
from scipy.io import wavfile

from harness import DSP_OPT, MLIR_OPT, Workspace, assert_matches, noise
from recordings import SPEECH_FILE, SPEECH_RATE, speech

pytestmark = pytest.mark.filterwarnings("ignore::scipy.io.wavfile.WavFileWarning")

DOUBLE = "def main(x: f32[]) { return 2 * x; }"

# Builds its first argument into its second.
CLIENT = """
#include <dspopt.h>

static void show(void *user, const DspoptDiagnostic *diagnostic) {
  fprintf(user, "%s\\n", diagnostic->message);
}

int main(int argc, char **argv) {
  DspoptCompiler *compiler = dspopt_create(show, stderr);
  bool built = argc == 3 && dspopt_load_file(compiler, argv[1]) && dspopt_build(compiler, argv[2]);
  dspopt_destroy(compiler);
  return !built;
}
"""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    if "DSP_PREFIX" in os.environ:
        return Path(os.environ["DSP_PREFIX"])
    place = Workspace(tmp_path_factory.mktemp("prefix"))
    place.execute("cmake", "--install", DSP_OPT.parent.parent, "--prefix", place / "first")
    return (place / "first").rename(place / "moved here")


@pytest.fixture
def tool(prefix):
    return prefix / "bin/dsp-opt"


@pytest.fixture
def examples(prefix):
    return prefix / "share/doc/dsp-opt/examples"


def assert_lowpassed(path):
    rate, y = wavfile.read(path)
    assert rate == SPEECH_RATE
    expected = signal.lfilter(signal.firwin(101, 2000, fs=SPEECH_RATE), 1, speech())
    assert_matches(y, np.float32(expected))


def assert_doubles(dsp, executable):
    assert dsp.run_built(executable, {"x": "[1,2]"}).printed == ["2", "4"]


def configure(dsp, prefix, *options, status=0):
    return dsp.execute("cmake", "-S", "my project", "-B", "my build", "-DCMAKE_C_COMPILER=gcc",
                       f"-DCMAKE_PREFIX_PATH={prefix}", *options, status=status)


def write_project(dsp, commands):
    dsp.write("my project/CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\n"
              f"project(mine C)\nfind_package(dsp-opt REQUIRED)\n{commands}\n")


def build(dsp):
    return dsp.execute("cmake", "--build", "my build").stdout


def test_filters_a_recording(dsp, tool, examples):
    dsp.execute(tool, "run", examples / "lowpass.dsp", f"x={SPEECH_FILE}", "cutoff=2000",
                "-o", "clean.wav")
    assert_lowpassed(dsp / "clean.wav")


def test_builds_an_executable_through_a_link(dsp, tool, examples):
    (dsp / "link").symlink_to(tool)
    dsp.execute("./link", "build", examples / "lowpass.dsp", "cutoff=2000", "-o", "lowpass")
    dsp.run_built("lowpass", {"x": SPEECH_FILE}, "-o", "clean.wav")
    assert_lowpassed(dsp / "clean.wav")


def test_loads_its_own_library(dsp, prefix, tool):
    loaded = re.search(r"libdspopt\S* => (.*) \(", dsp.execute("ldd", tool).stdout).group(1)
    assert Path(loaded).samefile(prefix / "lib/libdspopt.so.0")


def test_library_finds_the_runtime_by_a_relative_link(dsp, prefix):
    (dsp / "link.so").symlink_to(prefix / "lib/libdspopt.so.0")
    dsp.write("elsewhere/double.dsp", DOUBLE)
    dsp.execute(sys.executable, "-c", """if True:
        import ctypes, os
        library = ctypes.CDLL("./link.so")
        os.chdir("elsewhere")
        library.dspopt_create.restype = ctypes.c_void_p
        compiler = ctypes.c_void_p(library.dspopt_create(None, None))
        library.dspopt_load_file(compiler, b"double.dsp")
        library.dspopt_build(compiler, b"double")""")
    assert_doubles(dsp, "elsewhere/double")


def test_python_module(dsp, prefix, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(prefix / "lib/python3/dist-packages"))
    script = f"import dspopt, numpy; print(*dspopt.compile({DOUBLE!r})(numpy.float32([1, 2])))"
    assert dsp.execute(sys.executable, "-c", script).printed == ["2.0", "4.0"]


def test_pkg_config(dsp, prefix, monkeypatch):
    monkeypatch.setenv("PKG_CONFIG_PATH", str(prefix / "lib/pkgconfig"))
    flags = shlex.split(dsp.execute("pkg-config", "--cflags", "--libs", "dspopt").stdout)
    dsp.execute("gcc", dsp.write("client.c", CLIENT), *flags, "-o", "client")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(prefix / "lib"))
    dsp.execute("./client", dsp.write("double.dsp", DOUBLE), "double")
    assert_doubles(dsp, "double")


def test_plugin(dsp, prefix, tool, examples):
    written = dsp.execute(tool, examples / "energy.dsp", "-O0").stdout
    rewritten = dsp.execute(MLIR_OPT, f"--load-dialect-plugin={prefix}/lib/DspPlugin.so",
                            "--canonicalize", dsp.write("energy.mlir", written)).stdout
    assert "dsp.dft" in written
    assert "dsp.reduce" in rewritten and "dsp.dft" not in rewritten


def test_man_page_has_every_option(dsp, prefix, tool):
    options = re.compile(r"(?<![\w-])--?[a-zA-Z][\w-]*")
    page = (prefix / "share/man/man1/dsp-opt.1").read_text()
    plain = re.sub(r"\\f[BIRP]|\\[,/]", "", page).replace("\\-", "-")
    listed = set(options.findall(dsp.execute(tool, "--help").stdout))
    assert "--explain" in listed
    assert listed - set(options.findall(plain)) == set()


def test_manual_and_licence(examples):
    assert "Apache" in (examples.parent / "LICENSE").read_text()
    for link in re.findall(r"\]\((docs/[^)#]+)", (examples.parent / "README.md").read_text()):
        assert (examples.parent / link).exists()


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_cmake_example(dsp, prefix, examples, generator):
    def assert_filters(band):
        dsp.execute("sh", "-c", "'my build/telephone' -6 < x.f32 > y.f32")
        sos = signal.butter(4, band, "bandpass", fs=SPEECH_RATE, output="sos")
        expected = signal.sosfilt(sos, speech()) * 10 ** (-6 / 20)
        assert_matches(np.fromfile(dsp / "y.f32", np.float32), np.float32(expected))

    speech().tofile(dsp / "x.f32")
    shutil.copytree(examples / "cmake", dsp / "my project")
    configure(dsp, prefix, "-G", generator, "-DCMAKE_C_FLAGS=-Wall -Wextra -Werror")
    assert "voice.o" in build(dsp)
    assert_filters([300, 3400])
    assert "voice.o" not in build(dsp)

    imported = dsp / "my project/band.dsp"
    imported.write_text(imported.read_text().replace("3400", "2000"))
    build(dsp)
    assert_filters([300, 2000])


def test_cmake_options_and_imported_library(dsp, prefix):
    dsp.write("my project/scale.dsp", """
        def scaled(x: f32[], gain: f32[1], offset: f32 = 0) {
          return irfft(rfft(x), len(x)) * gain + offset;
        }""")
    dsp.write("my project/gain.txt", "3\n")
    dsp.write("my project/client.c", CLIENT)
    dsp.write("my project/main.c", """
        #include "scale.h"
        #include <stdio.h>
        #include <stdlib.h>
        int main(void) {
          float x[64], y[64];
          if (fread(x, sizeof x, 1, fopen("x.f32", "rb")) != 1 ||
              rescale(x, 64, 1, y, aligned_alloc(64, rescale_work_size(64, 1))) != 0)
            return 1;
          return fwrite(y, sizeof y, 1, fopen("y.f32", "wb")) != 1;
        }""")
    write_project(dsp, """
        dsp_add_library(scale scale.dsp ENTRY scaled PARAMETERS gain=gain.txt RUNTIME offset
                        OPTIONS --name rescale --fft=fftw --threads=2)
        add_executable(main main.c)
        target_link_libraries(main PRIVATE scale)
        add_executable(client client.c)
        target_link_libraries(client PRIVATE dsp-opt::dspopt)""")
    configure(dsp, prefix, "-G", "Ninja")
    x = noise(64, "f32")
    x.tofile(dsp / "x.f32")
    for gain in 3, 5:
        dsp.write("my project/gain.txt", f"{gain}\n")
        build(dsp)
        dsp.execute("my build/main")
        assert_matches(np.fromfile(dsp / "y.f32", np.float32), x * gain + 1)
    dsp.execute("my build/client", dsp.write("double.dsp", DOUBLE), "double")
    assert_doubles(dsp, "double")


def test_cmake_cross_compiles(dsp, prefix):
    firmware = ("-G", "Ninja", "-DCMAKE_SYSTEM_NAME=Generic", "-Werror=dev",
                "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY")
    dsp.write("my project/double.dsp", DOUBLE)
    write_project(dsp, "dsp_add_library(twice double.dsp)")
    assert "needs TARGET" in configure(dsp, prefix, *firmware, status=1).stderr

    write_project(dsp, "dsp_add_library(twice double.dsp TARGET thumbv7em-none-eabihf "
                       "CPU cortex-m4)")
    configure(dsp, prefix, *firmware)
    build(dsp)
    assert "cortex-m4" in dsp.execute("readelf", "--arch-specific", "my build/libtwice.a").stdout
