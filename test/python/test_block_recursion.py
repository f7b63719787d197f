"""Recursive filters in blocks give what the plain recursion gives, and fall silent."""

import numpy as np
import pytest
from scipy import signal

from harness import FLOATS, assert_matches, like, noise, signals
from test_c_interface import check_filter

PLAIN = "--disable=block-recursion"
# Around a block, a tile of either precision, and where run-time responses start to pay.
LENGTHS = (0, 1, 7, 8, 15, 16, 17, 383, 384, 511, 513, 1023, 1024, 1025, 1536, 5003)


def butter(order, cutoff=0.3):
    return signal.butter(order, cutoff, output="sos")


def filtered(sos, x):
    return like(x, signal.sosfilt(sos, x.astype(np.result_type(x, np.float64))))


def cases_of(designs):
    return {f"sosfilt({sos.tolist()}, x)": lambda x, sos=sos: filtered(sos, x) if len(x) else x
            for sos in designs}


@pytest.mark.parametrize("element, flags", [
    *((element, []) for element in FLOATS),
    ("f32", ["--cpu=x86-64"]), ("f64", ["--cpu=x86-64"]), ("cf32", [PLAIN]),
])
def test_constant_sections(dsp, element, flags):
    """One section, a small group, padded groups, and a section of order 1."""
    cases = cases_of([butter(2), butter(4), butter(10)])
    cases["lfilter([2, 1], [4, -3], x)"] = (
        lambda x: filtered([[0.5, 0.25, 0, 1, -0.75, 0]], x) if len(x) else x)
    dsp.compare(cases, signals("x", element, LENGTHS), levels=["-O2"], flags=flags)


def test_single_precision_signal_with_a_wide_recursion(dsp):
    dsp.compare(cases_of([butter(2, 0.001), butter(6, 0.001)]),
                signals("x", ("f32", "cf32"), LENGTHS[::3]), levels=["-O2"], ulps=2)


@pytest.mark.parametrize("element, flags", [("f32", ["--disable=widen"]), ("cf64", [])])
def test_run_time_sections_and_state(dsp, element, flags):
    def reference(part):
        return lambda sos, x, zi: like(x, signal.sosfilt(sos, x, zi=zi)[part])
    inputs = [{"x": x, "sos": like(x, butter(2 * count)), "zi": noise((count, 2), element) / 99}
              for count in (1, 4, 5) for x in (noise(n, element) for n in (383, 1536, 2051))]
    dsp.compare({f"sosfilt(sos, x, zi = zi).{part}": reference(part) for part in (0, 1)}, inputs,
                levels=["-O2"], flags=flags, ulps=1000)


def test_channels_share_run_time_responses(dsp):
    dsp.compare({"sosfilt(sos, x, 0)": lambda sos, x: signal.sosfilt(sos, x, 0)},
                signals("x", "f64", [(9, 2), (1100, 3), (40, 1)], sos=butter(6)), levels=["-O2"])


@pytest.mark.parametrize("call, flags, remark", [
    ("sosfilt(sos, x)", [], "[block-recursion] "),
    ("lfilter(1, [1, -0.5], x)", [], "[block-recursion] "),
    ("lfilter(1, [1, 0, 0, -0.5], x)", [], "[block-recursion missed] above order 2"),
    ("lfilter(1, [1, 0.5j], x)", [], "[block-recursion missed] the coefficients are complex"),
    ("lfilter(1, sos[0, :len(x)], x)", [], "[block-recursion missed] the order is not known"),
    ("sosfilt(sos, x[0] * ones(50))", [], "[block-recursion missed] the signal is too short"),
    ("sosfilt(sos, x)", [PLAIN], None),
    ("sosfilt(sos, x)", ["--strict-fp"], None),
])
def test_remarks(dsp, call, flags, remark):
    program = dsp.write("p.dsp", f"def main(x: f64[], sos: f64[,]) {{ return {call}; }}")
    remarks = dsp.tool(program, "--emit=mlir-affine", "--explain", *flags).stderr
    assert remark in remarks if remark else "block-recursion" not in remarks


