"""Studies of format 1. The fixture was written by release 0.1.0."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from sigcap.corpus import Corpus, Take, Writer
from sigcap.errors import SigcapError
from sigcap.study.importing import import_corpus, import_study
from sigcap.study.integrity import check_integrity
from sigcap.study.merge import merge
from sigcap.study.repair import repair
from sigcap.study.signers import Consent
from sigcap.study.storage.connection import connect, key_literal
from sigcap.study.storage.places import place_of
from sigcap.study.study import Study
from sigcap.study.withdrawal import withdraw
from tests.study.collecting import collect, contents, tamper

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "v1.sigcap"


@pytest.fixture(params=[None, "secret"])
def passphrase(request):
    return request.param


@pytest.fixture
def path(tmp_path):
    return shutil.copy(FORMAT_1, tmp_path / "old.sigcap")


def encrypt(path, passphrase):
    if passphrase:
        encrypted = path.with_name("encrypted")
        with closing(connect(path, None)) as plain:
            plain.execute(
                f"ATTACH ? AS new KEY {key_literal(passphrase)}",
                (f"{encrypted.as_uri()}?mode=rwc",),
            )
            plain.execute("SELECT sqlcipher_export('new')")
            for pragma in ("application_id", "user_version"):
                value = plain.execute(f"PRAGMA {pragma}").fetchone()[0]
                plain.execute(f"PRAGMA new.{pragma} = {value}")
        encrypted.replace(path)


def format_in(path, passphrase=None):
    with closing(connect(path, passphrase, "ro")) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def everything(study):
    signers = study.signers.all()
    takes = [take for signer in signers for take in study.takes.by(signer.code)]
    captures = [study.takes.capture(take.id) for take in takes]
    return (
        (study.name, study.station, study.protocol, study.overview.totals()),
        (study.overview.all_progress(), [study.overview.visits(signer) for signer in signers]),
        (takes, [study.takes.history(take.id) for take in takes], contents(study)),
        [
            (each.recording.samples.tobytes(), each.recording.frame, each.timing)
            for each in captures
        ],
    )


def test_it_is_read_as_it_is_and_upgraded_whole(path, passphrase):
    encrypt(path, passphrase)
    before = path.read_bytes()
    with Study.open(path, passphrase, read_only=True) as study:
        read = everything(study)
        assert check_integrity(study).problems == []
    assert path.read_bytes() == before
    with Study.open(path, passphrase) as study:
        assert everything(study) == read
        assert (check_integrity(study).problems, study.passphrase) == ([], passphrase)
    assert (format_in(path, passphrase), list(path.parent.iterdir())) == (2, [path])


def test_every_take_and_point_is_as_sqlite_alone_reads_it(path):
    with closing(sqlite3.connect(path)) as raw:
        stored = raw.execute(
            "SELECT id, status, made, points FROM takes JOIN signatures ON take = id"
        ).fetchall()
    with Study.open(path) as study:
        assert len(stored) == sum(study.overview.totals().takes.values()) == 11
        for take_id, status, made, points in stored:
            take, x = study.takes.get(take_id), study.takes.signature(take_id).x
            assert (take.status, round(take.made.timestamp() * 1e6)) == (status, made)
            assert x.tobytes() == points[8 : 8 + x.nbytes]


@pytest.mark.parametrize("step", ["copy_pen_data", "copymode"])
def test_an_upgrade_that_is_stopped_leaves_it_as_it_was(path, monkeypatch, step):
    def stop(*_):
        assert path.read_bytes() == FORMAT_1.read_bytes()  # What a kill would leave.
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(f"sigcap.study.storage.upgrade.{step}", stop)
        with pytest.raises(KeyboardInterrupt):
            Study.open(path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (FORMAT_1.read_bytes(), [path])
    Study.open(path).close()


def test_an_export_from_it_is_logged_without_an_upgrade(path, tmp_path):
    with Study.open(path, read_only=True) as study:
        code = study.signers.all()[0].code
        study.copies.log(tmp_path / "out", "csv", [code])
    assert format_in(path) == 1
    with Study.open(path) as study:
        assert [copy.format for copy in withdraw(study, code).exports] == ["csv"]


def old_backup(path, folder, passphrase=None):
    """As 0.1.0 named it."""
    with Study.open(path, passphrase, read_only=True) as study:
        name = f"backup-{study.store.id[:12]}-{place_of(study.store)[:4]}-20260101-120000-000000"
    return shutil.copy(path, folder / f"{name}.sigcap")


def test_its_backups_are_reached_by_a_withdrawal_and_rotate(path, passphrase, tmp_path):
    (drive := tmp_path / "drive").mkdir()
    folders = json.dumps([str(drive.resolve())])
    tamper(path, f"INSERT INTO settings VALUES ('backup_folders', '{folders}')")
    encrypt(path, passphrase)
    backup = old_backup(path, drive, passphrase)
    with Study.open(path, passphrase) as study:
        stayer, leaver = (signer.code for signer in study.signers.all())
        assert withdraw(study, leaver).backups_cleaned == [backup]
        with Study.open(backup, passphrase, read_only=True) as cleaned:
            assert (list(cleaned.corpus()), contents(cleaned)) == ([stayer], contents(study))
        made = [study.backups.make() for _ in range(study.backups.KEPT)]
    assert sorted(drive.iterdir()) == made


def test_a_take_that_was_damaged_in_it_comes_back_from_its_backup(path, private_home):
    (private_home / "backups").mkdir()
    old_backup(path, private_home / "backups")
    with Study.open(path, read_only=True) as study:
        expected = everything(study)
    tamper(path, "UPDATE signatures SET points = x'00' WHERE rowid = 3")
    tamper(path, "UPDATE recordings SET samples = x'00' WHERE rowid IN (3, 4)")
    with Study.open(path) as study:
        assert everything(study) == expected


def test_one_with_a_damaged_index_is_not_replaced_until_it_is_repaired(path):
    with closing(sqlite3.connect(path)) as raw:
        query = "SELECT rootpage FROM sqlite_schema WHERE name = 'takes_by_visit'"
        (page,) = raw.execute(query).fetchone()
    content = bytearray(path.read_bytes())
    content[page * 4096 - 10] ^= 1
    path.write_bytes(content)
    with pytest.raises(SigcapError, match="sigcap repair"):
        Study.open(path)
    assert repair(path).damaged_file.read_bytes() == content
    with Study.open(path) as study, Study.open(FORMAT_1, read_only=True) as sound:
        assert everything(study) == everything(sound)


def test_it_merges_with_its_upgraded_self(path, tmp_path):
    with Study.open(path) as study, Study.open(FORMAT_1, read_only=True) as old:
        collect(study, 1)
        merge([old, study], tmp_path / "all.sigcap")
        with Study.open(tmp_path / "all.sigcap") as merged:
            assert everything(merged)[1:] == everything(study)[1:]


def add_imported_twin(path, label):
    """The first signer's genuine takes again, as an import by 0.1.0 stored them."""
    twin = "'twin'"
    tamper(
        path,
        f"""
        INSERT INTO signers (id, code, issued, part, enrolled, changed)
        SELECT {twin}, code || '-TWIN', issued, 'imported', enrolled + 9, enrolled + 9
        FROM signers WHERE number = 1;
        INSERT INTO consents VALUES ('consent', {twin}, 1, 'imported', 0, 0, 1);
        CREATE TEMP TABLE originals AS SELECT * FROM takes WHERE role = 'genuine'
            AND status = 'kept' AND signer = (SELECT id FROM signers WHERE number = 1);
        INSERT INTO takes (id, role, signer, session, made, duration, device, source, in_mm,
            circumstances, changed)
        SELECT 'copy ' || id, role, {twin}, session, made, duration, device, source, in_mm,
            json_object('label', {label}), made FROM originals;
        INSERT INTO signatures SELECT 'copy ' || id, points
        FROM originals JOIN signatures ON take = id;
        """,
    )


