import json
import os
import shutil

import pytest
from typer.testing import CliRunner

from sigcap.cli.care import commands
from sigcap.cli.opening import unlocked
from sigcap.errors import SigcapError
from sigcap.exchange.importing import import_into
from sigcap.study.importing import import_corpus
from sigcap.study.study import Study
from sigcap.synthetic import synthetic_corpus
from tests.study.collecting import collect, new_study, tamper, visit


def run(*arguments, **options):
    return CliRunner().invoke(commands, list(map(str, arguments)), **options)


def codes_in(path):
    with Study.open(path, read_only=True) as study:
        return list(study.corpus())


@pytest.fixture
def path(tmp_path):
    with new_study(tmp_path, station="A") as study:
        collect(study, 3)
    return study.path


def test_verify_lists_gaps_and_fails_on_them_only_if_asked(path):
    result = run("verify", path, "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["sound"], report["complete"]) == (0, True, False)
    assert [gap["forgers_owed"] for gap in report["gaps"]] == [1, 2]
    assert run("verify", path, "--complete").exit_code == 1
    with Study.open(path) as study:
        for code in codes_in(path):
            visit(study, code)
        result = run("verify", path, "--complete")
    assert (result.exit_code, result.stdout) == (
        0,
        "study.sigcap is sound and complete: 24 takes.\n",
    )


def test_verify_fails_on_damage(path):
    with path.open("rb+") as file:
        file.seek(-8192, os.SEEK_END)
        file.write(bytes(8192))
    result = run("verify", path)
    assert isinstance(result.exception, SigcapError)
    assert "damaged" in result.stdout


def test_withdraw_asks_first(path):
    first, leaver, third = codes_in(path)
    assert run("withdraw", path, leaver, input="n\n").exit_code == 1
    assert leaver in codes_in(path)
    result = run("withdraw", path, leaver, input="y\n")
    assert f"Forgeries of {first} owed again: 2." in result.stdout
    assert codes_in(path) == [first, third]


def test_merge_says_where_a_withdrawal_is_still_to_be_done(path, tmp_path):
    leaver, *stayers = codes_in(path)
    copy, out = shutil.copy(path, tmp_path / "copy.sigcap"), tmp_path / "all.sigcap"
    assert json.loads(run("withdraw", path, leaver, "--yes", "--json").stdout)["own_takes"] == 4
    result = run("merge", path, copy, "--out", out)
    assert f"{leaver} has withdrawn but is still in {copy}" in result.stderr
    assert codes_in(out) == stayers
    assert "exists already" in str(run("merge", path, copy, "--out", path).exception)


def test_writers_imported_into_both_studies_are_not_said_to_have_withdrawn(tmp_path):
    north, south = (tmp_path / f"{name}.sigcap" for name in ("north", "south"))
    for name in ("north", "south"):
        with new_study(tmp_path, name) as study:
            import_corpus(study, synthetic_corpus(3, 0, genuine=3, forgeries=2), name)
    out = tmp_path / "all.sigcap"
    result = run("merge", north, south, "--out", out, "--json")
    assert result.stderr == ""
    assert json.loads(result.stdout) == {
        "study": str(out),
        "signers": 3,
        "takes": 15,
        "renamed": [],
        "warnings": [],
        "still_to_withdraw": [],
    }

    run("withdraw", north, "W002", "--yes")
    result = run("merge", north, south, "--out", tmp_path / "later.sigcap", "--json")
    assert json.loads(result.stdout)["still_to_withdraw"] == [{"study": str(south), "id": "W002"}]


def test_merge_lists_the_codes_that_it_changed(path, tmp_path):
    with new_study(tmp_path, "other", station="A") as other:
        (code,) = collect(other, 1)
    out = tmp_path / "all.sigcap"
    renamed = json.loads(run("merge", other.path, path, "--out", out, "--json").stdout)["renamed"]
    assert [(entry["study"], entry["id"]) for entry in renamed] == [
        (str(other.path), code),
        (str(path), code),
    ]
    assert len({entry["now"] for entry in renamed} & set(codes_in(out))) == 2
    printed = run("merge", other.path, path, "--out", tmp_path / "again.sigcap").stdout
    assert all(entry["now"] in printed for entry in renamed)


def test_the_passphrase_comes_from_the_environment(tmp_path):
    new_study(tmp_path, passphrase="secret").close()
    path = tmp_path / "study.sigcap"
    assert "SIGCAP_PASSPHRASE" in str(run("verify", path).exception)
    assert run("verify", path, env={"SIGCAP_PASSPHRASE": "secret"}).exit_code == 0


def test_verify_fails_on_a_changed_consent_until_it_is_repaired(path):
    tamper(path, "UPDATE consents SET training = 0")
    assert json.loads(run("verify", path, "--json").stdout)["sound"] is False
    assert "has been rebuilt" in run("repair", path).stdout
    assert json.loads(run("verify", path, "--json").stdout)["sound"] is True
    assert "needs no repair" in run("repair", path).stdout


def test_a_new_passphrase_is_typed_twice(path, monkeypatch):
    assert run("passphrase", path, input="one\none\n").exit_code == 0
    assert "SIGCAP_PASSPHRASE" in str(run("verify", path).exception)
    monkeypatch.setenv("SIGCAP_PASSPHRASE", "one")
    assert "no longer encrypted" in run("passphrase", path, "--remove").stdout
    assert len(codes_in(path)) == 3


def test_a_terminal_is_told_which_study_wants_its_passphrase(tmp_path, monkeypatch, capsys):
    with new_study(tmp_path, "source", passphrase="secret") as source:
        collect(source, 1)
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("typer.prompt", lambda *_, **__: "secret")
    unlocked(lambda given: import_into(tmp_path / "target.sigcap", source.path, passphrase=given))
    assert "source.sigcap is encrypted" in capsys.readouterr().err
