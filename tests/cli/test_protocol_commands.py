import json

import pytest
from typer.testing import CliRunner

from sigcap.cli.protocol import commands
from sigcap.errors import SigcapError
from sigcap.study.study import Study
from tests.study.collecting import QUESTIONS, collect, new_study, short


def run(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture
def path(tmp_path):
    with new_study(tmp_path, protocol=short(questions=QUESTIONS)) as study:
        collect(study, 1)
    return study.path


def test_the_protocol_is_written_out_edited_and_put_in_force(path, tmp_path):
    file = tmp_path / "protocol.toml"
    run("protocol", path, "--out", file)
    with pytest.raises(SigcapError, match="nothing would change"):
        run("amend", path, file)
    text = file.read_text("utf-8").partition("[questions.script]")[0]
    file.write_text(text.replace("We record", "We film").replace('"1"', '"2"'), "utf-8")
    assert "put to 1 person" in run("amend", path, file, "--dry-run")
    assert "Version 2 is in force" in run("amend", path, file)

    first, second = json.loads(run("protocol", path, "--json"))["versions"]
    assert (first["takes"], first["in_force"], second["in_force"]) == (4, False, True)
    assert second["changes"] == ["consent.version", "consent.text", "questions.script"]
    assert "consent.text" in run("protocol", path)
    run("protocol", path, "--number", 1, "--out", tmp_path / "first.toml")
    assert "We record" in (tmp_path / "first.toml").read_text("utf-8")


def test_a_file_of_changes_leaves_the_rest_as_it_is(path, tmp_path):
    file = tmp_path / "changes.toml"
    file.write_text("end_of_take_s = 3\n[questions.age]\nrequired = true\n")
    changes = json.loads(run("amend", path, file, "--json"))["changes"]
    assert changes == ["end_of_take_s", "questions.age"]
    with Study.open(path) as study:
        assert study.protocol.questions["age"].unit == "years"


def test_mistakes_are_explained_and_overwrite_nothing(path, tmp_path):
    (edited := tmp_path / "edited.toml").write_text("sesions = 2")
    for arguments, problem in (
        (("protocol", path, "--number", 2), "no version 2"),
        (("protocol", path, "--out", edited), "exists"),
        (("amend", path, edited), "is sessions meant"),
        (("amend", path, tmp_path / "missing.toml"), "missing.toml cannot be read"),
    ):
        with pytest.raises(SigcapError, match=problem):
            run(*arguments)
