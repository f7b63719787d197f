"""Seeded random well-typed programs, and the comparison of the evaluator, -O0 and -O2 on them.

A family is a module whose `trial(rng)` makes a program with its inputs. `campaign` lists them, and
`python3 -m generator --help` describes the driver.
"""