def test_what_is_not_finite_spoils_only_what_follows(dsp):
    inputs = []
    for place, value in ((0, np.nan), (1023, np.inf), (1029, np.nan), (2999, -np.inf)):
        inputs.append({"x": noise(3000, "f32")})
        inputs[-1]["x"][place] = value
    dsp.compare(cases_of([butter(2), butter(10), butter(2, 0.001)]), inputs, levels=["-O2"])


def test_unstable_filter_overflows_where_the_plain_form_does(dsp):
    x = noise(9000)
    program = "def main(x: f64[]) { return lfilter(1, [1, -1.6, 0.55], x); }"
    y, = dsp.run(program, {"x": x}, results=1).results
    expected, = dsp.run(program, {"x": x}, PLAIN, results=1).results
    end = np.argmin(np.isfinite(expected))
    assert end > 7000
    assert abs(np.argmin(np.isfinite(y)) - end) <= 1 and not np.isfinite(y[end + 1:]).any()
    np.testing.assert_allclose(y[100:end - 1], expected[100:end - 1], rtol=1e-10)


@pytest.mark.parametrize("element, flags", [("f32", []), ("f32", [PLAIN]), ("cf64", [])])
def test_click_ends_in_exact_zeros(dsp, element, flags):
    x = np.zeros_like(noise(60000, element))
    x[0] = 1
    if element == "cf64":
        x.imag = noise(len(x))  # the parts fall silent separately
    program = f"""def main(x: {element}[]) {{
                    return sosfilt({butter(2, 0.03).tolist()}, x),
                           sosfilt({butter(8, 0.1).tolist()}, x),
                           lfilter(1, [1, -2.4, 2.06, -0.62], x); }}"""
    for y in dsp.run(program, {"x": x}, *flags, results=3).results:
        assert y.real[:9].all() and not y.real[-9000:].any()


@pytest.mark.parametrize("flags", [[], [PLAIN]])
def test_tiny_signal_is_still_filtered(dsp, flags):
    x, scale = noise(20000, "f32"), np.float32(1e-25)
    program = f"def main(x: f32[]) {{ return sosfilt({butter(8, 0.1).tolist()}, x); }}"
    y, = dsp.run(program, {"x": x * scale}, *flags, results=1).results
    assert_matches(y / scale, filtered(butter(8, 0.1), x))


def test_designs_near_the_threshold_of_widening_are_accurate(dsp):
    designs = [signal.cheby1(2, 0.05, 0.02, "high", output="sos"), butter(2, 0.01), butter(4, 0.02),
               signal.ellip(8, 1, 60, 0.2, output="sos"), signal.cheby1(8, 0.05, 0.1, output="sos"),
               butter(16, 0.2)]
    cases = cases_of(designs)
    x = (noise(30000) + 3 + np.cos(0.03 * np.arange(30000))).astype(np.float32)
    program = f"def main(x: f32[]) {{ return {', '.join(cases)}; }}"
    outcome = dsp.run(program, {"x": x}, "--explain", results=len(cases))
    assert "widen" not in outcome.fired
    for y, reference in zip(outcome.results, cases.values()):
        assert np.abs(y - reference(x)).max() < 1e-3 * np.abs(reference(x)).max()


def test_object_has_room_for_run_time_responses(dsp):
    program = """def main(x: f32[]) {
                   let sos = butter(6, 0.3 + 0.1 * (len(x) % 2), output = "sos");
                   return sosfilt(sos[:1 + len(x) % 4], x); }"""
    dsp.build(program, "unit.o")

    def reference(x):
        return filtered(butter(6, 0.3 + 0.1 * (len(x) % 2))[:1 + len(x) % 4], x)
    check_filter(dsp, "unit.o", reference, (1, 383, 384, 4099))
