"""Text files as instruments, loggers and spreadsheets save them, against their known values."""

import re
import select
import subprocess

import numpy as np
import pytest
from scipy.io import wavfile

from harness import TIMEOUT_SECONDS, Workspace, noise


@pytest.fixture(scope="module")
def echo(tmp_path_factory):
    """Gives the path of an executable that returns its input, of some type, and its `fs`."""
    workspace = Workspace(tmp_path_factory.mktemp("echo"))

    def executable(type_="f64[]"):
        name = type_.replace("[", "_").replace("]", "").replace(",", "_")
        if not (workspace / name).exists():
            workspace.build(f"def main(x: {type_}, fs: f64 = 0) {{ return x, fs; }}", name, "-O0")
        return workspace / name
    return executable


@pytest.fixture
def read(dsp, echo):
    """Gives the samples of a file's content, its rate, and the messages."""
    def read(content, column="", *flags, type_="f64[]"):
        dsp.write("in.csv", content)
        outcome = dsp.run_built(echo(type_), {"x": f"in.csv{column}"}, *flags, results=2)
        return outcome.results[0].tolist(), outcome.results[1].flat[0], outcome.stderr
    return read


@pytest.fixture
def refuse(dsp, echo):
    def refuse(content, column="", *flags, type_="f64[]"):
        dsp.write("in.csv", content)
        return dsp.run_built(echo(type_), {"x": f"in.csv{column}"}, *flags, status=1)
    return refuse


SCOPE = "#Scope\n\nTime (s);CH1 (V)\n0,000;1,5\n0,001;2,5e+00\n"
MICROSECONDS = "Zeit (µs);Spannung Ü\n0;1,5\n1000;2,5\n"


