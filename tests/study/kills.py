"""Killing a process that collects, at a random moment, and seeing what its study kept."""

import random
import subprocess
import sys
import time
import zlib
from pathlib import Path

from sigcap.study.integrity import check_integrity
from sigcap.study.study import Study
from tests.study.collecting import ALL, short, write


def kill_repeatedly(path, kills, passphrase=""):
    """Returns the takes acknowledged, those lost, kills in mid-write, and problems found."""
    Study.create(path, short(), passphrase=passphrase).close()
    moments, acknowledged, mid_write = random.Random(0), {}, 0
    command = [sys.executable, "-m", __name__, path, passphrase]
    for _ in range(kills):
        root = Path(__file__).parents[2]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=root) as child:
            first = child.stdout.readline()
            time.sleep(moments.uniform(0, 0.05))
            child.kill()
            lines = [first, *child.stdout]
        assert first, "the collecting process could not resume the study"
        acknowledged.update(line.split() for line in lines if line.endswith("\n"))
        mid_write += Path(f"{path}-journal").exists()
    with Study.open(path, passphrase, read_only=True) as study:
        kept = {
            take.id: _fingerprint(study, take.id)
            for signer in study.signers.all()
            for take in study.takes.by(signer.code)
        }
        lost = sum(kept.get(take) != fingerprint for take, fingerprint in acknowledged.items())
        return len(acknowledged), lost, mid_write, check_integrity(study).problems


def _fingerprint(study, take_id):
    return str(zlib.crc32(study.takes.capture(take_id).recording.samples.tobytes()))


def _collect_until_killed(path, passphrase):
    study = Study.open(path, passphrase)
    signer = (study.signers.all() or [study.signers.enrol(ALL)])[-1]
    while True:
        study.schedule.begin_visit(signer.code)
        while study.schedule.advance(signer.code):
            take = write(study, signer.code)
            print(take.id, _fingerprint(study, take.id), flush=True)
        study.schedule.end_visit(signer.code)
        signer = study.signers.enrol(ALL)


if __name__ == "__main__":
    _collect_until_killed(*sys.argv[1:])
