"""The real app, with its worker process, driven through an X server's pen and keyboard."""

import subprocess
import sys

import numpy as np
import pytest

from sigcap.engine.coach import Coach
from sigcap.flows.training.targets import lesson_on, training_targets
from sigcap.study.protocol import Protocol
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner
from tests.pens.replay import replay
from tests.pens.x11 import VirtualPen
from tests.remote import RemoteApp, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the virtual pen needs Linux")
PAD = 200, 440, 560, 170
SKILLS = np.linspace(0.3, 1, 10)
WAY_IN = {
    "TraineeScreen": ["Return"],
    "ConsentScreen": ["space", "Return"],
    "TrainingScreen": ["Return"],
}
KEY_BEFORE = {3: "2", 6: "3"}


def test_ten_attempts_give_a_rising_learning_curve(tmp_path):
    path = tmp_path / "lab.sigcap"
    Study.create(path, Protocol.load("mcyt").adjusted(end_of_take_s=0.6)).close()
    with VirtualPen(1280, 720) as pen, Study.open(path, read_only=True) as study:
        target = training_targets(study)[0]
        hand, forger = SyntheticSigner(target.seed), SyntheticSigner(500)
        sent = [forger.forge(hand, skill, 1, start=i)[0] for i, skill in enumerate(SKILLS)]

        def press(key):
            subprocess.run(["xdotool", "key", key], env=pen.environ(), check=True)

        with RemoteApp(pen.environ(), "train", path) as app:
            for screen, keys in WAY_IN.items():
                app.reach(screen)
                app.wait_for("not is_double_press()")
                for key in keys:
                    press(key)
            app.reach("PracticeScreen")
            app.wait_for("shell.size().toTuple() == (1280, 720)")
            (trainee,) = study.signers.all()
            for done, signature in enumerate(sent):
                if done in KEY_BEFORE:
                    press(KEY_BEFORE[done])
                replay(pen, signature, PAD)
                wait_for(lambda done=done: len(study.takes.attempts(trainee.code)) > done)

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
