"""Tables as people save them, and signatures in plain CSV."""

import csv
import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from sigcap import SigcapError, Signature
from sigcap.formats.tables import read_table, write_csv
from tests.formats.files import save

COLUMNS = {"writer": ("signer",), "score": ()}


@pytest.mark.parametrize(
    "text",
    [
        "writer,score\nAnn,0.5\nBo,1234.5\n",
        "\ufeffSigner ; Score (a.u.)\r\nAnn;0,5\r\nBo;1.234,5\r\n;\r\n",
        "Scores of May\n\nnote\tscore\twriter\n\t0.5\tAnn\n\n\t1234.5\tBo",
        '"writer","score",\r"Ann","5e-1",\r"Bo","1,234.5",\r',
        "sep=|\nwriter|score\nAnn|0.5\nwriter|score\n# second day\nBo|1 234.5\n",
        "# writer  score\nAnn   0.5\nBo  1234.5 \n",
    ],
)
def test_the_same_table_however_it_was_saved(tmp_path, text):
    table = read_table(save(tmp_path, "a.csv", text), COLUMNS)
    assert (table.texts("writer"), table.numbers("score").tolist()) == (
        ["Ann", "Bo"],
        [0.5, 1234.5],
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("writer;score\nAnn;1,234\n", "line 2: the score '1,234' could be thousands or a fraction"),
        ("writer,score\nAnn,1\n\nBo,n/a\n", "line 4: the score 'n/a' is not a number"),
        ("writer,score\nAnn\n", "line 2: the score is missing"),
        ("writer,score\nAnn,inf\n", "line 2: the score 'inf' is not a number"),
        ("writer,score\nAnn,0,5\n", "line 2: it has 3 cells, but the header has 2"),
        ("writer,score,Score\nAnn,1,2\n", "line 1: 'score' and 'Score' could both be the score"),
        ("writer,mark\nAnn,1\n", "no header names .* has 'writer', 'mark', and lacks score; add"),
        ("writer,score\n", "line 1: there are no rows"),
        (b"writer,score\nZo\xeb,1\n", "line 2: this is not UTF-8"),
    ],
)
def test_faults_are_named_with_their_line(tmp_path, text, cause):
    with pytest.raises(SigcapError, match=cause):
        read_table(save(tmp_path, "a.csv", text), COLUMNS).numbers("score")


