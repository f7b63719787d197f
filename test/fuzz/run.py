"""Runs fuzz targets one after another, in BUILD/test/fuzz/TARGET.

That folder keeps the corpus between runs, and any input that has failed.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

import seeds

# An input is a fault if it takes this long or this much, small as it is.
LIMITS = ["-timeout=25", "-malloc_limit_mb=512", "-rss_limit_mb=4096"]


def write_seeds(folder, inputs):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for number, content in enumerate(inputs):
        (folder / f"{number:03}").write_bytes(content)


def run(build, target, seconds):
    """Returns whether all was well."""
    folder = build / "test/fuzz" / target
    write_seeds(folder / "seeds", seeds.TARGETS[target](build / "bin/dsp-opt"))
    dictionary = Path(__file__).resolve().parent / "dictionaries" / f"{target}.dict"
    options = [*LIMITS, f"-dict={dictionary}", "-close_fd_mask=3", "-print_final_stats=1",
               "-print_funcs=0"]
    if seconds:
        (folder / "corpus").mkdir(exist_ok=True)
        options += [f"-max_total_time={seconds}", "corpus"]
    else:
        options += ["-runs=0", "-seed=1"]
    print(f"Running {target} in {folder}", flush=True)
    command = [build / f"bin/fuzz_{target}", *options, "seeds"]
    return subprocess.run(command, cwd=folder).returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build directory with DSP_SANITIZE")
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(seeds.TARGETS)}; by default all")
    parser.add_argument("--seconds", type=int, default=0, help="for each; 0 only runs the seeds")
    arguments = parser.parse_intermixed_args()
    for unknown in set(arguments.targets) - set(seeds.TARGETS):
        parser.error(f"there is no target '{unknown}'")
    failed = [target for target in arguments.targets or seeds.TARGETS
              if not run(arguments.build.resolve(), target, arguments.seconds)]
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
