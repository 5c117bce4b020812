"""Gathers the licences of all that a bundle holds into one text."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib.metadata import Distribution, distributions
from pathlib import Path

_LICENCE_FILE = re.compile(r"licen[sc]e|copying|notice", re.IGNORECASE)
_PREFACE = """sigcap is under the MIT licence. This bundle also holds the software below.

Qt and Qt for Python are used under the GNU Lesser General Public License, version 3. They are
separate shared libraries in the bundle, which you may replace with other builds. Their source is
at https://download.qt.io/official_releases/ and the licences of the code that Qt itself includes
are at https://doc.qt.io/qt-6/licenses-used-in-qt.html
"""


def notices(libraries: Iterable[str]) -> str:
    """`libraries` are the paths from which shared libraries were copied."""
    texts = {"Python": _python_licence()}
    texts |= {path.stem: _read(path) for path in Path(__file__).with_name("licences").iterdir()}
    texts |= {f"{each.name} {each.version}": _licences_of(each) for each in distributions()}
    texts |= {name: _read(path) for name, path in _debian_notices(libraries).items()}
    rule = "=" * 79
    return _PREFACE + "".join(f"\n{rule}\n{name}\n\n{text}\n" for name, text in texts.items())


def _licences_of(package: Distribution) -> str:
    stated = package.metadata["License-Expression"] or package.metadata["License"] or ""
    files = (
        Path(file.locate())
        for file in package.files or ()
        if _LICENCE_FILE.search(str(file)) and file.suffix not in (".py", ".pyc")
    )
    return "\n\n".join([stated, *map(_read, files)])


def _python_licence() -> str:
    folder = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    return _read(Path(folder, "LICENSE.txt"))


def _debian_notices(libraries: Iterable[str]) -> dict[str, Path]:
    """A Linux bundle also takes libraries from the system that builds it."""
    if not shutil.which("dpkg"):
        return {}
    names = [f"*/{Path(path).name}" for path in libraries if path.startswith(("/lib", "/usr/lib"))]
    owners = subprocess.run(["dpkg", "--search", *names], capture_output=True, text=True).stdout
    packages = sorted({line.partition(":")[0] for line in owners.splitlines()})
    paths = {name: Path("/usr/share/doc", name, "copyright") for name in packages}
    return {name: path for name, path in paths.items() if path.exists()}


def _read(path: Path) -> str:
    return path.read_text("utf-8", errors="replace")
