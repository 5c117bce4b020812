"""Builds this system's desktop bundle into dist/, in a fresh environment of pinned packages."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
DIST = ROOT / "dist"
ENVIRONMENT = ROOT / "build" / "bundle-environment"


def main() -> None:
    os.environ.pop("PYTHONPATH", None)
    if sys.platform == "win32":
        makensis = _find_makensis()
        _freeze()
        _run(makensis, "-V2", f"-DDIST={DIST}", HERE / "windows" / "installer.nsi")
    else:
        _freeze()
    if sys.platform == "linux":
        _finish_for_linux(DIST / "sigcap")
    print(f"The result is in {DIST}")


def _freeze() -> None:
    shutil.rmtree(ROOT / "build" / "lib", ignore_errors=True)  # It may hold files since deleted.
    venv.create(ENVIRONMENT, clear=True, with_pip=True)
    python = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin") / "python"
    _run(python, "-m", "pip", "install", "--quiet", "--constraint", "pins.txt", "pyinstaller", ROOT)
    options = "--noconfirm", "--clean", "--log-level=WARN"
    folders = "--distpath", DIST, "--workpath", ROOT / "build" / "bundle"
    _run(python, "-m", "PyInstaller", *options, *folders, "sigcap.spec")


def _find_makensis() -> str:
    usual = Path(os.environ["PROGRAMFILES(X86)"], "NSIS")
    return (
        shutil.which("makensis")
        or shutil.which("makensis", path=usual)
        or sys.exit("The installer is made with NSIS: install that, then run this again.")
    )


def _finish_for_linux(bundle: Path) -> None:
    shutil.copytree(HERE / "linux", bundle, dirs_exist_ok=True)
    (bundle / "sigcap-app").symlink_to("sigcap")
    # Stripping can break the libraries that a wheel has renamed, which are those in *.libs.
    libraries = (path for path in bundle.rglob("*.so*") if path.parent.suffix != ".libs")
    _run("strip", "--strip-unneeded", *(path for path in libraries if not path.is_symlink()))


def _run(*command: str | Path) -> None:
    subprocess.run(command, check=True, cwd=HERE)


if __name__ == "__main__":
    main()
