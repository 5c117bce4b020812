"""The Wacom driver for X11 averages samples and drops small moves, unless told not to."""

import shlex
import subprocess

_RAW = {"RawSample": 1, "Suppress": 0}
_TIMEOUT_S = 2


def smoothing_cure(device: str) -> str:
    """The command that ends the driver's smoothing of `device`, or "" if none is seen."""
    try:
        smoothing = [name for name, raw in _RAW.items() if _setting(device, name) > raw]
    except (OSError, ValueError, subprocess.SubprocessError):
        return ""  # No xsetwacom, or another driver.
    commands = (["xsetwacom", "set", device, name, str(_RAW[name])] for name in smoothing)
    return "; ".join(map(shlex.join, commands))


def _setting(device: str, name: str) -> int:
    command = ["xsetwacom", "get", device, name]
    return int(subprocess.run(command, capture_output=True, check=True, timeout=_TIMEOUT_S).stdout)
