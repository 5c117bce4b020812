"""Whole numbers that a spreadsheet has grouped in thousands."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import sigcap
from sigcap import SigcapError
from tests.formats.files import save

STEPS = np.arange(60)
CROSSING, ABOVE, BELOW = 900 + 7 * STEPS, 1500 + 3 * STEPS, 200 + 3 * STEPS


def table(columns, delimiter, mark=""):
    rows = zip(*columns.values(), strict=True)
    lines = [[f"{v:,}".replace(",", mark) for v in row] for row in rows]
    return "\n".join(map(delimiter.join, [columns, *lines]))


@pytest.mark.parametrize(("delimiter", "mark"), [(";", "."), (",", "."), ("\t", ",")])
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"x": ABOVE, "y": BELOW},
        {"x": -CROSSING, "y": BELOW},
        {"x": ABOVE, "t_ms": 600 + 10 * STEPS},
        {"x": ABOVE, "t_ms": 17_718_775 + 10 * STEPS},
        {"x": CROSSING * 1001, "y": BELOW},
    ],
)
def test_grouped_numbers_read_as_plain_ones(tmp_path, delimiter, mark, changes):
    columns = {"t_ms": 10 * STEPS, "x": CROSSING, "y": ABOVE, "pressure": ABOVE} | changes
    signature = sigcap.read(save(tmp_path, "a.csv", table(columns, delimiter, mark)))
    assert_array_equal([signature.x, signature.y], [columns["x"], columns["y"]])
    assert_allclose(signature.pressure, ABOVE / 2047)


def test_one_take_settles_it_for_its_whole_table(tmp_path):
    columns = {
        "take": np.repeat([1, 2], 60),
        "t_ms": np.tile(10 * STEPS, 2),
        "x": np.append(ABOVE, CROSSING),
        "y": np.tile(ABOVE, 2),
    }
    save(tmp_path / "set/ann", "takes.csv", table(columns, ";", "."))
    first, second = sigcap.load(tmp_path / "set")["ann"].genuine
    assert_array_equal([first.x, second.x], [ABOVE, CROSSING])


def test_they_may_stand_beside_decimal_commas(tmp_path):
    path = save(tmp_path, "a.csv", "t_s;x;y\n0;998;5\n0,01;1.130;6\n")
    assert sigcap.read(path).x.tolist() == [998, 1130]


@pytest.mark.parametrize(
    ("rows", "x"),
    [
        ("0;1.130;2.000\n10;1.250;2.125", [1.13, 1.25]),
        ("0;0;0\n10;1.250;2.125", [0, 1.25]),
        ("0;2;1.5\n10;1.125;2", [2, 1.125]),
        ("0;2;0.125\n10;1.125;2", [2, 1.125]),
    ],
)
def test_fractions_with_three_decimals_stay_fractions(tmp_path, rows, x):
    assert sigcap.read(save(tmp_path, "a.csv", f"t_ms;x_mm;y_mm\n{rows}")).x.tolist() == x


@pytest.mark.parametrize("text", ["t_ms,x,y\n0,998,5\n10,1.131,6", "t_ms;x;y\n\n0;1.131;2.500"])
def test_what_could_be_either_is_refused(tmp_path, text):
    path = save(tmp_path, "a.csv", text)
    with pytest.raises(SigcapError, match=r"line 3: the x '1\.131' could be thousands or a fra"):
        sigcap.read(path)
