"""Damage costs as little as it can, is never passed off as sound, and is put right."""

import os
import random
import re
import shutil
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from sigcap.capture.derive import derive
from sigcap.errors import SigcapError
from sigcap.exchange.exporting import export
from sigcap.study.integrity import check_integrity
from sigcap.study.records import Draft
from sigcap.study.repair import repair
from sigcap.study.signers import Consent
from sigcap.study.study import Study
from sigcap.study.withdrawal import withdraw
from tests.study.collecting import ALL, capture, collect, contents, new_study, tamper, visit


def damage(study, take_id, tables=("signatures", "recordings")):
    for table in tables:
        spoilt = "CAST(substr(data, 1, 99) || 'x' || substr(data, 101) AS BLOB)"
        tamper(study.path, f"UPDATE {table} SET data = {spoilt} WHERE take = '{take_id}'")


@pytest.fixture
def forget(private_home):
    """Leave only the backups to restore from. The study must be closed."""
    return lambda: shutil.rmtree(private_home / "ledgers")


def test_a_damaged_take_costs_that_take_alone(study, tmp_path):
    (target,) = collect(study, 1)
    shown = study.takes.typical(target)
    damage(study, shown)
    takes = visit(study, study.signers.enrol(ALL).code)
    assert [take.circumstances.shown not in (None, shown) for take in takes].count(True) == 2
    corpus = study.corpus()
    assert len(corpus[target].genuine) == 3
    (problem,) = corpus.problems
    assert f"{shown} of {target}" in problem
    assert check_integrity(study).problems == [problem]
    exported = export(study, tmp_path / "out", raw=True)
    assert (exported.takes, exported.problems) == (9, [problem])


def test_a_backup_restores_it_before_the_sound_ones_go(tmp_path, forget, caplog):
    with new_study(tmp_path) as study:
        (code,) = collect(study, 1)
        study.backups.make()
        before = contents(study)
        damage(study, study.takes.typical(code))
    forget()
    with Study.open(study.path) as study:
        backups = [study.backups.make() for _ in range(study.backups.KEPT)]
    assert "All have been restored" in caplog.text
    for path in (study.path, *backups):
        with Study.open(path, read_only=True) as copy:
            assert (contents(copy), check_integrity(copy).problems) == (before, [])


def test_a_take_that_no_copy_has_is_named_and_asked_for_again(tmp_path, forget):
    with new_study(tmp_path) as study:
        (code,) = collect(study, 1)
        lost, without_samples = (take.id for take in study.takes.by(code)[:2])
        damage(study, lost)
        damage(study, without_samples, ["recordings"])
    forget()
    assert [code in loss for loss in repair(study.path).losses] == [True, True]
    with Study.open(study.path) as study:
        assert (check_integrity(study).problems, study.takes.capture(without_samples)) == ([], None)
        assert len(visit(study, code)) == 1
        assert study.backups.make().exists()


def test_a_signature_is_derived_again_from_its_recording(tmp_path, forget):
    with new_study(tmp_path) as study:
        code, recording = study.signers.enrol(ALL).code, capture().recording
        pen = derive(replace(recording, samples=np.delete(recording.samples, 9)))
        take = study.takes.save(Draft(study.schedule.advance(code), pen))
        damage(study, take.id, ["signatures"])
    forget()
    assert repair(study.path).restored == 1
    with Study.open(study.path) as study:
        assert study.takes.signature(take.id).x.tobytes() == pen.signature.x.tobytes()


@pytest.mark.parametrize("has_ledger", [True, False])
def test_a_refusal_that_damage_turned_into_consent_is_never_published(tmp_path, forget, has_ledger):
    with new_study(tmp_path) as study:
        public, refuser = collect(study, 2)
        study.backups.make()
        study.signers.set_consent(refuser, Consent(forged=True))
    tamper(study.path, "UPDATE consents SET published = 1")
    if not has_ledger:
        forget()
    with pytest.raises(SigcapError, match="sigcap repair"):
        export(study.path, tmp_path / "out")
    kept = repair(study.path).damaged_file
    with Study.open(study.path) as study:
        assert list(study.corpus(published_only=True)) == [public]
        assert study.signers.get(refuser).consent == (Consent(forged=True) if has_ledger else None)
        assert withdraw(study, refuser).exports[0].path == str(kept)


def test_no_flipped_bit_changes_what_is_read_unnoticed_or_is_beyond_repair(tmp_path):
    def state(study):
        return contents(study), study.overview.all_progress(), study.corpus().unpublished

    with new_study(tmp_path) as study:
        collect(study, 1), collect(study, 1, Consent())
        sound = state(study)
    content, noise, repaired = study.path.read_bytes(), random.Random(0), 0
    ids = [place.start() for place in re.finditer(rb"[0-9a-f]{32}", content)]
    for _ in range(60):  # Near an id, since most of the file is pen data, comments or empty.
        spoilt = bytearray(content)
        place = (noise.choice(ids) + noise.randrange(-30, 120)) % len(content)
        spoilt[place] ^= 1 << noise.randrange(8)
        study.path.write_bytes(spoilt)
        with suppress(SigcapError), Study.open(study.path, read_only=True) as damaged:
            if not check_integrity(damaged).problems:
                assert state(damaged) == sound
                continue
        repair(study.path)
        repaired += 1
        with Study.open(study.path, read_only=True) as mended:
            assert (state(mended), check_integrity(mended).problems) == (sound, [])
    assert repaired > 20


def test_a_file_beyond_repair_says_what_to_do(study, tmp_path):
    study.close()
    os.truncate(study.path, 20_000)
    with pytest.raises(SigcapError, match="latest backup in its place"):
        repair(study.path)


def test_a_fault_in_sigcap_is_not_called_damage(study):
    with pytest.raises(Exception, match="no such column") as raised:
        study.store.rows("SELECT nothing_of_the_kind FROM takes")
    assert not isinstance(raised.value, SigcapError)
    with pytest.raises(TypeError), study.store.decoding():
        len(5)
