import random
from collections import Counter

import pytest
from PIL import Image

import sigcap
from sigcap.errors import SigcapError
from sigcap.study.importing import import_study
from sigcap.study.integrity import check_integrity
from sigcap.study.merge import merge
from sigcap.study.protocol import Protocol
from sigcap.study.reassigning import reassign_visit
from sigcap.study.records import Role
from sigcap.study.study import Study
from sigcap.study.withdrawal import withdraw
from tests.study.collecting import ALL, collect, new_study, short, visit, write

TASKS = {"initials": {"prompt": "Initials", "takes": 2}, "spiral": {"prompt": "A spiral"}}
SETS = ["initials", "genuine", "spiral", "forgery", "initials"]
SPIRAL = 'sets = ["genuine", "spiral"]\n[tasks.spiral]\nprompt = "Draw"\n'


@pytest.fixture
def study(tmp_path):
    with new_study(tmp_path, protocol=short(sets=SETS, tasks=TASKS), station="A") as made:
        yield made


def noise(path, side):
    Image.frombytes("L", (side, side), random.Random(1).randbytes(side * side)).save(path)


def task_takes(study, code):
    return [(take.id, take.task) for take in study.takes.of_tasks(code)]


def owed(study, code):
    return study.overview.progress_of(study.signers.get(code)).tasks_owed


@pytest.mark.parametrize("name", ["ours.png", "OURS.JPG"])
def test_a_picture_travels_inside_the_study_and_the_saved_file(tmp_path, name):
    noise(tmp_path / name, 40)
    picture = (tmp_path / name).read_bytes()
    (tmp_path / "p.toml").write_text(f'{SPIRAL}picture = "{name}"')
    new_study(tmp_path, protocol=Protocol.load(tmp_path / "p.toml")).close()
    (tmp_path / name).unlink()
    with Study.open(tmp_path / "study.sigcap") as study:
        assert study.protocol.tasks["spiral"].picture_bytes == picture
        (tmp_path / "p.toml").write_text(study.protocol.to_toml(), "utf-8")
        assert Protocol.load(tmp_path / "p.toml") == study.protocol


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SPIRAL.replace(', "spiral"', ""), "no set asks for the task 'spiral'"),
        (SPIRAL.replace('"spiral"', '"spirla"'), "sets has 'spirla'.* or 'spiral'"),
        (SPIRAL.replace("spiral", "Spiral"), "cannot be called 'Spiral'"),
        (SPIRAL.replace("spiral", "practice"), "a take's role"),
        (SPIRAL.replace("spiral", "aux"), "Windows"),
        (SPIRAL.replace('prompt = "Draw"', ""), "tasks.spiral.prompt is missing"),
        (SPIRAL.replace("Draw", "{name}"), "braces may hold only"),
        (SPIRAL + "take = 2", r"is tasks.spiral.takes meant"),
        (SPIRAL + "frame_mm = [50, 150]", "tasks.spiral.frame_mm .* must fit"),
        (SPIRAL + 'picture = "gone.png"', "gone.png cannot be read"),
        (SPIRAL + 'picture = "p.toml"', "whole PNG or JPEG"),
        (SPIRAL + 'picture = "cut.png"', "whole PNG or JPEG"),
        (SPIRAL + 'picture = "heavy.png"', "at most 500 kB"),
        (SPIRAL + 'picture = "wide.png"', "4000 pixels"),
        (SPIRAL + 'picture = "data:image/png;base64,AAAA"', "whole PNG or JPEG"),
        (
            SPIRAL.replace('"genuine"', '"genuine", "b"')
            + 'picture = "half.png"\n[tasks.b]\nprompt = "B"\npicture = "half.png"',
            "500 kB together",
        ),
        ('tasks = ["spiral"]', "tasks is"),
    ],
)
def test_a_mistake_in_a_task_is_named(tmp_path, text, message):
    noise(tmp_path / "half.png", 520)
    (tmp_path / "cut.png").write_bytes((tmp_path / "half.png").read_bytes()[:9000])
    (tmp_path / "heavy.png").write_bytes((tmp_path / "half.png").read_bytes() * 2)
    Image.new("1", (4001, 2)).save(tmp_path / "wide.png")
    (tmp_path / "p.toml").write_text(text)
    with pytest.raises(SigcapError, match=message):
        Protocol.load(tmp_path / "p.toml")


