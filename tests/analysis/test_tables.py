import csv
from dataclasses import replace

import pytest

from sigcap.analysis.tables import COUNT, INTERVAL, PERCENT, RANGE, TEXT, Table, Term
from sigcap.cli.output import print_tables

RATES = Table(
    "rates",
    "Rates",
    {"Group": TEXT, "Writers": COUNT, "Equal error rate": PERCENT, "Interval": INTERVAL},
    [
        ("Sheep", 1234, 0.157, (0.108, 0.205)),
        ("Goats that are hard to recognise", 3, 0.075, (0.0, 0.107)),
        ("Dove", 0, None, None),
    ],
    "A note.",
)


def names(*cells):
    return Table("names", "", {"Name": TEXT, "N": COUNT}, [(cell, 1) for cell in cells])


def test_text_has_a_line_for_each_row_with_numbers_on_the_right():
    assert RATES.as_text().splitlines() == [
        "Rates",
        "Group                             Writers  Equal error rate     Interval",
        "-" * 72,
        "Sheep                               1,234            15.7 %  10.8-20.5 %",
        "Goats that are hard to recognise        3             7.5 %   0.0-10.7 %",
        "Dove                                    0                 -            -",
        "A note.",
    ]


@pytest.mark.parametrize("width", range(1, 80, 3))
def test_no_width_hides_a_word_or_splits_a_number(width):
    text = RATES.as_text(width)
    words = [
        sorted(word for word in printed.split() if set(word) != {"-"})
        for printed in (text, RATES.as_text())
    ]
    labels = " ".join(["Group", *(row[0] for row in RATES.rows)]).split()
    assert words[0] == sorted(words[1] + labels * (text.count("Group") - 1))
    assert all(number in text for number in ("15.7 %", "10.8-20.5 %"))
    assert (text.count("Group") == 1) == (width >= 39)
    if width >= 22:
        assert max(map(len, text.splitlines())) <= width


def test_columns_that_do_not_fit_follow_below_beside_the_labels_of_their_rows():
    columns = {"Rank": COUNT, "Who": TEXT, "First": COUNT, "Second": COUNT, "Third": COUNT}
    table = Table("", "A title that is longer than that", columns, [(1, "ann", 2, 3, 4)])
    assert table.as_text(24).splitlines() == [
        "A title that is longer",
        "than that",
        "Rank  Who  First  Second",
        "------------------------",
        "   1  ann      2       3",
        "",
        "Rank  Who  Third",
        "----------------",
        "   1  ann      4",
    ]


def test_headings_wrap_before_cells_do():
    assert RATES.as_text(65).splitlines()[-3].startswith("Goats that are hard to recognise")


@pytest.mark.parametrize("name", ["[bold]x[/bold]", "[/]", ":smile:", "a\\[b]", "x" * 500])
def test_names_stay_text(name):
    table = Table("", name, {name: TEXT}, [(name,)], name)
    title, heading, _, row, note = table.as_text(40).splitlines()
    assert title == heading == row == note == name


def test_control_characters_do_not_reach_the_terminal():
    lines = names("a\x1b[2Jb\nc\td\u202ee\x9b").as_text().splitlines()
    assert lines[2:] == ["a [2Jb c d e   1"]


def test_wide_and_escaped_characters_keep_the_columns_aligned():
    table = names("山田", "abcde")
    assert table.as_text().splitlines()[2:] == ["山田   1", "abcde  1"]
    assert table.as_text(encoding="ascii").splitlines()[2:] == [
        "\\u5c71\\u7530  1",
        "abcde         1",
    ]
    assert RATES.as_text(encoding="ascii") == RATES.as_text()


def test_empty_cells_keep_their_rows():
    assert names("", "a", "", "").as_text().splitlines()[2:] == ["      1", "a     1"] + 2 * [
        "      1"
    ]


def test_units_and_a_legend_are_shown_once_and_stay_out_of_the_csv(tmp_path, capsys):
    terms = {"PE": Term("an entropy", "bit/s"), "Absent": Term("not in this table")}
    table = Table("t", "", {"Writer": TEXT, "PE": ".1f"}, [("a", 2.0)], terms=terms)
    print_tables(table, table)
    printed = capsys.readouterr().out
    assert [printed.count(text) for text in ("PE (bit/s)", "PE: an entropy.", "Absent")] == [
        2,
        1,
        0,
    ]
    assert table.write_csv(tmp_path).read_text("utf-8-sig").startswith("Writer,PE\n")


def test_an_empty_table_says_why():
    assert replace(RATES, rows=[], if_empty="Nobody.").as_text() == "Rates\nNobody."


def test_csv_is_unrounded_and_gives_an_interval_two_columns(tmp_path):
    table = RATES.with_column("K", COUNT, [10, 5, None], after="Group")
    with table.write_csv(tmp_path).open(encoding="utf-8-sig") as file:
        header, first, _, last = csv.reader(file)
    assert header == ["Group", "K", "Writers", "Equal error rate", "Interval from", "Interval to"]
    assert first == ["Sheep", "10", "1234", "0.157", "0.108", "0.205"]
    assert last == ["Dove", "", "0", "", "", ""]


def test_a_range_is_one_cell_of_text_and_two_of_csv(tmp_path):
    table = Table("ranges", "", {"RE": RANGE}, [((1.234, 5),), (None,)])
    assert table.as_text().split()[-2:] == ["1.23-5.00", "-"]
    assert table.write_csv(tmp_path).read_text("utf-8-sig").split("\n")[:3] == [
        "RE from,RE to",
        "1.234,5",
        ",",
    ]