@given(st.text("'=+-@\t\n \",;aé1", min_size=1).map(str.strip))
def test_written_text_reads_back_and_never_runs_as_a_formula(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    write_csv(path, ["writer", "score"], [[text, -1.5]])
    with path.open(encoding="utf-8-sig", newline="") as file:
        cell, number = list(csv.reader(file))[1]
    assert not cell.startswith(("=", "+", "-", "@"))
    assert number == "-1.5"
    assert read_table(path, COLUMNS).texts("writer") == [text]
    assert os.name == "nt" or path.stat().st_mode & 0o077 == 0


def points(header, row):
    return "\n".join([header, *(row(n) for n in range(21))])


@pytest.mark.parametrize(
    ("name", "start", "step"),
    [
        ("t", 0, 0.01),
        ("Time", 5, 10),
        ("timestamp", 1.7e15, 1e4),
        ("t [ms]", 0, 10),
        ("t_s", 0, 0.01),
        ("Seconds", 3, 0.01),
        ("UTC_Timestamp", 1.7e9, 0.01),
        ("millis", 0, 10),
        ("time (100 ns)", 0, 1e5),
        ("time (0.1 ms)", 0, 100),
        ("time [1/100 s]", 0, 1),
        ("time (10^-4 s)", 0, 100),
        ("time (cs)", 0, 1),
        ("Time (in Milliseconds)", 0, 10),
    ],
)
def test_the_unit_of_time_is_named_or_follows_from_a_pens_rate(read, name, start, step):
    text = points(f"{name},x,y", lambda n: f"{start + n * step},{n},0")
    assert_allclose(read("a.csv", text).x, np.arange(21), atol=1e-3)


def test_a_time_that_may_be_a_row_number_is_not_guessed(read):
    with pytest.raises(SigcapError, match=r"unit unclear\. Name the column t_s or t_ms"):
        read("a.csv", points("t,x,y", lambda n: f"{n},{n},0"))


@pytest.mark.parametrize("unit", ["frames", "0 ms", "1/0 s", "ms/10", "1,000 ns"])
def test_an_unknown_unit_of_time_is_not_replaced_by_a_guess(read, unit):
    text = points(f"t ({unit});x;y", lambda n: f"{n * 10};{n};0")
    with pytest.raises(SigcapError, match=r"unit of time, '.*', is not known.*--rate"):
        read("a.csv", text)
    assert read("a.csv", text, rate_hz=50).duration == 0.4


@pytest.mark.parametrize(
    ("heading", "step", "rate_hz", "duration"),
    [("t", 1e5, 100, 0.3), ("t", 10, 50, 0.6), ("t", 10, 110, 0.3), ("t_ms", 10, 50, 0.3)],
)
def test_a_rate_overrules_only_a_guess_that_it_contradicts(read, heading, step, rate_hz, duration):
    text = points(f"{heading},x,y", lambda n: f"{(n + 10 * (n > 9)) * step},{n},0")
    assert read("a.csv", text, rate_hz=rate_hz).duration == duration


def test_a_coarse_clock_is_refused_only_in_a_file():
    assert Signature.from_points(np.arange(21) // 15, np.arange(21), np.zeros(21)).duration > 0


def test_stamps_that_repeat_do_not_contradict_the_rate(read):
    text = "t,x,y\n" + "".join(f"{n * 5 // 15.625 * 15.625},{n},0\n" for n in range(201))
    assert read("a.csv", text, rate_hz=200).duration == read("a.csv", text).duration


def test_units_may_have_a_row_of_their_own(read):
    signature = read("a.csv", points("t,x,y,p\n[ms],cm,cm,-", lambda n: f"{n},{n},0,0.5"))
    assert (signature.duration, signature.x[-1], signature.in_mm) == (0.02, 200, True)


def test_a_table_of_plain_numbers_keeps_their_text_and_their_lines(tmp_path):
    table = read_table(save(tmp_path, "a.csv", "writer,score\n007,1\n08,2\n"), COLUMNS)
    assert table.texts("writer") == ["007", "08"]
    for text, line in (("1,1\n2,2\n", 3), ("1,1\n\n2,2\n", 4)):
        with pytest.raises(SigcapError, match=f"line {line}: the score '2' must be 1 or 0"):
            read_table(save(tmp_path, "a.csv", f"writer,score\n{text}"), COLUMNS).flags("score")


def test_times_may_be_dates(read):
    text = points("datetime,x,y", lambda n: f"2024-05-31 23:59:59.{n:02}0,{n},0")
    assert_allclose(read("a.csv", text).x, np.arange(21), atol=1e-6)


@pytest.mark.parametrize(
    ("header", "clock", "cause"),
    [
        ("frame_no", lambda n: n, "no times.*name their column.*--rate"),
        ("t_ms", lambda n: 0, "all 21 points have the same time.*--rate"),
        ("t_ms", lambda n: n % 11 * 20, "line 13: time runs backwards by 0.2 s.*--rate"),
        ("t_s", lambda n: n // 15, "ticks only every 1 s, which is too coarse.*--rate"),
        ("time", lambda n: f"2024-01-01T14:30:0{n // 15}Z", "too coarse.*--rate"),
        ("t", lambda n: n // 15, "in another unit.*--rate"),
        ("t_ms", lambda n: 20 * (n > 0), "counted from the row above.*--rate"),
        ("t", lambda n: 20 * (n > 0) + 30 * (n == 9), "counted from the row above.*--rate"),
        ("t", lambda n: (19 + n % 3) * (n > 0), "counted from the row above.*--rate"),
        ("t_ms", lambda n: n / 50, "in another unit.*--rate"),
    ],
)
def test_without_a_usable_clock_the_rate_must_be_stated(read, header, clock, cause):
    text = points(f"{header},x,y", lambda n: f"{clock(n)},{n},0")
    with pytest.raises(SigcapError, match=cause):
        read("a.csv", text)
    assert read("a.csv", text, rate_hz=50).duration == 0.4


@pytest.mark.parametrize(
    ("header", "stated"), [("altitude", None), ("altitude_rad", None), ("altitude_rad", "rad")]
)
def test_radians_are_recognised_and_converted_once(read, header, stated):
    text = points(f"t,x,y,{header}", lambda n: f"{n * 10},{n},0,0.9")
    signature = read("a.csv", text, angle_unit=stated)
    assert_allclose(signature.altitude, np.degrees(0.9))
    assert signature.azimuth is None


def test_units_direction_and_empty_channels(read):
    signature = read("a.csv", points("t,x_cm,y_down_cm,pressure", lambda n: f"{n * 10},{n},{n},"))
    assert (signature.x[-1], signature.y[-1], signature.in_mm) == (200, -200, True)
    assert signature.pressure is None


@pytest.mark.parametrize(
    ("name", "down", "up"),
    [("pressure", 700, 0), ("pen_down", "TRUE", "FALSE"), ("pen up", 0, 1), ("contact", 1.0, 0.0)],
)
def test_ways_of_saying_that_the_pen_touches(read, name, down, up):
    text = points(f"t,x,y,{name}", lambda n: f"{n * 10},{n},0,{up if 5 <= n < 9 else down}")
    assert read("a.csv", text).strokes == [slice(0, 5), slice(9, 21)]


def test_strokes_and_tilt(read):
    row = lambda n: f"{n * 10 + 50 * (n > 9)},0,0,{n > 9},0,30"  # noqa: E731
    signature = read("a.csv", points("t,x,y,stroke,tiltX,tiltY", row))
    assert signature.strokes == [slice(0, 10), slice(15, 26)]
    assert (signature.azimuth[0], signature.altitude[0]) == pytest.approx((180, 60))


@pytest.mark.parametrize(
    ("unit", "mm"),
    [
        ("(millimeters)", 1),
        ("[inch]", 25.4),
        ("[\u00b5m]", 0.001),
        ("(0.01 mm)", 0.01),
        ("[1/100 mm]", 0.01),
        ("(pixels)", None),
        ("(0..32767)", None),
        ("(lines)", None),
    ],
)
@pytest.mark.parametrize("delimiter", ", ")
def test_the_unit_of_positions_may_be_spelt_out_or_have_a_factor(read, unit, mm, delimiter):
    header = delimiter.join(["t (ms)", f"X {unit}", f"Y {unit}", "p"])
    signature = read("a.csv", points(header, lambda n: f"{n}0,{n},0,1".replace(",", delimiter)))
    assert (signature.x[-1], signature.in_mm) == (pytest.approx(20 * (mm or 1)), bool(mm))


def test_a_unit_of_length_on_one_axis_alone_is_refused(read):
    with pytest.raises(SigcapError, match="only one of"):
        read("a.csv", points("t,x_mm,y_px", lambda n: f"{n}0,{n},0"))


@pytest.mark.parametrize(
    "top",
    [
        "Columns: time, x, y, pressure\nSubject: 1\n\nt,x,y,p",
        "Time, x, y, pressure\nt,x,y,p",
        "A file of x and y\n\nt,x,y,p",
        "# Columns: t, x, y, p",
        "t,x,y,p\n# x y\n[ms],[0.1 mm],[0.1 mm],",
    ],
)
def test_a_title_that_names_the_columns_is_not_the_header(read, top):
    signature = read("a.csv", points(top, lambda n: f"{n}0,{n},0,1"))
    assert (signature.duration, signature.pressure[0]) == (0.2, 1)