def test_tasks_are_asked_in_their_place_and_reach_no_measure(study):
    (first,) = collect(study, 1)
    second = study.signers.enrol(ALL).code
    takes = visit(study, second)
    assert [take.task or take.role for take in takes] == [
        name for name in SETS for _ in range(1 if name == "spiral" else 2)
    ]
    assert study.takes.of_tasks(second) == [take for take in takes if take.role is Role.TASK]
    genuine = [take.id for take in takes if take.role is Role.GENUINE]
    assert study.takes.references(second) == study.takes.counted(second)[0] == genuine
    assert study.takes.get(takes[5].circumstances.shown).role is Role.GENUINE
    corpus = sigcap.load(study.path)
    assert (len(corpus[first].genuine), len(corpus[first].forgeries)) == (2, 2)
    progress = study.overview.progress_of(study.signers.get(second))
    assert (progress.genuine, progress.forgeries_made, progress.tasks_owed) == (2, 2, {})
    assert check_integrity(study).problems == []


def test_someone_who_only_forges_has_no_tasks(study):
    collect(study, 1)
    forger = study.signers.enrol(ALL, forge_only=True).code
    assert {take.role for take in visit(study, forger)} == {Role.FORGERY}
    assert owed(study, forger) == {}


@pytest.mark.parametrize("seed", range(3))
def test_whatever_is_skipped_or_excluded_is_a_gap_that_a_return_fills(study, seed):
    chance, code = random.Random(seed), study.signers.enrol(ALL).code
    lacking, steps = Counter(), 0
    while step := study.schedule.advance(code):
        steps += 1
        if chance.random() < 0.5:
            study.schedule.skip(step)
            lacking[step.task] += 1
        else:
            write(study, code)
    study.schedule.end_visit(code)
    assert steps == 7
    for take in study.takes.of_tasks(code)[:1]:
        lacking[study.takes.exclude(take.id, "smudged").task] += 1
    assert owed(study, code) == {task: takes for task, takes in lacking.items() if task}
    assert Counter(take.task for take in visit(study, code)) == lacking
    assert owed(study, code) == {}


def test_a_task_that_an_amendment_adds_is_asked_of_those_who_return(tmp_path):
    with new_study(tmp_path, protocol=short(sets=["genuine"], sessions=1)) as study:
        (code,) = collect(study, 1)
        study.amend(study.protocol.adjusted(sets=["initials", "genuine", "spiral"], tasks=TASKS))
        assert [gap.tasks_owed for gap in study.overview.gaps()] == [{"initials": 2, "spiral": 1}]
        assert [take.task for take in visit(study, code)] == ["initials", "initials", "spiral"]
        study.amend(study.protocol.adjusted(sets=["genuine"], tasks={}))
        assert (study.overview.gaps(), len(study.takes.of_tasks(code))) == ([], 3)


def test_task_takes_follow_a_reassigned_visit(study):
    wrong, right = (study.signers.enrol(ALL).code for _ in range(2))
    takes = visit(study, wrong, takes=2)
    with pytest.raises(SigcapError, match="only forges"):
        reassign_visit(study, takes[0].visit, study.signers.enrol(ALL, forge_only=True).code)
    reassign_visit(study, takes[0].visit, right)
    assert task_takes(study, right) == [(take.id, "initials") for take in takes]
    assert (owed(study, wrong)["initials"], owed(study, right)["initials"]) == (4, 2)


def test_task_takes_follow_merge_import_and_withdrawal(study, tmp_path):
    stays, leaves = collect(study, 2)
    expected = {code: task_takes(study, code) for code in (stays, leaves)}
    with (
        new_study(tmp_path, "b", study.protocol, station="B") as other,
        new_study(tmp_path, "without tasks") as plain,
    ):
        import_study(plain, study)
        assert {code: task_takes(plain, code) for code in expected} == expected
        assert [len(writer.genuine) for writer in plain.corpus().values()] == [2, 2]
        import_study(other, study)
        withdraw(study, leaves)
        merge([study, other], tmp_path / "merged.sigcap")
    with Study.open(tmp_path / "merged.sigcap") as merged:
        assert task_takes(merged, stays) == expected[stays]
        for each in (study, merged):
            assert each.overview.totals().takes["task", "kept"] == 5
            assert check_integrity(each).problems == []
