"""Running visits without a window."""

import itertools
import sqlite3
from contextlib import closing
from dataclasses import replace

from sigcap.capture.samples import Capture, Device, Timing
from sigcap.findings import Finding, Severity
from sigcap.study.protocol import Protocol
from sigcap.study.records import Draft
from sigcap.study.signers import Consent
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner, as_recording

ALL = Consent(forged=True, training=True, published=True)
FAULT = Finding("dot", "A dot.", Severity.FAULT)
QUERY = Finding("not_this_signer", "Someone else's?", Severity.QUERY)
NOTE = Finding("light", "Very light.", Severity.NOTE)
QUESTIONS = {
    "age": {"text": "Your age", "minimum": 5, "maximum": 110, "unit": "years"},
    "script": {"text": "First script", "choices": ["Latin", "Arabic"], "publishable": True},
}
_signer, _takes = SyntheticSigner(1, duration=1), itertools.count()


def short(**changes):
    """Four genuine signatures and two sets of two forgeries."""
    settings = {"sets": ["genuine", "forgery"] * 2, "genuine_per_set": 2, "forgeries_per_set": 2}
    return Protocol.of(settings | changes)


def new_study(folder, name="study", protocol=None, **options):
    return Study.create(folder / f"{name}.sigcap", protocol or short(), **options)


def capture(signature=None, source=None):
    """A different synthetic take each time."""
    signature = signature or _signer.sign(1, start=next(_takes))[0]
    recording = as_recording(signature)
    if source:
        recording = replace(recording, device=Device("Some device", source))
    return Capture(recording, signature, Timing("event", 100.0, {"repeated stamps": 2}))


def write(study, code, **details):
    return study.takes.save(Draft(study.schedule.advance(code), capture(), **details))


def visit(study, code, takes=None, early=False):
    """Stay to the end, or leave after so many takes."""
    written = []
    with study.transaction():
        study.schedule.begin_visit(code, early=early)
        while len(written) != takes and study.schedule.advance(code):
            written.append(write(study, code))
        study.schedule.end_visit(code)
    return written


def collect(study, signers, consent=ALL):
    codes = []
    for _ in range(signers):
        codes.append(study.signers.enrol(consent).code)
        visit(study, codes[-1])
    return codes


def tamper(path, sql):
    """Change a study behind its back, as damage does."""
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(sql)


def stored_piece(study, take_id):
    """Bytes that are in the file for as long as the take is, unless they straddle two pages."""
    return study.store.value("SELECT data FROM signatures WHERE take = ?", take_id)[120:136]


def targets(takes):
    return list(dict.fromkeys(take.target for take in takes if take.target))


def contents(study):
    """The counted takes, in a form that can be compared."""
    return {
        code: [
            (take.id, take.session, take.forger, take.signature.x.tobytes())
            for take in writer.genuine_takes + writer.forged_takes
        ]
        for code, writer in study.corpus().items()
    }
