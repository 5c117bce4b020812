import json

import pytest
from typer.testing import CliRunner

from sigcap.cli.evaluate import commands
from sigcap.errors import SigcapError
from sigcap.flows.demo import create_demo
from sigcap.formats.tables import write_csv
from sigcap.study.signers import Consent
from sigcap.study.study import Study
from sigcap.study.withdrawal import withdraw
from sigcap.synthetic import synthetic_corpus
from tests.study.collecting import new_study


def run(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Four synthetic writers in the layout of SVC2004 Task 1, which has no pressure."""
    folder = tmp_path_factory.mktemp("corpus")
    for user, writer in enumerate(synthetic_corpus(4, genuine=8, forgeries=5).values(), 1):
        for number, s in [*enumerate(writer.genuine, 1), *enumerate(writer.forgeries, 21)]:
            rows = [
                f"{s.x[i] * 100:.0f} {s.y[i] * 100:.0f} {i * 10} {int(i > stroke.start)}"
                for stroke in s.strokes
                for i in range(stroke.start, stroke.stop)
            ]
            (folder / f"U{user}S{number}.TXT").write_text("\n".join([str(len(rows)), *rows]))
    return folder


def test_json_has_each_verifier_by_animal(folder):
    verifiers = json.loads(run(folder, "--json").stdout)["verifiers"]
    assert list(verifiers) == ["local", "global", "tuned"]
    for each in verifiers.values():
        assert 0 <= each["eer_per_writer"] < 0.5
        assert each["by_animal"]["goat"]["writers"] + each["by_animal"]["sheep"]["writers"] == 4
        assert all((a["eer"] is None) == (a["writers"] == 0) for a in each["by_animal"].values())


def test_the_table_shows_a_file_of_similarities_beside_a_built_in_verifier(folder, tmp_path):
    attempts = [("genuine", 9), ("genuine", 4), ("forgery", 5), ("forgery", 1)]
    path = tmp_path / "mine.csv"
    write_csv(path, ("writer", "label", "score"), [(w, *row) for w in "123" for row in attempts])
    result = run(folder, "--verifier", "tuned", "--scores", path, "--higher-is-closer")
    row = next(line for line in result.stdout.splitlines() if line.startswith(str(path)))
    assert row.removeprefix(str(path)).split()[:3] == ["3", "50.0", "%"]
    assert "local" not in result.stdout
    assert "lacks genuine or forgery scores for 1 of 4 writers" in result.stderr


def test_an_empty_study_is_reported_as_such(tmp_path):
    with new_study(tmp_path) as study:
        pass
    assert "no EER" in run(study.path).stderr


def test_an_unknown_verifier_is_refused(folder):
    with pytest.raises(SigcapError, match="choose from"):
        run(folder, "--verifier", "best")


def test_the_choice_of_references_reaches_the_json_and_the_tables(folder):
    options = "--verifier", "local", "--references", 3, "--first"
    document = json.loads(run(folder, *options, "--json").stdout)
    assert document["protocol"].items() >= {"references": 3, "first": True, "draws": 1}.items()
    assert document["verifiers"]["local"]["random"]["writers"] == 4
    tables = run(folder, *options).stdout
    assert "each writer's first 3" in tables
    assert "on random forgeries" in tables
    assert "on random forgeries" not in run(folder, *options, "--random", 0).stdout
    assert "fewer than 9 genuine" in run(folder, "--references", 8).stderr


def test_a_studys_scores_omit_refusers_and_are_named_at_a_withdrawal(tmp_path):
    path, some, matching = (tmp_path / name for name in ("s.sigcap", "some.csv", "matching.csv"))
    create_demo(path, 4)
    with Study.open(path) as study:
        agreed, refused, *_ = (signer.code for signer in study.signers.all())
        study.signers.set_consent(refused, Consent(forged=True))
        private = [refused, *(take.id for take in study.takes.by(refused))]
    options = path, "--verifier", "global", "--json"
    assert "did not agree to publication" in run(*options, "--save-scores", some).stderr
    assert not any(text in some.read_text("utf-8") for text in private)

    assert "lacks" not in run(*options, "--published-only", "--save-scores", matching).stderr
    both = json.loads(run(*options, "--published-only", "--scores", matching).stdout)["verifiers"]
    assert both[str(matching)] == both["global"]
    with Study.open(path) as study:
        assert {export.path for export in withdraw(study, agreed).exports} == {
            str(some.resolve()),
            str(matching.resolve()),
        }
