"""Signs in the Linux bundle with the virtual pen, twice, and runs its commands.

Run it from the repository's root, with the tests' environment: `.venv/bin/python -m pytest
packaging/try_bundle.py`.
"""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest

import sigcap
from sigcap.flows.demo import create_demo
from sigcap.synthetic import SyntheticSigner
from tests.pens.replay import replay
from tests.pens.x11 import VirtualPen

BUNDLE = Path(os.environ.get("SIGCAP_BUNDLE", Path(__file__).parents[1] / "dist" / "sigcap"))


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    monkeypatch.setenv("SIGCAP_HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))


def compiled_kernels(home):
    return {path: path.stat().st_mtime_ns for top in (BUNDLE, home) for path in top.rglob("*.nbc")}


def enrol(signatures):
    with VirtualPen(1280, 720) as pen:
        command = [BUNDLE / "sigcap-app", "enroll", "--kiosk", "--json"]
        with subprocess.Popen(command, env=pen.environ(), stdout=subprocess.PIPE) as app:
            try:
                time.sleep(4)
                for each in signatures:
                    replay(pen, each, (400, 260, 480, 200))
                    time.sleep(2.3)
                return json.loads(app.communicate(timeout=180)[0])
            finally:
                app.kill()


def test_signing_works_and_the_second_launch_compiles_nothing(tmp_path):
    signatures = SyntheticSigner(2, duration=2).sign(5)
    first = enrol(signatures)
    assert first["personal_entropy"] == pytest.approx(sigcap.personal_entropy(signatures), rel=0.02)
    kernels = compiled_kernels(tmp_path)
    assert kernels
    assert enrol(signatures)["verdict"] == first["verdict"]
    assert compiled_kernels(tmp_path) == kernels


def test_the_commands_find_their_resources(tmp_path):
    create_demo(tmp_path / "demo.sigcap", signers=8)
    for command in (
        "verify demo.sigcap",
        "analyze demo.sigcap --cluster --json",
        "evaluate demo.sigcap",
        "report demo.sigcap --out report.html --signatures",
        "export demo.sigcap pictures --format png",
        "export demo.sigcap ink --format inkml",
        "import ink new.sigcap",
    ):
        subprocess.run([BUNDLE / "sigcap", *command.split()], cwd=tmp_path, check=True)
    assert len(sigcap.load(tmp_path / "new.sigcap")) == 8


def test_every_data_file_of_the_package_is_there():
    package = Path(sigcap.__file__).parent
    wanted = [path for path in package.rglob("*.*") if path.suffix not in (".py", ".pyc")]
    there = BUNDLE / "_internal" / "sigcap"
    assert [path for path in wanted if not (there / path.relative_to(package)).is_file()] == []


def test_the_study_screen_opens_with_its_charts(tmp_path):
    create_demo(tmp_path / "demo.sigcap", signers=8)
    with VirtualPen(1280, 720) as pen, pytest.raises(subprocess.TimeoutExpired) as ended:
        subprocess.run(
            [BUNDLE / "sigcap-app", tmp_path / "demo.sigcap"],
            env=pen.environ(),
            stderr=subprocess.PIPE,
            timeout=20,
        )
    assert b"Error" not in (ended.value.stderr or b"")
    assert "demo.sigcap" in (tmp_path / "settings.ini").read_text()
    assert not any(log.read_text() for log in tmp_path.glob("logs/*"))


def test_the_launcher_points_at_the_bundle(tmp_path):
    subprocess.run([BUNDLE / "add-to-desktop"], check=True)
    entry = (tmp_path / "applications" / "sigcap.desktop").read_text()
    assert f'Exec="{BUNDLE.resolve()}/sigcap-app" open %f' in entry
    assert Path(entry.partition("Icon=")[2].splitlines()[0]).is_file()
    assert "*.sigcap" in (tmp_path / "mime" / "packages" / "sigcap.xml").read_text()
