import json

import pytest
from typer.testing import CliRunner

from sigcap.cli import tuning
from sigcap.cli.reading import DataSetReader
from sigcap.synthetic import synthetic_corpus


@pytest.fixture
def run(monkeypatch):
    corpus = synthetic_corpus(10, genuine=6, forgeries=2)
    monkeypatch.setattr(DataSetReader, "corpus", lambda self, path: corpus)

    def invoke(*arguments):
        return CliRunner().invoke(
            tuning.commands, list(map(str, arguments)), catch_exceptions=False
        )

    return invoke


def test_tune_checks_prints_rates_and_the_thresholds_that_it_chose(run):
    assert "without pressure" in run("tune-checks", "corpus").stdout
    result = json.loads(run("tune-checks", "corpus", "--json").stdout)
    assert list(result) == ["thresholds", "queried", "false_alarms", "forgeries_queried"]
    assert result["thresholds"]["origin"].endswith("10 writers")
    assert "same sitting" in result["queried"]["as recorded"]


def test_tune_checks_replays_visits_under_another_data_sets_thresholds(run):
    assert "stranger among three" in run("tune-checks", "corpus", "--visits").stdout
    result = json.loads(run("tune-checks", "a", "--fit-on", "b", "--visits", "--json").stdout)
    assert (result["takes"], result["queried"]) == (60, 0)
    assert result["mistakes"]["doubled as sixth"]["named"] >= 0.9


def test_tune_verdict_names_a_winner_and_draws_the_curves(run, tmp_path):
    result = json.loads(
        run("tune-verdict", "corpus", "--json", "--plot", tmp_path / "c.svg").stdout
    )
    assert f"Best: {result['winner']}" in run("tune-verdict", "corpus").stdout
    assert 0 <= result["verdicts"]["flagged"] <= 1
    assert "Writers set aside" in (tmp_path / "c.svg").read_text()
