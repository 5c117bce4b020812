# One folder with a console executable and a windowed one; on macOS also an application.
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

sys.path.insert(0, SPECPATH)
from notices import notices
from trimming import trimmed, unused_modules

ICON = str(Path(SPECPATH).parent / "resources" / "icon.png")

analysis = Analysis(
    ["entry.py"],
    hiddenimports=[*collect_submodules("sigcap"), "matplotlib.backends.backend_svg"],
    datas=[*collect_data_files("sigcap"), *copy_metadata("sigcap", recursive=True), (ICON, ".")],
    # numba caches a kernel only if it can find its source file.
    module_collection_mode={"sigcap.engine.kernels": "py"},
    hooksconfig={"matplotlib": {"backends": ["Agg", "SVG"]}},
    excludes=unused_modules(),
)
files = trimmed(analysis.binaries + analysis.datas)
notice_file = Path(workpath, "NOTICES.txt")
notice_file.write_text(notices(source for _, source, _ in files), "utf-8")

modules = PYZ(analysis.pure)
executables = [
    EXE(
        modules,
        analysis.scripts,
        name=name,
        console=console,
        icon=None if sys.platform == "linux" else ICON,
        exclude_binaries=True,
    )
    for name, console in (("sigcap", True), ("sigcap-app", False))
    if console or sys.platform != "linux"  # There they would be the same, so a link serves.
]
folder = COLLECT(*executables, files, [(notice_file.name, str(notice_file), "DATA")], name="sigcap")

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
