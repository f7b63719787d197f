"""Compares the evaluator, -O0 and -O2 on seeded random programs, and prints each fault."""

import argparse
import functools
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from generator.campaign import FAMILIES, Tally, family_of, run_seeds, trial_of

SEEDS_PER_TASK = 50


def seed_range(text):
    first, _, end = text.partition(":")
    return range(int(first), int(end or int(first) + 1))


def main():
    parser = argparse.ArgumentParser(prog="python3 -m generator", description=__doc__)
    parser.add_argument("seeds", nargs="+", type=seed_range, help="SEED, or FIRST:END without END")
    parser.add_argument("--family", action="append", choices=FAMILIES,
                        help="skip the seeds of other families")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--keep", type=Path, default="faults",
                        help="the folder for the files of programs that fail")
    parser.add_argument("--show", action="store_true", help="only print the programs")
    options = parser.parse_args()
    seeds = [seed for some in options.seeds for seed in some
             if family_of(seed) in (options.family or FAMILIES)]
    if options.show:
        print("\n".join(f"# seed {seed}\n{trial_of(seed).source}" for seed in seeds))
        return 0
    tasks = [seeds[first:first + SEEDS_PER_TASK] for first in range(0, len(seeds), SEEDS_PER_TASK)]
    total = Tally()
    with ProcessPoolExecutor(options.jobs) as pool:
        for tally in pool.map(functools.partial(run_seeds, keep=options.keep.absolute()), tasks):
            total.add(tally)
            for fault in tally.faults:
                print(fault, flush=True)
    print(total)
    return int(bool(total.faults))


if __name__ == "__main__":
    sys.exit(main())
