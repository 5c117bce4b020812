"""What holds for every command, as a shell or another program sees it."""

import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from sigcap.cli.main import app
from sigcap.formats import plain_csv
from sigcap.synthetic import SyntheticSigner


def run(*arguments, stdout=subprocess.PIPE, **environment):
    return subprocess.run(
        [sys.executable, "-m", "sigcap", *arguments],
        env=os.environ | {"PYTHONUNBUFFERED": ""} | environment,
        stdin=subprocess.DEVNULL,
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
        timeout=120,
    )


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "山田_1.csv").write_bytes(plain_csv.write(SyntheticSigner(1).sign(1)[0]))
    return tmp_path


def test_no_summary_in_the_help_is_cut_off():
    commands = CliRunner().invoke(app, ["--help"]).stdout.partition("Commands:")[2]
    assert "withdraw" in commands
    assert "..." not in commands


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["anlyze"], "Did you mean 'analyze'"),
        (["analyze"], "'PATH'. See `sigcap analyze --help`."),
        (["evaluate", ".", "--seed", "many"], "'--seed'"),
    ],
)
def test_a_slip_on_the_command_line_is_one_line(arguments, cause):
    result = run(*arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert cause in result.stderr


def test_a_name_that_the_console_cannot_show_is_escaped(folder):
    result = run("analyze", folder, PYTHONIOENCODING="cp1252")
    assert result.returncode == 0
    assert "\\u5c71\\u7530" in result.stdout


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_a_reader_that_has_gone_draws_no_complaint(folder, options):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        assert run("analyze", folder, *options, stdout=pipe).stderr == ""


def test_with_nobody_to_score_the_empty_groups_are_not_listed(folder):
    result = run("evaluate", folder)
    assert "no EER" in result.stderr
    assert "tuned" in result.stdout
    assert "Goat" not in result.stdout
