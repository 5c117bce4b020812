import json

import pytest
from typer.testing import CliRunner

from sigcap.cli.report import commands
from sigcap.errors import SigcapError
from sigcap.study.withdrawal import withdraw
from tests.analysis.corpora import as_folder, as_study, in_two_sessions, signing_in


def run(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return as_folder(in_two_sessions([4, 4, 1], [4, 1, 1]), tmp_path_factory.mktemp("corpus"))


def test_one_path_compares_its_sessions(folder):
    lines = run("compare", folder).stdout.splitlines()
    assert "1 of 3 people changed PE category (33%)" in lines
    (changed,) = (line for line in lines if "->" in line)
    assert changed.startswith("2 ")
    assert "Sheep -> Goat" in changed


def test_a_report_says_where_it_went_in_json(folder, tmp_path):
    result = json.loads(run("report", folder, "--out", tmp_path / "r.html", "--json").stdout)
    assert result == {"report": str(tmp_path / "r.html"), "tables": str(tmp_path / "r-tables")}


def test_a_corpus_does_not_differ_from_itself(folder):
    result = json.loads(run("compare", folder, folder, "--json").stdout)
    assert result["corpora"][0] == result["corpora"][1]
    assert (result["people"], result["changed"]) == (3, [])
    apart = json.loads(run("compare", folder, folder, "--different-people", "--json").stdout)
    assert apart["people"] == 0


def test_a_report_is_replaced_only_by_force(tmp_path):
    out = tmp_path / "report.html"
    out.write_text("mine")
    source = as_folder(signing_in([2]), tmp_path)
    with pytest.raises(SigcapError, match="--force"):
        run("report", source, "--out", out)
    run("report", source, "--out", out, "--force")
    assert "<h1>data-set</h1>" in out.read_text("utf-8")


def test_a_withdrawal_learns_of_each_report_and_whether_it_shows_the_signature(tmp_path):
    with as_study(signing_in([2]), tmp_path) as study:  # As while the app has it open.
        run("report", study.path, "--out", tmp_path / "plain.html")
        run("report", study.path, "--out", tmp_path / "shown.html", "--signatures")
        plain, shown = sorted(withdraw(study, "1").exports, key=lambda export: export.path)
    assert plain.path.endswith("plain.html")
    assert shown.path.endswith("shown.html")
    assert plain.format == "measures" != shown.format


def test_two_sides_with_one_name_keep_a_column_each(folder):
    heading, _, writers = run("compare", folder, folder).stdout.splitlines()[1:4]
    assert heading.split() == ["First:", "data-set", "Second:", "data-set"]
    assert writers.split() == ["Writers", "3", "3"]
