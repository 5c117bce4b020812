"""Short tones for a signer who is looking at the tablet, not at the screen."""

import shutil
import sys
import wave
from enum import Enum
from pathlib import Path

import numpy as np
from PySide6.QtCore import QProcess
from PySide6.QtWidgets import QApplication

from sigcap.files import app_folder

_SAMPLE_RATE_HZ = 22_050
_NOTE_DURATION_S = 0.11


class Sound(Enum):
    """Each is a tune, as pitches in hertz."""

    TAKEN = (880,)
    FINISHED = (660, 880, 1320)
    GESTURE = (587, 784)
    ATTENTION = (330, 247)


def play(sound: Sound) -> None:
    # Qt's own audio module would double the size of the install for a few beeps.
    if sys.platform == "win32":
        import winsound

        winsound.PlaySound(str(_wav_file(sound)), winsound.SND_FILENAME | winsound.SND_ASYNC)
    elif player := next(filter(shutil.which, ("afplay", "pw-play", "paplay", "aplay")), None):
        process = QProcess()
        process.setProgram(player)
        process.setArguments([str(_wav_file(sound))])
        process.setStandardOutputFile(QProcess.nullDevice())
        process.setStandardErrorFile(QProcess.nullDevice())
        process.startDetached()
    else:
        QApplication.beep()


def _wav_file(sound: Sound) -> Path:
    path = app_folder("sounds") / f"{sound.name.lower()}.wav"
    if not path.exists():
        t = np.arange(0, _NOTE_DURATION_S, 1 / _SAMPLE_RATE_HZ)
        notes = np.sin(2 * np.pi * np.outer(sound.value, t)) * np.hanning(len(t))
        with wave.open(str(path), "wb") as file:
            file.setparams((1, 2, _SAMPLE_RATE_HZ, 0, "NONE", ""))
            file.writeframes((notes * 12_000).astype("<i2").tobytes())
    return path
