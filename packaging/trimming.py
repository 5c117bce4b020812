"""What PyInstaller gathers and sigcap never uses. `try_bundle` shows that the rest is enough."""

import ast
import importlib
import pkgutil
import sys
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports

import sigcap

Entry = tuple[str, str, str]  # PyInstaller's: the path in the bundle, the source, and the kind.

_UNUSED_MODULES = [
    "readline",  # It would bring the GPL with it.
    *("hmmlearn", "setuptools", "tkinter", "pydoc_data"),
    *("PySide6.QtNetwork", "PySide6.QtDBus", "pyqtgraph.opengl"),
    *("PIL._avif", "PIL._imagingcms", "PIL._imagingtk", "PIL._webp"),
]
_UNUSED_FILES = [
    "*.dist-info/RECORD",
    "*.dist-info/direct_url.json",  # pip's record of where the package was built from.
    "*.dist-info/licenses/*",  # They are in NOTICES.txt.
    "*.dist-info/sboms/*",
    "matplotlib/mpl-data/fonts/afm/*",
    "matplotlib/mpl-data/fonts/pdfcorefonts/*",
    "matplotlib/mpl-data/fonts/ttf/DejaVuSerif*",
    "matplotlib/mpl-data/images/*",
    "matplotlib/mpl-data/sample_data/*",
    "PySide6/*translations/*",
    "PySide6/opengl32sw.dll",
    "PySide6/*plugins/egldeviceintegrations/*",
    "PySide6/*plugins/generic/*",
    "PySide6/*plugins/platformthemes/*gtk3*",
    *(f"PySide6/*plugins/imageformats/*q{name}.*" for name in ("tiff", "webp", "pdf")),
    *(
        f"PySide6/*plugins/platforms/*q{name}*"
        for name in ("direct2d", "eglfs", "linuxfb", "minimal", "vkkhr", "vnc")
    ),
    # Windows has its own, and Qt does not start with another ICU.
    *("api-ms-win-*.dll", "ucrtbase.dll", "icu*.dll"),
]


def unused_modules() -> list[str]:
    """With the parts of SciPy that are not loaded by importing those that sigcap's source names."""
    for name in _imported_names():
        if name.startswith("scipy."):
            importlib.import_module(".".join(name.split(".")[:2]))
    parts = pkgutil.iter_modules(importlib.import_module("scipy").__path__, "scipy.")
    return _UNUSED_MODULES + [
        part.name for part in parts if part.ispkg and part.name not in sys.modules
    ]


def trimmed(entries: list[Entry]) -> list[Entry]:
    """Without the unused files, and without the libraries that only those load."""
    kept = [each for each in entries if not any(fnmatch(each[0], name) for name in _UNUSED_FILES)]
    needs = {
        source: {Path(name).name.lower() for name, _ in get_imports(source)}
        for _, source, kind in entries
        if kind in ("BINARY", "EXTENSION")
    }
    libraries = set().union(*needs.values())
    while True:
        unneeded = libraries.difference(*(needs.get(source, ()) for _, source, _ in kept))
        rest = [each for each in kept if Path(each[0]).name.lower() not in unneeded]
        if len(rest) == len(kept):
            return kept
        kept = rest


def _imported_names() -> Iterator[str]:
    for path in Path(sigcap.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from (package + each.name for each in node.names)
