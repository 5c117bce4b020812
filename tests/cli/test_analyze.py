import json
import re

import numpy as np
import pytest
from typer.testing import CliRunner

import sigcap
from sigcap import SigcapError
from sigcap.analysis import result_tables
from sigcap.analysis.survey import survey
from sigcap.cli.analyze import commands
from sigcap.cli.output import print_tables
from sigcap.engine.norms import MEASURES, Norms, builtin_norms
from sigcap.study.importing import import_corpus
from sigcap.study.protocol import Protocol
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner, synthetic_corpus, synthetic_people
from tests.formats.files import fpg


def run(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False).stdout


def analyzed(*arguments):
    return json.loads(run("analyze", *arguments, "--json"))


@pytest.fixture
def study(tmp_path):
    path = tmp_path / "lab.sigcap"
    with Study.create(path, Protocol.load("mcyt")) as study:
        import_corpus(study, synthetic_corpus(6, genuine=10, forgeries=15), "synthetic")
    return path


def test_json_has_every_writer_and_the_forgers_best_first(study):
    printed = analyzed(study)
    assert [writer["id"] for writer in printed["writers"]] == [f"W00{n}" for n in range(1, 7)]
    for writer in printed["writers"]:
        assert all(isinstance(writer[measure], float) for measure in MEASURES)
        assert writer["animals"][0] in ("goat", "sheep")
    skills = [forger["skill"] for forger in printed["forgers"]]
    assert len(skills) == 6
    assert skills == sorted(skills, reverse=True)
    assert printed["reference"]["name"] == "built-in"


def test_the_tables_give_meanings_shares_and_the_origin(study):
    printed = run("analyze", study, "--method", "kmeans", "--raw-re")
    assert re.search(r"Sheep +easy to recognise +\d +[\d.]+ %", printed)
    assert re.search(r"high PE( +from [\d.]+){2} +\d +([\d.]+ %) +[\d.]+ % +\2", printed)
    assert "K-means on the PE of 6 writers of lab, and on the RE of 6" in printed
    assert "Skill by RE" in printed


def test_saved_norms_label_as_clustering_does_and_can_be_adopted(study, tmp_path):
    file, before = tmp_path / "ours.json", analyzed(study)
    run("reference", study, "--out", file)
    expected = analyzed(study, "--cluster")["writers"]
    assert expected != before["writers"]
    assert analyzed(study, "--reference", file)["writers"] == expected
    run("adopt", study, file)
    assert analyzed(study)["writers"] == expected
    run("adopt", study, "built-in")
    assert analyzed(study) == before


def test_saving_norms_never_overwrites_unasked(study, tmp_path):
    file = tmp_path / "notes.json"
    file.write_text("mine")
    with pytest.raises(SigcapError, match="--force"):
        run("reference", study, "--out", file)
    with pytest.raises(SigcapError, match=r"notes\.json cannot be used"):
        run("adopt", study, file)
    run("reference", study, "--out", file, "--force", "--keep-boundaries", "--name", "Ours")
    assert Norms.read(file).pe_boundaries(10) == builtin_norms().pe_boundaries(10)
    assert Norms.read(file).name == "Ours"


def test_norms_with_nowhere_to_go_are_refused_before_the_corpus_is_read(tmp_path):
    with pytest.raises(SigcapError, match=r"not a folder in which ours\.json can be written"):
        run("reference", tmp_path / "unread", "--out", tmp_path / "missing" / "ours.json")


def test_sets_of_files_are_scored_against_a_writer(study, tmp_path):
    target = synthetic_people(6, 0)["W001"][0]
    for name, signatures in (("close", target.sign(5, 50)), ("far", SyntheticSigner(99).sign(5))):
        (tmp_path / name).mkdir()
        for number, each in enumerate(signatures):
            table = np.column_stack((each.t, each.x, each.y, each.pressure))
            file = tmp_path / name / f"sample{number}.csv"
            np.savetxt(file, table, delimiter=",", header="t,x,y,pressure", comments="")
    arguments = "score", study, "W001", tmp_path / "far", tmp_path / "close"
    close, far = json.loads(run(*arguments, "--json"))["sets"]
    assert close["id"].endswith("close")
    assert (close["scored"], far["accepted"]) == (5, 0)
    assert "(files)" in run("score", study, "W001", file)
    with pytest.raises(SigcapError, match="no writer 'W9'"):
        run("score", study, "W9", file)


def test_every_writer_of_svc2004_is_labelled(svc_folder):
    printed = analyzed(svc_folder)
    assert [bool(writer["animals"]) for writer in printed["writers"]] == [True] * 40
    assert printed["forgers"] == []


def test_one_command_prints_both_papers_shares_for_a_folder_laid_out_as_mcyt(tmp_path):
    for number, writer in enumerate(synthetic_corpus(8, genuine=5, forgeries=5).values()):
        (folder := tmp_path / f"{number:04}").mkdir()
        for role, signatures in (("v", writer.genuine), ("f", writer.forgeries)):
            for take, each in enumerate(signatures):
                rows = (
                    each.x * 100,
                    each.y * 100,
                    each.pressure * 1024,
                    each.azimuth,
                    each.altitude,
                )
                (folder / f"{number:04}{role}{take:02}.fpg").write_bytes(fpg(np.array(rows).T))
    printed = run("analyze", tmp_path, "--raw-re")
    assert "By K-means" in printed
    for row in ("high PE", "medium PE", "low PE"):
        assert re.search(rf"{row} .* \d( +[\d.]+ %){{3}}", printed)
    for animal in ("Sheep", "Worm", "Dove", "Chameleon", "Phantom"):
        assert re.search(rf"^{animal} .* \d +[\d.]+ % +[\d.]+ %$", printed, re.MULTILINE)
    assert "Ward's method on the PE of 8 writers" in printed


def test_only_a_terminal_narrows_the_tables(study, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    with sigcap.load(study) as corpus:
        table = result_tables.animals(survey(corpus, forgers=False))
    print_tables(table)
    assert "hard to recognise and easy to forge" in capsys.readouterr().out
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    print_tables(table)
    assert max(map(len, capsys.readouterr().out.splitlines())) <= 60
