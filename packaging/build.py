"""Builds the desktop bundle into dist/, in a fresh environment of pinned packages."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
ENVIRONMENT = ROOT / "build" / "bundle-environment"
LAUNCHERS = {"linux": HERE / "linux", "win32": HERE / "windows"}


def main() -> None:
    venv.create(ENVIRONMENT, clear=True, with_pip=True)
    python = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin") / "python"
    install = ["pip", "install", "--quiet", "--constraint", HERE / "pins.txt", "pyinstaller", ROOT]
    freeze = ["PyInstaller", "--noconfirm", "--clean", "--log-level=WARN", HERE / "sigcap.spec"]
    folders = ["--distpath", ROOT / "dist", "--workpath", ROOT / "build" / "bundle"]
    for arguments in (install, freeze + folders):
        subprocess.run([python, "-m", *arguments], check=True, cwd=HERE)
    if launcher := LAUNCHERS.get(sys.platform):
        shutil.copytree(launcher, ROOT / "dist" / "sigcap", dirs_exist_ok=True)
    print(f"The bundle is in {ROOT / 'dist'}")


if __name__ == "__main__":
    main()