@pytest.mark.parametrize("content", [
    SCOPE,
    SCOPE.replace("\n", "\r\n"),
    SCOPE.replace("\n", "\r"),
    SCOPE.replace(";", "\t"),
    SCOPE.replace(";", "   "),
    SCOPE.rstrip(),
    *(SCOPE.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")),
    *(MICROSECONDS.encode(name) for name in ("utf-8", "latin-1", "utf-16")),
    "0.000,1.5\n0.001,2.5\n",
    "  0.000   1.5  # first\n  0.001   2.5\n",
    "# t,x\n0,1.5\n1e-3,2.5\n",
    "Run 3 of 10, bench 2\nGain,10\n\ntime,v\nms,mV\n0,1.5\n\n,\n# paused\n1,2.5\n\n",
    "Title,\nTime,10:00:00\nt/ms,u/V\n0,1.5,\n1,2.5,\n",
    '"Time\n(ms)","U, in ""V"""\n"0","1,5"\n"1","2,5"\n',
    "sep=;\n;;\n;time_ms;v\n;0;1,5\n;1;2,5\n",
    "x-axis,1\nsecond,Volt\n-1.0E-03,+1.5E+00\n+0.0E+00,+2.5E+00\n",
    "X,CH1,Start,Increment,\nSequence,Volt,-6e-03,1e-03\n0,1.5e+00,\n1,2.5e+00,\n",
    ",time,v\n0,0.0,1.5\n1,0.001,2.5\n",
    "v,Time (ms)\n1.5,0\n2.5,1\n",
    "Export 2024-01-02 10:00:00\nt;v\n0;1,5\n0,001;2,5\n",
    "2024-01-02 10:00:00\n1000\n't/ms','v'\n0,1.5\n1,2.5\n",
    "Time (ms)  Channel A\n0 1.5\n1 2.5\n",
    "timestamp,v\n1700000000.000,1.5\n1700000000.001,2.5\n",
    "when,v\n2024-02-29T23:59:59.999Z,1.5\n2024-03-01T01:00:00.000+01:00,2.5\n",
    "2024-01-31 12:00:00.000 1.5\n2024-01-31 12:00:00.001 2.5\n",
    "Date;Time;v\n31.01.2024;23:59:59,999;1,5\n01.02.2024;00:00:00,000;2,5\n",
])
def test_two_samples_at_a_kilohertz(read, content):
    assert read(content) == ([1.5, 2.5], pytest.approx(1000, rel=1e-6), "")


@pytest.mark.parametrize("content, samples", [
    ("1\n2\n", [1, 2]),
    ("1.5 2.5 3\n", [1.5, 2.5, 3]),
    ("Volts\n1,5\n2\n", [1.5, 2]),
    ("1,5\n0,05\n", [1.5, 0.05]),
    ("l,r\n1,5\n2,6\n", [[1, 5], [2, 6]]),
    ("0.3,1\n0.1,2\n0.2,3\n", [[0.3, 1], [0.1, 2], [0.2, 3]]),
    ("T (°C),p\n20,1\n21,2\n", [[20, 1], [21, 2]]),
    ('v\n"1,234.5"\n-inf\n−2D1\n', [1234.5, -np.inf, -20]),
    ("a;b\n1.234,5;1 000\n1;2\n", [[1234.5, 1000], [1, 2]]),
])
def test_without_time(read, content, samples):
    assert read(content) == (samples, 0, "")


def test_settings_beside_the_samples(read):
    content = "Record Length,4,,0.00,1,\nSource,CH1,,0.25,2,\n,,,0.5,3,\n,,,0.75,4,\n,,,1.0,5,\n"
    assert read(content) == ([1, 2, 3, 4, 5], 4, "")


COLUMNS = "Time (s),CH1 (V),Höhe (m/s),state\n0,1,2,ok\n0.5,3,4,\n"


@pytest.mark.parametrize("column, samples", [
    ("ch1", [1, 3]), ("CH1 (v)", [1, 3]), ("1", [1, 3]), ("2", [2, 4]), ("HÖHE", [2, 4]),
    ("Höhe (m/s)", [2, 4]), ("time", [0, 0.5]),
])
def test_column(read, column, samples):
    assert read(COLUMNS.encode("latin-1"), f":{column}") == (samples, 2, "")


def test_bad_column(refuse):
    refuse(COLUMNS, ":ch2").assert_error("no column 'ch2'.*'CH1 \\(V\\)'")
    refuse(COLUMNS, ":4").assert_error("numbered from 0")
    refuse("a (V),a (A)\n1,2\n", ":a").assert_error("ambiguous.*0 and 1")


@pytest.mark.parametrize("content, line, column, cause", [
    ("t,v\n0,1\n1,oops\n2,3\n", 3, 3, "not a number"),
    ("t,v\n0,oops\n1,2\n2,3\n", 2, 3, "not a number"),
    ("a,b\noops,1\n1,2\n2,3\n", 2, 1, "not a number"),
    ("n/a,1.5\n1,2.5\n0,3.5\n", 1, 1, "not a number"),
    ("1.5x\n2\n3\n", 1, 1, "not a number"),
    ("v\nabout 1.5\n2\n3\n", 2, 1, "not a number"),
    ('v\n""\n2\n3\n', 2, 2, "empty"),
    ("t,v\n0,000,1,5\n0,001,2,5\n", 2, 7, "line 1 names 2"),
    ("1\n#N/A\n3\n", 2, 1, "not a number"),
    ("1\n2\nend\n", 3, 1, "not a number"),
    ("t,v\r\n\r\n0,1\r\n1,\r\n2,3\r\n", 4, 3, "empty"),
    ("a;b\n;1\n1;2\n2;3\n", 2, 1, "empty"),
    ("t,a,b\n0,1,\n1,2,\n", 2, 5, "empty"),
    ("a,b\n1,2\n3\n4,5\n", 3, 2, "missing"),
    ("t,v\n0,1\n1,2,5\n2,3\n", 3, 5, "other rows lack"),
    ("a;b\n1,5;2\n3;4.5\n", 3, 3, "decimal mark is a comma"),
    ('a,b\n1,2\n"3,4\n5,6\n', 3, 1, "quote"),
    (COLUMNS, 2, 7, "FILE:COLUMN"),
    ("t,v\n" + "0,1\n" * 2000 + "1,1e999\n", 2002, 3, "not a number"),
], ids=lambda value: str(value)[:20])
def test_fault_has_its_place(refuse, content, line, column, cause):
    [error] = refuse(content).diagnostics()
    assert error[:3] == ("in.csv", line, column) and cause in error.message


@pytest.mark.parametrize("content, option, meanings", [
    ("3,5\n2,5\n", "--decimal", {"comma": [3.5, 2.5], "point": [[3, 5], [2, 5]]}),
    ("a\tb\n1,234\t5\n", "--decimal", {"comma": [[1.234, 5]], "point": [[1234, 5]]}),
    ("a;b\n1.234;5\n", "--decimal", {"comma": [[1234, 5]], "point": [[1.234, 5]]}),
    ("0 7\n10 8\n20 6\n", "--time", {"ms": [7, 8, 6], "none": [[0, 7], [10, 8], [20, 6]]}),
])
def test_ambiguity_names_its_option(read, refuse, content, option, meanings):
    refuse(content).assert_error(f"ambiguous.*{option}")
    for value, samples in meanings.items():
        assert read(content, "", option, value)[0] == samples


def test_numbers_in_a_heading(read):
    assert "line 1" in read("Rate,1000\n3,1.5\n1,2.5\n")[2]
    assert read("2\n1.5\n2.5\n", "", "--skip-lines=1") == ([1.5, 2.5], 0, "")


def table_of(times, form):
    return "time,v\n" + "".join(f"{form % time},1\n" for time in times)


@pytest.mark.parametrize("form", ["%.4f", "%.5f", "%.6f", "%g", "%.4e", "%.18e"])
def test_rounded_times_do_no_harm(read, form):
    times = np.arange(4801) / 48000
    assert read(table_of(times, form))[1:] == (pytest.approx(48000, rel=1e-12), "")


@pytest.mark.parametrize("form", ["%.3f", "%.6f"])
def test_lost_row_is_uneven(read, form):
    _, rate, messages = read(table_of(np.delete(np.arange(501) / 1000, 100), form))
    assert rate == pytest.approx(499 / 0.5)
    assert "warning" in messages and "uneven" in messages and "line 102" in messages


def test_time_that_goes_back_gives_no_rate(read):
    _, rate, messages = read(table_of([0, 1, 2, 0, 1, 2], "%.1f"))
    assert rate == 0 and "line 5" in messages


def test_rates_agree_within_their_rounding(dsp):
    dsp.write("x.csv", table_of(np.arange(1000) / 44100, "%.6f"))
    wavfile.write(dsp / "y.wav", 44100, np.zeros(1, np.float32))
    program = "def main(x: f32[], y: f32[], fs: f64) { return fs; }"
    assert dsp.run(program, {"y": "y.wav", "x": "x.csv"}, "-O0").printed == ["44100"]


@pytest.mark.parametrize("form", ["%r", "%.18e", "%.6f", "%.30e"])
def test_numbers_round_as_in_python(read, form):
    values = noise(3000) * 10.0 ** np.resize(np.arange(-40, 41), 3000)
    cells = [form % value for value in [*values.tolist(), 5e-324, 1.7976931348623157e308]]
    cells += ["9007199254740993", "9007199254740993.0000000000000000000001", "0e999"]
    assert read("\n".join(cells))[0] == [float(cell) for cell in cells]


def test_other_types(read, refuse):
    assert read("18446744073709551615\n1e3\n", type_="u64[]")[0] == [2**64 - 1, 1000]
    assert refuse("1\n0.5\n", type_="u64[]").diagnostics()[0].line == 2
    assert read("(1+2j)\n3 - 4e-1i\n5\n", type_="cf64[]")[0] == [1 + 2j, 3 - 0.4j, 5]
    assert read("t,I,Q\n0,1,2\n1,3,4\n", type_="cf64[]")[:2] == ([1 + 2j, 3 + 4j], 1)
    assert read("1,2\n3,4\n5,6\n", type_="f64[,]")[0] == [[1, 2], [3, 4], [5, 6]]


def test_long_file(read):
    samples = np.arange(600_000) % 997
    assert read("\n".join(map(str, samples.tolist())).encode("utf-16"))[0] == samples.tolist()


@pytest.mark.parametrize("form", [
    "{t:.3f},{v:.6f},ok\r\n", "{t:.3f}; {v:+.18e} ;\n", "{t:.3f}\t{v!r}\n",
    "  {t:8.3f} {v:12.4E}\n", '{t:.3f},"{v:.2f}"\n',
])
def test_rows_beyond_the_head(read, refuse, form):
    rows = [form.format(t=n / 1000, v=v) for n, v in enumerate(noise(9000).tolist())]
    expected = [float(re.split(r'[\s,;"]+', row.strip())[1]) for row in rows]
    content = "".join(rows[:5000]) + "\n# pause\n" + "".join(rows[5000:])
    content = content.replace(".", ",") if ";" in form else content
    assert read(content, ":1") == (expected, 1000, "")
    assert refuse(content + "9\n", ":1").diagnostics()[0].line == 9003


def test_audio_called_dat(dsp, echo):
    wavfile.write(dsp / "x.dat", 8000, np.float32([0.5]))
    assert dsp.run_built(echo(), {"x": "x.dat"}).printed == ["0.5", "8000"]
    dsp.write("x.dat", np.float64([1, 2]).tobytes())
    dsp.run_built(echo(), {"x": "x.dat"}, status=1).assert_error("--format x=")


@pytest.mark.parametrize("ending, delimiter", [("csv", ","), ("tsv", "\t"), ("txt", " ")])
def test_output(dsp, echo, ending, delimiter):
    x = noise((50, 3))
    dsp.run_built(echo(), {"x": x}, "-o", f"y.{ending}", "-o", "/dev/null")
    np.testing.assert_array_equal(np.loadtxt(dsp / f"y.{ending}", delimiter=delimiter), x)


def test_huge_cell_of_many_signs(refuse):
    refuse("1" * 10**6 + "+1" * 10**6 + "j\n").assert_error("no row of numbers", 1)


@pytest.mark.parametrize("names, values", [
    (["index"] * 60000 + ["x"], list(range(8))),
    (["x"] + ["time"] * 60000, [0, 1] * 4),
], ids=["index", "time"])
def test_very_many_columns_that_could_lead_or_be_time(read, names, values):
    rows = [names] + [[str(value)] * len(names) for value in values]
    assert read("\n".join(map(",".join, rows)), ":x")[:2] == (values, 0)


def test_text_on_standard_input_is_not_taken_for_raw(copier):
    assert b"--format x=csv" in copier.pipe("f32[]", b"1.5\n2.5\n", "x=-").stderr
    assert copier.pipe("f32[]", b"1.5\n2.5\n", "x=-", "--format=x=csv").stdout == b"1.5 2.5\n"


def test_pipe_is_answered_as_rows_arrive(dsp):
    dsp.build("stream main(): f64 -> f64 { repeat { emit 2 * take; } }", "twice", "-O0")
    with subprocess.Popen([dsp / "twice", "in=-.csv", "-o", "-.csv"], bufsize=0,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for rows, answer in ((b"v\n" + b"1.5\n" * 20, b"3\n" * 20), (b"4\n", b"8\n")):
            process.stdin.write(rows)
            assert select.select([process.stdout], [], [], TIMEOUT_SECONDS)[0]
            assert process.stdout.read(1000) == answer
    assert process.returncode == 0
