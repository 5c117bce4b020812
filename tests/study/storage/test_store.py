"""Never losing a collection: what disks, folders, crashes and second programs can do."""

import os
import random
import re
import shutil
import sqlite3
import stat
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from sigcap.errors import SigcapError
from sigcap.study.errors import PassphraseError, StorageError
from sigcap.study.integrity import check_integrity
from sigcap.study.records import Draft
from sigcap.study.storage.connection import FORMAT_VERSION
from sigcap.study.study import Study
from tests.study.collecting import (
    ALL,
    capture,
    collect,
    contents,
    new_study,
    stored_piece,
    tamper,
    write,
)
from tests.study.kills import kill_repeatedly

FIXTURES = Path(__file__).parents[1] / "fixtures"
NOBODY = 65534
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")


@pytest.fixture
def own_folder():
    """A folder that `unprivileged` can reach, which pytest's own are not."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@contextmanager
def unprivileged(folder):
    """Permissions do not bind root, so root becomes nobody for a while."""
    user = os.geteuid()
    for path in [folder, *folder.iterdir()]:
        os.chown(path, user or NOBODY, -1)
    os.seteuid(user or NOBODY)
    try:
        yield
    finally:
        os.seteuid(user)


def test_no_acknowledged_take_is_lost_to_a_kill(tmp_path):
    acknowledged, lost, _, problems = kill_repeatedly(tmp_path / "study.sigcap", 5)
    assert (lost, problems) == (0, [])
    assert acknowledged >= 5


def test_a_reader_recovers_from_half_a_write(study, tmp_path):
    (code,) = collect(study, 1)
    before = contents(study)
    (tmp_path / "crashed").mkdir()
    study.store.execute("PRAGMA cache_size = 1")  # So that unfinished changes reach the file.
    with study.transaction():
        collect(study, 3)
        for name in ("study.sigcap", "study.sigcap-journal"):
            shutil.copy(tmp_path / name, tmp_path / "crashed")
    with Study.open(tmp_path / "crashed" / "study.sigcap", read_only=True) as crashed:
        assert contents(crashed) == before
        assert list(before) == [code]


def test_a_closed_study_is_one_file_and_a_copy_of_it_is_whole(tmp_path):
    with new_study(tmp_path, "études #1 100%" + "?" * (os.name != "nt")) as study:
        collect(study, 2)
        before = contents(study)
    assert list(tmp_path.iterdir()) == [study.path]
    with Study.open(shutil.copy(study.path, tmp_path / "copy.sigcap")) as copy:
        assert contents(copy) == before


@posix
def test_only_the_owner_can_read_a_study_or_its_journal(study, tmp_path):
    with study.transaction():
        collect(study, 1)
        assert [stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()] == [0o600] * 3


def test_creating_never_overwrites(study, code, tmp_path):
    with pytest.raises(SigcapError, match="exists already"):
        new_study(tmp_path)
    with pytest.raises(SigcapError, match="cannot be found"):
        new_study(tmp_path / "absent")
    assert study.signers.get(code)


def test_a_second_instance_is_refused_but_a_reader_is_not(study, code):
    for _ in range(2):
        with pytest.raises(StorageError, match="open in another sigcap"):
            Study.open(study.path)
    with Study.open(study.path, read_only=True) as reader:
        write(study, code)
        assert len(reader.corpus()[code].genuine) == 1
        with pytest.raises(SigcapError, match="reading only"):
            reader.signers.enrol(ALL)


@posix
@pytest.mark.parametrize("folder_mode", [0o500, 0o700])
def test_reading_needs_no_write_access_and_changes_nothing(own_folder, folder_mode):
    with new_study(own_folder) as study:
        collect(study, 2)
        expected = contents(study)
    before = study.path.read_bytes()
    study.path.chmod(0o400)
    own_folder.chmod(folder_mode)
    with unprivileged(own_folder):
        with Study.open(study.path, read_only=True) as reader:
            assert contents(reader) == expected
        with pytest.raises(StorageError, match="cannot be written to"):
            Study.open(study.path)
    assert (study.path.read_bytes(), list(own_folder.iterdir())) == (before, [study.path])


@contextmanager
def full_disk(study):
    study.store.execute("PRAGMA max_page_count = 1")  # SQLite then fails as it does on ENOSPC.
    yield "is full"


@contextmanager
def failing_disk(study):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (study.path.stat().st_size, limits[1]))
    try:
        yield "failed or is full"
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def read_only_folder(study):
    study.path.parent.chmod(0o500)
    with unprivileged(study.path.parent):
        yield "cannot be written to"
    study.path.parent.chmod(0o700)


@contextmanager
def unplugged_drive(study):
    """It comes back under the same path, but as other files."""
    folder = study.path.parent
    away = folder.rename(folder.with_name(folder.name + "-away"))
    yield "cannot be found"
    shutil.copytree(away, folder)
    shutil.rmtree(away)


@posix
@pytest.mark.parametrize("trouble", [full_disk, failing_disk, read_only_folder, unplugged_drive])
def test_a_take_that_could_not_be_saved_is_saved_once_later(own_folder, trouble):
    with new_study(own_folder) as study:
        code = study.signers.enrol(ALL).code
        first = write(study, code)
        held = Draft(study.schedule.advance(code), capture())
        with trouble(study) as message, pytest.raises(StorageError, match=message):
            study.takes.save(held)
        study.takes.save(held)
        with pytest.raises(StorageError, match="another sigcap"):
            Study.open(study.path)
    with Study.open(study.path) as study:
        assert [take.id for take in study.takes.by(code)] == [first.id, held.id]
        assert check_integrity(study).problems == []


@posix
@pytest.mark.parametrize("passphrase", [None, "secret"])
def test_a_study_whose_folder_was_deleted_goes_on_in_a_copy(tmp_path, passphrase):
    (tmp_path / "stick").mkdir()
    with new_study(tmp_path / "stick", passphrase=passphrase) as study:
        code = study.signers.enrol(ALL).code
        first = write(study, code)
        held = Draft(study.schedule.advance(code), capture())
        shutil.rmtree(tmp_path / "stick")
        for _ in range(2):
            with pytest.raises(StorageError):
                study.takes.save(held)
        study.continue_in(tmp_path / "rescued.sigcap")
        study.takes.save(held)
    with Study.open(tmp_path / "rescued.sigcap", passphrase) as rescued:
        assert [take.id for take in rescued.takes.by(code)] == [first.id, held.id]
        assert rescued.passphrase == passphrase


def test_a_passphrase_encrypts_the_file(tmp_path):
    with new_study(tmp_path, passphrase="l'\u00e9t\u00e9") as study:
        (code,) = collect(study, 1)
        expected = contents(study)
    assert code.encode() not in study.path.read_bytes()
    for wrong, message in ((None, "give its passphrase"), ("ete", "does not open")):
        with pytest.raises(PassphraseError, match=message):
            Study.open(study.path, wrong)
    with Study.open(study.path, "l'e\u0301te\u0301", read_only=True) as study:
        assert contents(study) == expected


def test_a_passphrase_that_is_not_needed_is_not_used(study):
    with Study.open(study.path, "for another study", read_only=True) as reader:
        assert reader.passphrase is None


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: tamper(path, "PRAGMA user_version = 3"), "newer sigcap"),
        (lambda path: tamper(path, "PRAGMA application_id = 7"), "not a sigcap study"),
        (lambda path: path.write_text("x,y\n1,2\n"), "not a sigcap study"),
        (lambda path: path.write_bytes(b""), "not a sigcap study"),
        (lambda path: os.truncate(path, 20_000), "damaged"),
        (Path.unlink, "no study file"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_and_left_alone(tmp_path, spoil, message):
    new_study(tmp_path).close()
    spoil(tmp_path / "study.sigcap")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(SigcapError, match=message):
        Study.open(tmp_path / "study.sigcap")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_flipped_bit_in_pen_data_is_never_read_as_a_signature(study, code):
    take = write(study, code)
    content = bytearray(study.path.read_bytes())
    content[content.index(stored_piece(study, take.id))] ^= 1
    study.path.with_name("rotten.sigcap").write_bytes(content)
    with Study.open(study.path.with_name("rotten.sigcap")) as rotten:
        with pytest.raises(SigcapError, match=f"{take.id} of {code}"):
            rotten.takes.signature(take.id)
        assert [take.id in problem for problem in check_integrity(rotten).problems] == [True]


def test_a_ruined_page_anywhere_is_found(tmp_path):
    with new_study(tmp_path) as study:
        collect(study, 2)
        study.store.compact()  # A page that holds nothing cannot be ruined.
    content, noise = study.path.read_bytes(), random.Random(0)
    for start in range(0, len(content), 4096):
        study.path.write_bytes(content[:start] + noise.randbytes(4096) + content[start + 4096 :])
        try:
            with Study.open(study.path, read_only=True) as ruined:
                problems = check_integrity(ruined).problems
        except SigcapError as error:
            problems = [str(error)]
        assert "damaged" in "".join(problems)


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("DELETE FROM consents", "without a recorded consent: 10"),
        ("DELETE FROM recordings", "without their raw samples"),
        ("DELETE FROM visits", "rows that are missing"),
        ("UPDATE takes SET signer = target WHERE target NOT NULL", "by their own target: 2"),
        ("UPDATE signers SET withdrawn = 1", "who has withdrawn"),
        ("UPDATE tallies SET genuine = 25", "disagree with the takes"),
        ("UPDATE takes SET circumstances = '{'", "damaged"),
    ],
)
def test_the_integrity_check_finds_broken_rules(study, sql, message):
    collect(study, 2)
    tamper(study.path, sql)
    assert message in "".join(check_integrity(study).problems)


def test_stray_bytes_anywhere_give_a_message_or_nothing(tmp_path):
    content, noise, refused = (FIXTURES / "v1.sigcap").read_bytes(), random.Random(0), 0
    used = [place for place, byte in enumerate(content) if byte]
    for _ in range(300):
        spoilt = bytearray(content)
        for place in noise.sample(used, 20):
            spoilt[place] = noise.randrange(256)
        (tmp_path / "spoilt.sigcap").write_bytes(spoilt)
        try:
            with Study.open(tmp_path / "spoilt.sigcap", read_only=True) as study:
                study.overview.totals()
                for progress in study.overview.all_progress():
                    study.takes.by(progress.signer.code)
                    study.schedule.sets(progress.signer.code)
                contents(study)
        except SigcapError:
            refused += 1
    assert refused > 100


def test_the_tables_never_change_without_a_new_format(study):
    def tables(path):
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as connection:
            found = connection.execute("SELECT sql FROM sqlite_schema WHERE sql NOT NULL")
            return {tuple(re.sub("--.*", "", sql).split()) for (sql,) in found}

    assert tables(study.path) == tables(FIXTURES / f"v{FORMAT_VERSION}.sigcap")


def test_what_a_killed_attempt_left_goes_with_the_next(tmp_path):
    (tmp_path / "all [1].sigcap.0123abcd.partial").write_bytes(b"pen data")
    new_study(tmp_path, "all [1]").close()
    assert [path.name for path in tmp_path.iterdir()] == ["all [1].sigcap"]


def test_a_study_of_format_1_still_opens_and_goes_on(tmp_path):
    with Study.open(shutil.copy(FIXTURES / "v1.sigcap", tmp_path)) as study:
        assert check_integrity(study).problems == []
        counts = {code: (len(w.genuine), len(w.forgeries)) for code, w in study.corpus().items()}
        assert list(counts.values()) == [(4, 2), (4, 0)]
        first = study.takes.by(next(iter(counts)))[0]
        assert (first.reason, first.note) == ("fault: dot", "A synthetic fault.")
        stored = study.takes.capture(first.id)
        assert stored.recording.samples["pressure"] == pytest.approx(stored.signature.pressure)
        assert collect(study, 1)[0].startswith("V-004-")


def test_what_a_killed_rewrite_left_goes_at_the_next_opening(tmp_path):
    new_study(tmp_path).close()
    (left := tmp_path / "study.sigcap.0123abcd.partial").write_text("In the clear.")
    Study.open(tmp_path / "study.sigcap").close()
    assert not left.exists()


def test_the_connection_is_used_by_one_thread_at_a_time(study):
    """Otherwise two threads can hang, over SQLite's lock and Python's."""
    store, unguarded = study.store, []
    store.connection.set_trace_callback(
        lambda sql: store.mutex._is_owned() or unguarded.append(sql)
    )
    collect(study, 1)
    study.corpus()
    check_integrity(study)
    assert unguarded == []
