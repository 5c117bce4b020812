import json

import pytest
from typer.testing import CliRunner

from sigcap.cli import tuning
from sigcap.engine.checks import thresholds
from sigcap.synthetic import synthetic_corpus


@pytest.fixture
def run(monkeypatch):
    corpus = synthetic_corpus(10, genuine=6, forgeries=2)
    monkeypatch.setattr(tuning, "opened_corpus", lambda path: corpus)

    def invoke(*arguments):
        return CliRunner().invoke(
            tuning.commands, list(map(str, arguments)), catch_exceptions=False
        )

    return invoke


def test_tune_checks_saves_what_the_checks_can_read(run, monkeypatch, tmp_path):
    monkeypatch.setattr(thresholds, "FILE", tmp_path / "thresholds.json")
    assert "without pressure" in run("tune-checks", "corpus", "--save").stdout
    saved = thresholds.Thresholds.from_json(thresholds.FILE.read_text())
    assert saved.origin.endswith("10 writers")
    assert [limits.unusual < limits.stranger for limits in saved.scores] == [True] * 5


def test_tune_verdict_names_a_winner_and_draws_the_curves(run, tmp_path):
    result = json.loads(
        run("tune-verdict", "corpus", "--json", "--plot", tmp_path / "c.svg").stdout
    )
    assert f"Best: {result['winner']}" in run("tune-verdict", "corpus").stdout
    assert "Writers set aside" in (tmp_path / "c.svg").read_text()
