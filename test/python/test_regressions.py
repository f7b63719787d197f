"""Programs that were compiled wrongly or crashed, each reduced from a random one."""

import numpy as np
import pytest

from harness import ALL_LEVELS


def test_unused_reduction_of_a_map(dsp):
    dsp.compare({"unused_product(f, n)": 1}, {"f": np.arange(4), "n": 1}, types={"f": "i64[4]"},
                levels=ALL_LEVELS, definitions="""
        def unused_product(f, n) {
          var g = f;
          g[n % 4] = f @ where(n % 2 == 1, f, f);
          return n;
        }
    """)


def test_map_of_a_matrix_product_writes_every_row(dsp):
    product = np.subtract.outer([0, 1, 2], [2, 2, 2]) @ np.subtract.outer([2, 1, 0], [1, 2, 0])
    dsp.compare({
        "(([0, 1, 2][:, none] - [2, 2, 2]) @ ([2, 1, 0][:, none] - [1, 2, 0])) % 7": product % 7,
    }, levels=ALL_LEVELS)


def test_result_stays_whole_when_a_slice_reads_part_of_it(dsp):
    dsp.compare({"sliced()": np.arange(1, 6, dtype=complex)}, levels=ALL_LEVELS, definitions="""
        def sliced() {
          let whole = cf64([1, 2, 3, 4, 5]);
          let part = whole[::-2];
          return whole;
        }
    """)


def test_window_flag_that_is_no_number(dsp):
    dsp.run('def main() { return hann(8, "hann"); }', status=1).assert_error("must be a scalar")


def test_library_refuses_a_wrong_argument_inside_a_loop(dsp):
    program = "def main(n: i64 = 1) { for i in 0..n { print(reverse(none)); } }"
    dsp.run(program, status=1).assert_error("expected an array")


@pytest.mark.parametrize("level", ALL_LEVELS)
@pytest.mark.parametrize("turn", ["for i in 0..0 { emit take; }", "for i in 0..n { emit take; }",
                                  "emits takes n;"])
def test_repeat_that_moves_no_item(dsp, turn, level):
    program = f"stream main(n: i64): i64 -> i64 {{\n  repeat {{ {turn} }}\n}}"
    outcome = dsp.run(program, {"in": "[1,2]", "n": 0}, level, status=1)
    outcome.assert_error("takes and emits no items", line=2)
