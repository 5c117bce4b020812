"""The real app, with its worker process, driven through an X server's pen and keyboard."""

import subprocess
import sys
import time

import numpy as np
import pytest

from sigcap.engine.coach import Coach
from sigcap.flows.training.targets import lesson_on, training_targets
from sigcap.study.protocol import Protocol
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner
from tests.pens.replay import replay
from tests.pens.x11 import VirtualPen

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the virtual pen needs Linux")
PAD = 200, 440, 560, 170
SKILLS = np.linspace(0.3, 1, 10)
KEY_BEFORE = {3: "2", 6: "3"}


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def test_ten_attempts_give_a_rising_learning_curve(tmp_path):
    path = tmp_path / "lab.sigcap"
    Study.create(path, Protocol.load("mcyt").adjusted(end_of_take_s=0.6)).close()
    with VirtualPen(1280, 720) as pen, Study.open(path, read_only=True) as study:
        target = training_targets(study)[0]
        hand, forger = SyntheticSigner(target.seed), SyntheticSigner(500)
        sent = [forger.forge(hand, skill, 1, start=i)[0] for i, skill in enumerate(SKILLS)]

        def press(key):
            subprocess.run(["xdotool", "key", key], env=pen.environ(), check=True)

        def consent():
            for key in ("Return", "space", "Return"):
                if study.signers.all():
                    break
                press(key)
                time.sleep(0.5)
            return study.signers.all()

        app = subprocess.Popen([sys.executable, "-m", "sigcap", "train", path], env=pen.environ())
        try:
            (trainee,) = wait_for(consent)
            time.sleep(0.5)
            press("Return")
            time.sleep(0.5)
            for done, signature in enumerate(sent):
                if done in KEY_BEFORE:
                    press(KEY_BEFORE[done])
                replay(pen, signature, PAD)
                wait_for(lambda done=done: len(study.takes.attempts(trainee.code)) > done)
        finally:
            app.kill()
            app.wait()

        attempts = study.takes.attempts(trainee.code)
        lesson = lesson_on(target, study)
        stored = [study.takes.signature(take.id) for take in attempts]

    assert [take.kind for take in attempts] == ["still"] * 3 + ["replay"] * 3 + ["traced"] * 4
    assert {take.source for take in attempts} == {"pen"}
    assert [len(each.strokes) for each in stored] == [len(each.strokes) for each in sent]
    scores = [take.circumstances.scores for take in attempts]
    closeness = [each["closeness"] for each in scores]
    coach = Coach(lesson.references, lesson.shown)
    assert closeness == pytest.approx([coach.assess(each).closeness for each in stored], abs=0.5)
    assert np.median(closeness[5:]) > np.median(closeness[:5]) + 10
    assert [each["relative_entropy"] is None for each in scores] == [True] * 4 + [False] * 6
    assert scores[-1]["relative_entropy"] < 10