@pytest.mark.parametrize("suffix", ["", "-TWIN"])
def test_a_person_whom_it_holds_twice_is_withdrawn_as_one(path, suffix):
    add_imported_twin(path, label="id")
    with Study.open(path) as study:
        first, _, second = (signer.code for signer in study.signers.all())
        withdraw(study, first + suffix)
        assert [signer.code for signer in study.signers.all()] == [second]
        assert study.overview.totals().takes == {("genuine", "kept"): 4}


def test_the_twin_of_someone_who_refuses_or_has_withdrawn_is_not_published(path):
    add_imported_twin(path, label="'through another study ' || id")
    with Study.open(path) as study:
        first, twin, second = (signer.code for signer in study.signers.all())
        assert twin in study.corpus(published_only=True)
        study.signers.set_consent(first, Consent())
        assert list(study.corpus(published_only=True)) == [second]
        assert withdraw(study, first).namesakes == [twin]
        assert list(study.corpus(published_only=True)) == [second]


def test_a_study_that_holds_its_takes_under_other_ids_gains_nothing_by_its_import(path):
    add_imported_twin(path, label="id")
    with Study.open(path) as twice, Study.open(shutil.copy(FORMAT_1, path.parent)) as once:
        counts = import_study(once, twice)
        assert (counts.writers, counts.takes, counts.withdrawn) == (0, 0, 0)


def test_its_repair_does_not_say_that_none_was_needed(path):
    tamper(path, "UPDATE signatures SET points = x'00' WHERE rowid = 3")
    assert "restored" in repair(path).summary()[0]


def test_a_data_set_that_it_imported_is_not_imported_twice(path):
    add_imported_twin(path, label="'ann/' || id")
    tamper(path, "UPDATE signers SET code = 'ann', issued = 'ann' WHERE id = 'twin'")
    with Study.open(path) as study:
        before = contents(study)
        takes = [
            Take(f"set/ann/{take.id[5:]}", take.signature, uid=f"{number:032}")
            for number, take in enumerate(study.corpus()["ann"].genuine_takes)
        ]
        for _ in range(2):
            counts = import_corpus(study, Corpus.of("set", [Writer("ann", takes)]), "moved")
            assert (counts.writers, counts.takes, counts.present) == (0, 0, 4)
        assert contents(study) == before
        assert check_integrity(study).problems == []
