"""`sigcap enroll` as another program runs it, signed with the X11 virtual pen."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

import sigcap
from sigcap.synthetic import SyntheticSigner
from tests.pens.replay import replay
from tests.pens.x11 import VirtualPen

COMMAND = [sys.executable, "-m", "sigcap", "enroll"]
MIDDLE_HALF = 320, 180, 640, 360
STEADY = SyntheticSigner(14, duration=1.8)
POOR = SyntheticSigner(24, duration=1.5, unsteadiness=8)


@pytest.fixture(scope="module")
def pen():
    with VirtualPen(1280, 720) as pen:
        yield pen


def xdotool(pen, *arguments):
    command = ["xdotool", *arguments]
    subprocess.run(command, env=pen.environ(), check=True, capture_output=True, timeout=120)


@contextmanager
def enrolling(pen, *arguments, **environment):
    with subprocess.Popen(
        [*COMMAND, *arguments], env=pen.environ() | environment, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            xdotool(pen, "search", "--sync", "--onlyvisible", "--name", "^sigcap$")
            yield process
        finally:
            process.kill()


def sign_until_it_exits(pen, process, signer, pause_s=2.3):
    sent = []
    while process.poll() is None:
        assert len(sent) < 100
        sent += signer.sign(1, start=len(sent))
        replay(pen, sent[-1], MIDDLE_HALF)
        time.sleep(pause_s)
    return sent, json.loads(process.stdout.read())


def test_a_kiosk_with_a_cold_cache_reports_the_first_five_and_saves_them(pen, tmp_path):
    out, cache = tmp_path / "person", str(tmp_path / "cache")
    with enrolling(pen, "--kiosk", "--json", "--out", out, NUMBA_CACHE_DIR=cache) as process:
        sent, result = sign_until_it_exits(pen, process, STEADY)
    assert (process.returncode, result["verdict"], result["animals"]) == (0, "accept", ["sheep"])
    assert result["personal_entropy"] == pen.about_as_much(sigcap.personal_entropy(sent[:5]), 0.03)
    durations = [take["duration"] for take in result["takes"]]
    assert durations == pen.about_as_long([each.duration for each in sent[:5]], 0.1)
    assert [each.duration for each in sigcap.load(out)[result["id"]].genuine] == durations
    assert json.loads((out / "verdict.json").read_text()) == result
    assert 0 <= result["strength"] <= 100

    for signer, accepted in (STEADY, True), (POOR, False):
        with enrolling(pen, "--kiosk", "--json", "--against", out) as process:
            replay(pen, signer.sign(1, start=200)[0], MIDDLE_HALF)
            check = json.loads(process.communicate(timeout=120)[0])
        assert (process.returncode, check["accepted"]) == (0, accepted)
        assert (check["score"] <= 1) == accepted


def test_a_poor_signer_is_asked_twice_more_and_rejected(pen):
    with enrolling(pen, "--kiosk", "--json") as process:
        _, result = sign_until_it_exits(pen, process, POOR, pause_s=4.5)  # All look unfinished.
    assert (process.returncode, result["verdict"], result["requests"]) == (0, "reject", 2)
    assert len(result["takes"]) == 5


def test_a_cancelled_check_prints_and_saves_nothing(pen, tmp_path):
    with enrolling(pen, "--kiosk", "--json", "--out", tmp_path / "person") as process:
        replay(pen, STEADY.sign(1)[0], MIDDLE_HALF)
        xdotool(pen, "key", "Escape")
        assert process.communicate(timeout=60)[0] == ""
    assert (process.returncode, list(tmp_path.iterdir())) == (3, [])


@pytest.mark.parametrize("option", ["--out", "--against"])
@pytest.mark.parametrize("out", [".", "file", "file/below"])
def test_a_folder_that_cannot_be_used_is_refused_before_anyone_signs(tmp_path, option, out):
    (tmp_path / "file").write_text("kept")
    result = subprocess.run(
        [*COMMAND, "--kiosk", option, tmp_path / out], capture_output=True, text=True, timeout=60
    )
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("file", "kept")]
