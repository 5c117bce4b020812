"""Installs sigcap-setup.exe for this user, signs in it, upgrades it and removes it, in that order.

After `scripts/build-windows`: `scripts/test-windows packaging/windows/try_installer.py`. On Windows
itself, set SIGCAP_INSTALLER to the file; it moves the mouse, and removes any sigcap that is there.
"""

import ctypes
import json
import os
import subprocess
import time
import winreg
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import psutil
import pytest

import sigcap
from sigcap.flows.demo import create_demo
from sigcap.synthetic import SyntheticSigner
from tests.pens.replay import pen_path, play
from tests.remote import wait_for
from tests.systems import unwritable_on_windows

BUILT = Path(__file__).parents[2] / "dist" / "windows" / "sigcap-setup.exe"
INSTALLER = Path(os.environ.get("SIGCAP_INSTALLER", BUILT))
FOLDER = Path(os.environ["LOCALAPPDATA"], "Programs", "sigcap")
SHORTCUT = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/sigcap.lnk")
STUDY = FOLDER / "Étude.sigcap"  # In the worst place that an operator could choose.
FILE_TYPE = r"Software\Classes\.sigcap"
LISTING = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\sigcap"
USER32 = ctypes.windll.user32


class Mouse:
    """Has a pen's methods. A frozen program cannot be given the tests' Windows pen."""

    def move(self, x, y, pressure=0):
        USER32.SetCursorPos(round(x), round(y))

    def down(self, x, y, pressure):
        self.move(x, y)
        USER32.mouse_event(0x2, 0, 0, 0, 0)

    def up(self, x, y):
        USER32.mouse_event(0x4, 0, 0, 0, 0)


def install():
    return subprocess.run([INSTALLER, "/S"], timeout=500).returncode


def registered(key, name=""):
    try:
        with winreg.OpenKey(winreg.HKEY_CURRENT_USER, key) as opened:
            return winreg.QueryValueEx(opened, name)[0]
    except FileNotFoundError:
        return None


def running():
    found = []
    for process in psutil.process_iter():
        with suppress(OSError, psutil.Error):  # Not every process tells its name.
            found += [process] * (process.name() == "sigcap-app.exe")
    return found


@contextmanager
def until_closed():
    try:
        yield
    finally:
        for process in running():
            with suppress(psutil.NoSuchProcess):  # The engine follows the window by itself.
                process.kill()
        wait_for(lambda: not running())


@pytest.fixture(autouse=True)
def like_an_operator(tmp_path, monkeypatch):
    for name in ("PYTHONPATH", "PYTHONPYCACHEPREFIX"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(Path(os.environ["SYSTEMROOT"], "system32")))
    monkeypatch.setenv("SIGCAP_HOME", str(tmp_path))


def test_installing_needs_no_administrator_and_adds_the_menu_entry():
    assert b'level="asInvoker"' in INSTALLER.read_bytes()[:1_000_000]
    assert install() == 0
    assert b"sigcap-app.exe" in SHORTCUT.read_bytes()
    assert registered(LISTING, "DisplayVersion") == version("sigcap")
    libraries = FOLDER.rglob("*.dll")
    assert [path for path in libraries if b"Wine builtin" in path.read_bytes()[:128]] == []
    STUDY.unlink(missing_ok=True)
    create_demo(STUDY, signers=8)


def test_signing_and_the_commands_work_from_a_folder_that_cannot_be_written(tmp_path):
    folders = [FOLDER, *(path for path in FOLDER.rglob("*") if path.is_dir())]
    width, height = USER32.GetSystemMetrics(0), USER32.GetSystemMetrics(1)
    signatures = SyntheticSigner(2, duration=2).sign(5)
    with unwritable_on_windows(*folders), until_closed():
        kiosk = [FOLDER / "sigcap-app.exe", "enroll", "--kiosk", "--json"]
        app = subprocess.Popen(kiosk, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        wait_for(lambda: len(running()) > 1)  # The engine starts once the pad is on screen.
        for each in signatures:
            time.sleep(4)
            play(Mouse(), pen_path(each, (width * 0.3, height * 0.4, width * 0.3, height * 0.2)))
        result = json.loads(app.communicate(timeout=400)[0])
        durations = [take["duration"] for take in result["takes"]]
        assert durations == pytest.approx([each.duration for each in signatures], abs=0.3)
        assert result["personal_entropy"] == pytest.approx(
            sigcap.personal_entropy(signatures), rel=0.2
        )
        create_demo(tmp_path / "demo.sigcap", signers=8)
        for command in (
            "report demo.sigcap --out report.html --signatures",
            "export demo.sigcap pictures --format png",
        ):
            subprocess.run([FOLDER / "sigcap.exe", *command.split()], cwd=tmp_path, check=True)


def test_the_file_type_opens_a_study_and_the_running_app_is_not_replaced(tmp_path):
    settings, before = tmp_path / "settings.ini", set(FOLDER.rglob("*.pyd"))
    with until_closed():
        # As Explorer would. Wine's own does not look at a user's file types.
        command = registered(rf"Software\Classes\{registered(FILE_TYPE)}\shell\open\command")
        subprocess.Popen(command.replace("%1", str(STUDY)))
        wait_for(lambda: settings.exists() and "tude.sigcap" in settings.read_text("utf-8"))
        wait_for(lambda: len(running()) > 1)
        assert install() != 0
        assert set(FOLDER.rglob("*.pyd")) == before
    assert not any(log.read_text() for log in tmp_path.glob("logs/*"))


def test_upgrading_leaves_nothing_of_the_old_version():
    old, study = FOLDER / "_internal" / "old.pyd", STUDY.read_bytes()
    old.touch()
    (FOLDER / "sigcap.exe").write_text("an older program")
    assert install() == 0
    assert not old.exists()
    assert STUDY.read_bytes() == study
    subprocess.run([FOLDER / "sigcap.exe", "verify", STUDY], check=True)


def test_removing_leaves_the_studies_and_nothing_else():
    study = STUDY.read_bytes()
    subprocess.run(f"{registered(LISTING, 'UninstallString')} /S", check=True)
    wait_for(lambda: not registered(LISTING, "DisplayName"))  # It goes on in a copy of itself.
    assert [path for path in FOLDER.iterdir() if not path.name.startswith(STUDY.name)] == []
    assert STUDY.read_bytes() == study
    assert not SHORTCUT.exists()
    assert not registered(FILE_TYPE)
