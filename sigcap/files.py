"""Where the app keeps its own files. SIGCAP_HOME moves them all, as for a portable install."""

import os
from pathlib import Path

import platformdirs


def app_folder(*names: str) -> Path:
    """A folder in the user's profile, made if need be and readable by its owner alone."""
    home = Path(os.environ.get("SIGCAP_HOME") or platformdirs.user_data_path("sigcap", False))
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = home.joinpath(*names)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
