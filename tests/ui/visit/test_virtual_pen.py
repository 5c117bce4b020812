"""The whole path: an X server's pen, Qt, the study file, the engine's process and the panel."""

import os

import numpy as np
import pytest

import sigcap
from sigcap.study.protocol import Protocol
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner
from tests.conftest import SVC2004
from tests.pens.replay import replay
from tests.pens.x11 import VirtualPen
from tests.remote import RemoteApp

SHORTENED = {"sets": ["genuine", "forgery"], "end_of_take_s": 0.7}


def sources():
    """One writer's signatures, a second's, and forgeries of the first."""
    if SVC2004.is_dir():

        def five(user, first):
            return [sigcap.read(SVC2004 / f"U{user}S{first + n}.TXT") for n in range(5)]

        return five(2, 1), five(1, 1), five(2, 21)
    first, second = SyntheticSigner(2, duration=1.5), SyntheticSigner(14, duration=1.2)
    return first.sign(5), second.sign(5), second.forge(first, 0.8, 5)


def welcome(app):
    app.reach("StudyScreen")
    app.press("F2")
    app.reach("ConsentScreen")
    for key in ("Space", "Tab", "Space", "Return"):
        app.press(key)
    app.reach("VisitScreen")
    app.wait_for("shell.size().toTuple() == (1280, 720)")


def write(pen, app, signatures):
    """Every take at the same scale, as a hand would."""
    left, top, width, height = app.pad_box()
    zoom = min(min(width / np.ptp(each.x), height / np.ptp(each.y)) for each in signatures)
    paths = []
    for each in signatures:
        before = app.ask("len(screen.visit.takes)")
        paths.append(replay(pen, each, (left, top, np.ptp(each.x) * zoom, np.ptp(each.y) * zoom)))
        app.wait_for(f"len(screen.visit.takes) > {before}")
    return paths


def shown(app, scale):
    app.wait_for("not shell.live_worker.busy")
    while app.ask("bool(screen.visit.queries)"):
        app.press("K")
    return float(app.ask(f"screen.panel.profile.{scale}.reading").split()[0])


def assert_stored_as_sent(pen, capture, path):
    samples, sent = capture.recording.samples, path[path[:, 3] > 0]
    ink = samples[samples["contact"]]
    ink = ink[np.r_[True, (np.diff(ink["x"]) != 0) | (np.diff(ink["y"]) != 0)]]
    moved = sent[np.r_[True, np.abs(np.diff(sent[:, 1:3], axis=0)).max(axis=1) > 0]]
    assert np.column_stack((ink["x"], ink["y"])) == pytest.approx(moved[:, 1:3], abs=0.05)
    assert ink["pressure"] == pytest.approx(moved[:, 3], abs=0.002)
    assert capture.signature.duration == pen.about_as_long(path[-1, 0], 0.05)


def test_two_signers_through_a_shortened_protocol(tmp_path):
    first, second, forgeries = sources()
    path = tmp_path / "lab.sigcap"
    Study.create(path, Protocol.of(SHORTENED)).close()
    with VirtualPen(1280, 720) as pen, RemoteApp(pen.environ(), path) as app:
        welcome(app)
        sent = write(pen, app, first)
        assert shown(app, "personal") == pen.about_as_much(sigcap.personal_entropy(first), 0.02)
        app.press("F")
        welcome(app)
        sent += write(pen, app, second)
        assert shown(app, "personal") == pen.about_as_much(sigcap.personal_entropy(second), 0.02)
        app.press("Return")
        app.press("Return")
        sent += write(pen, app, forgeries)
        relative_entropy = shown(app, "relative")
        assert "imitated" in app.ask("screen.panel.caption.text()")
        app.press("F")
        app.reach("StudyScreen")

    with Study.open(path) as study:
        target, forger = (signer.code for signer in study.signers.all())
        takes = study.takes.by(target) + study.takes.by(forger)
        assert [(take.counts, take.target) for take in takes] == [(True, None)] * 10 + [
            (True, target)
        ] * 5
        for take, points in zip(takes, sent, strict=True):
            assert_stored_as_sent(pen, study.takes.capture(take.id), points)
        writer = study.corpus()[target]
    expected = sigcap.relative_entropy(writer.genuine, writer.forgeries)
    assert relative_entropy == pytest.approx(expected, abs=0.006)


def test_the_pen_writes_while_the_kernels_compile(tmp_path):
    signatures = SyntheticSigner(2, duration=1).sign(5)
    path, cache = tmp_path / "lab.sigcap", tmp_path / "kernels"
    Study.create(path, Protocol.of(SHORTENED)).close()
    with (
        VirtualPen(1280, 720) as pen,
        RemoteApp(pen.environ() | {"NUMBA_CACHE_DIR": os.fspath(cache)}, path) as app,
    ):
        welcome(app)
        sent = write(pen, app, signatures[:1])
        assert app.ask("screen.visit.live.profiles") == {}, "the engine should still be compiling"
        sent += write(pen, app, signatures[1:])
        entropy = shown(app, "personal")
        assert not app.ask("'numba' in __import__('sys').modules")
    assert list(cache.rglob("*.nbi"))
    assert entropy == pen.about_as_much(sigcap.personal_entropy(signatures), 0.02)
    with Study.open(path) as study:  # After a kill, too.
        (writer,) = study.corpus().values()
        assert entropy == pytest.approx(sigcap.personal_entropy(writer.genuine), abs=0.006)
        for take, points in zip(study.takes.by(study.signers.all()[0].code), sent, strict=True):
            assert_stored_as_sent(pen, study.takes.capture(take.id), points)
