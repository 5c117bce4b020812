import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import sigcap
from sigcap.flows.demo import create_demo
from tests.systems import offscreen

DATA = Path(os.environ.get("SIGCAP_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
SVC2004 = DATA / "svc2004-task2"
NFI = DATA / "sigcomp2009-nfi"

os.environ["QT_QPA_PLATFORM"] = offscreen("screen.json")
# No test may reach a real printer, so CUPS is sent to a socket that does not exist.
os.environ["CUPS_SERVER"] = str(Path(__file__).with_name("no-printers"))
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared_data():
    """Public data that may not be redistributed, and so lives outside the repository."""
    if not SVC2004.is_dir():
        pytest.skip("SVC2004 Task 2 is absent: set SIGCAP_TEST_DATA to the folder that holds it")
    return DATA


@pytest.fixture(scope="session")
def svc_folder(shared_data):
    return SVC2004


@pytest.fixture(scope="session")
def svc(svc_folder):
    return sigcap.load(svc_folder)


@pytest.fixture(scope="session")
def nfi_folder():
    if not NFI.is_dir():
        pytest.skip("NFI is absent: set SIGCAP_TEST_DATA to the folder that holds sigcomp2009-nfi")
    return NFI


@pytest.fixture(scope="session")
def nfi(nfi_folder):
    return sigcap.load(nfi_folder)


@pytest.fixture(scope="session")
def demo_study(tmp_path_factory):
    """The path of the demo study. Copy it before changing it."""
    path = tmp_path_factory.mktemp("demo") / "demo.sigcap"
    create_demo(path)
    return path


@pytest.fixture(scope="session", autouse=True)
def offscreen_font(tmp_path_factory):
    """On Windows, offscreen Qt has no fonts but those of one folder. It is given Debian's."""
    if sys.platform == "win32":
        import matplotlib

        os.environ["QT_QPA_FONTDIR"] = folder = str(tmp_path_factory.mktemp("fonts"))
        for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"):
            shutil.copy(Path(matplotlib.get_data_path(), "fonts", "ttf", name), folder)


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keep settings, logs and backups out of the developer's own folders."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("SIGCAP_HOME", str(home))
    return home
