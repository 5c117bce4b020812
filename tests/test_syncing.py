"""What is acknowledged has been synced. No kill can show that, so system calls are watched."""

import re
import shutil
import subprocess
import sys
from itertools import groupby
from pathlib import Path

import pytest

SCRIPT = """
import os, pathlib, sys
from sigcap.files import write_atomically
from tests.study.collecting import ALL, capture, new_study
from sigcap.study.records import Draft

folder = pathlib.Path(sys.argv[1])
for name, passphrase in (("plain", None), ("encrypted", "a long passphrase")):
    with new_study(folder, name, passphrase=passphrase) as study:
        draft = Draft(study.schedule.advance(study.signers.enrol(ALL).code), capture())
        os.write(1, f"begin {name}".encode())
        study.takes.save(draft)
        os.write(1, f"end {name}".encode())
os.write(1, b"begin file")
write_atomically(folder / "file", b"content")
os.write(1, b"end file")
"""
KINDS = ("write", "sync", "unlink", "rename")


@pytest.fixture(scope="module")
def calls_during(tmp_path_factory):
    """Gives the (kind of call, name of file) of each call in a part of the script."""
    strace = ["strace", "-qq", "-y", "-e", f"trace=/{'|'.join(KINDS)}"]
    if not shutil.which("strace"):
        pytest.skip("Watching for syncs needs strace, which only Linux has")
    if subprocess.run([*strace, "true"], capture_output=True, check=False).returncode:
        pytest.skip("Watching for syncs needs strace, which this system does not allow")
    folder = tmp_path_factory.mktemp("synced").resolve()
    command = [*strace, "-o", folder / "trace", sys.executable, "-c", SCRIPT, folder]
    subprocess.run(command, cwd=Path(__file__).parents[1], stdout=subprocess.DEVNULL, check=True)
    trace = (folder / "trace").read_text()
    call = rf'^\w*?({"|".join(KINDS)})\w*\(.*?{folder.name}/?([^>"]*).* = \d+$'

    def during(part):
        lines = trace.partition(f'"begin {part}"')[2].partition(f'"end {part}"')[0]
        return [found for found, _ in groupby(re.findall(call, lines, re.MULTILINE))]

    return during


@pytest.mark.parametrize("name", ["plain", "encrypted"])
def test_a_take_is_on_the_disk_before_it_is_acknowledged(calls_during, name):
    calls, study, journal = calls_during(name), f"{name}.sigcap", f"{name}.sigcap-journal"
    calls = [call for call in calls if call[1] in (study, journal, "")]
    assert calls[calls.index(("write", study)) - 1] == ("sync", journal)
    # Deleting the journal is the commit, so the folder must be synced after that.
    assert calls[-4:] == [("write", study), ("sync", study), ("unlink", journal), ("sync", "")]


def test_a_file_is_synced_before_it_is_renamed_and_its_folder_after(calls_during):
    calls = calls_during("file")
    temporary = calls[0][1]
    assert calls == [("write", temporary), ("sync", temporary), ("rename", temporary), ("sync", "")]
