# One folder with a console executable and a windowed one; on macOS also an application.
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

sys.path.insert(0, SPECPATH)
from notices import notices

ICON = str(Path(SPECPATH).parent / "resources" / "icon.png")

analysis = Analysis(
    ["entry.py"],
    hiddenimports=[*collect_submodules("sigcap"), "matplotlib.backends.backend_svg"],
    datas=[*collect_data_files("sigcap"), *copy_metadata("sigcap", recursive=True), (ICON, ".")],
    # numba caches a kernel only if it can find its source file.
    module_collection_mode={"sigcap.engine.kernels": "py"},
    hooksconfig={"matplotlib": {"backends": ["Agg", "SVG"]}},
    # GNU readline would bring the GPL with it.
    excludes=["readline", "tkinter", "hmmlearn", "PySide6.QtNetwork"],
)
# pip's record of where the package was built from.
analysis.datas = [each for each in analysis.datas if not each[0].endswith("direct_url.json")]
notice_file = Path(workpath, "NOTICES.txt")
notice_file.write_text(notices(source for _, source, _ in analysis.binaries), "utf-8")

modules = PYZ(analysis.pure)
executables = [
    EXE(
        modules,
        analysis.scripts,
        name=name,
        console=console,
        argv_emulation=not console,  # On macOS, a double-clicked study becomes an argument.
        icon=None if sys.platform == "linux" else ICON,
        exclude_binaries=True,
    )
    for name, console in (("sigcap", True), ("sigcap-app", False))
]
folder = COLLECT(
    *executables,
    analysis.binaries,
    analysis.datas,
    [(notice_file.name, str(notice_file), "DATA")],
    name="sigcap",
)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="sigcap.app",
        icon=ICON,
        version=version("sigcap"),
        info_plist={
            "CFBundleExecutable": "sigcap-app",
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "sigcap study",
                    "CFBundleTypeExtensions": ["sigcap"],
                    "CFBundleTypeRole": "Editor",
                }
            ],
        },
    )
