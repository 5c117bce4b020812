import gc
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

import sigcap
from sigcap.flows.demo import create_demo
from sigcap.parallel import collect_garbage_seldom
from tests.systems import offscreen

DATA = Path(os.environ.get("SIGCAP_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
SVC2004 = DATA / "svc2004-task2"
NFI = DATA / "sigcomp2009-nfi"

os.environ["QT_QPA_PLATFORM"] = offscreen("screen.json")
# No test may reach a real printer, so CUPS is sent to a socket that does not exist.
os.environ["CUPS_SERVER"] = str(Path(__file__).with_name("no-printers"))
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")
collect_garbage_seldom()


def pytest_collection_modifyitems(items):
    """The X11 pen writes in real time. Start its files first, so that others fill their waits."""
    items.sort(key=lambda item: not hasattr(item.module, "VirtualPen"))


def pytest_runtest_setup():
    """Hide what came before from the garbage collector. Scanning it would stall a virtual pen."""
    gc.collect(generation=1)
    gc.freeze()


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
    """The path of the demo study, which a run's workers share. Copy it before opening it."""
    folder = tmp_path_factory.getbasetemp()
    shared = (folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder) / "demo.sigcap"
    if not shared.exists():
        create_demo(own := tmp_path_factory.mktemp("demo") / shared.name)
        own.replace(shared)
    return shared


@pytest.fixture(scope="session", autouse=True)
def offscreen_font(tmp_path_factory):
    """On Windows, offscreen Qt has no fonts but those of one folder. It is given Debian's."""
    if sys.platform == "win32":
        import matplotlib

        os.environ["QT_QPA_FONTDIR"] = folder = str(tmp_path_factory.mktemp("fonts"))
        for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"):
            shutil.copy(Path(matplotlib.get_data_path(), "fonts", "ttf", name), folder)


@pytest.fixture(scope="session", autouse=True)
def session_home(tmp_path_factory):
    """Keep settings, logs and backups out of the developer's own folders."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SIGCAP_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """And keep each test's apart. Not by `mktemp`, which lists all that it has made so far."""
    home = tempfile.mkdtemp(prefix="home-", dir=tmp_path_factory.getbasetemp())
    monkeypatch.setenv("SIGCAP_HOME", home)
    return Path(home)
