"""The platform modules against fakes of the system libraries."""

import ctypes
import struct
from unittest.mock import Mock

import pytest
from PySide6.QtWidgets import QWidget

from sigcap.ui.pen import platforms
from sigcap.ui.pen.windows import PenInfo, WindowsInk
from tests.systems import only_on

UPDATE, ENTER, QUERY_GESTURES = 0x245, 0x249, 0x2CC


class FakeWindows:
    """Writes POINTER_PEN_INFO by its byte layout on 64-bit Windows, the newest entry first."""

    def __init__(self):
        self.counts, self.SetPropW = [], Mock()
        self.ink = WindowsInk(self, self)

    def QueryPerformanceFrequency(self, out):
        out[0] = 10_000_000

    def GetPointerPenInfo(self, pointer_id, out):
        self._write(out, self.counts[-1:])
        return pointer_id == 7

    def GetPointerPenInfoHistory(self, pointer_id, count, out):
        self._write(out, self.counts[::-1][: count[0]])
        return True

    def _write(self, out, counts):
        data = b"".join(struct.pack("<68xI8xQ32x", len(self.counts), each) for each in counts)
        ctypes.memmove(out, data, len(data))

    def post(self, kind, time=0, counts=(), pointer_id=7):
        self.counts = list(counts)
        raw = struct.pack("<8xI4xQ8xI12x", kind, 0x2017_0000 | pointer_id, time)
        message = ctypes.create_string_buffer(raw)
        return self.ink.nativeEventFilter(b"windows_generic_MSG", ctypes.addressof(message))


def test_the_structure_has_the_size_that_windows_writes():
    assert ctypes.sizeof(PenInfo) == 120


def test_each_coalesced_sample_gets_its_own_time():
    windows = FakeWindows()
    for _ in range(2):  # The same message, shown twice.
        assert windows.post(UPDATE, 500, [10, 20, 30]) == (False, 0)
    windows.post(UPDATE, 500, [40])
    assert [windows.ink.precise_ns(500) for _ in range(5)] == [1000, 2000, 3000, 4000, -1]


def test_times_that_no_event_claimed_are_passed_over_even_at_a_wrap():
    windows = FakeWindows()
    windows.post(UPDATE, 2**32 - 6, [10, 20])
    windows.post(UPDATE, 10, [30])
    windows.post(UPDATE, 26, [40])
    assert [windows.ink.precise_ns(stamp) for stamp in (10, 10, 26)] == [3000, -1, 4000]


@pytest.mark.parametrize(
    ("kind", "count", "pointer"), [(UPDATE, 0, 7), (UPDATE, 9, 8), (ENTER, 9, 7)]
)
def test_no_count_a_finger_and_other_messages_give_no_time(kind, count, pointer):
    windows = FakeWindows()
    windows.post(kind, 5, [count], pointer)
    assert windows.ink.precise_ns(5) == -1


def test_gestures_are_refused_by_answer_and_by_property():
    windows = FakeWindows()
    assert windows.post(QUERY_GESTURES) == (True, 0x10019)
    windows.ink.disable_gestures(0xABC)
    given = [argument.value for argument in windows.SetPropW.call_args.args]
    assert given == [0xABC, "MicrosoftTabletPenServiceProperty", 0x10019]


def test_macos_is_told_to_stop_coalescing():
    objc = Mock(objc_getClass=Mock(side_effect=bytes), sel_registerName=Mock(side_effect=bytes))
    platforms.stop_coalescing(objc)
    objc.objc_msgSend.assert_called_once_with(b"NSEvent", b"setMouseCoalescingEnabled:", False)


@pytest.mark.parametrize("name", ["windows", "cocoa"])
def test_a_failure_is_logged_and_stops_nothing(qtbot, monkeypatch, private_home, name):
    monkeypatch.setattr(platforms, "QGuiApplication", Mock(platformName=lambda: name))
    monkeypatch.setattr(platforms, "ctypes", None)
    qtbot.addWidget(window := QWidget())
    assert platforms.prepare(window) is None
    assert "platforms.py" in (private_home / "logs" / "sigcap.log").read_text()


@only_on("linux", "a shell script for xsetwacom")
@pytest.mark.parametrize(
    ("script", "cure"),
    [
        ("echo 4", "xsetwacom set 'A pen' RawSample 1; xsetwacom set 'A pen' Suppress 0"),
        ("echo 1", "xsetwacom set 'A pen' Suppress 0"),
        ('[ "$3" = RawSample ] && echo 1 || echo 0', ""),
        ("echo Cannot find device", ""),
        (None, ""),
    ],
)
def test_wacom_smoothing_is_noticed(tmp_path, monkeypatch, script, cure):
    if script:
        (tmp_path / "xsetwacom").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "xsetwacom").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert platforms._xsetwacom_command("A pen") == cure


@only_on("linux", "a shell script for xinput")
@pytest.mark.parametrize(
    ("platform", "properties", "quirks", "smooths"),
    [
        ("xcb", "libinput Send Events Mode Enabled (280): 0, 0", None, True),
        ("xcb", "libinput Send Events Mode Enabled (280): 0, 0", "AttrTabletSmoothing=0", False),
        ("xcb", "Evdev Axis Inversion (270): 0, 0", None, False),
        ("wayland", "", "#AttrTabletSmoothing=0", True),
        ("wayland", "", "[Pens]\nMatchUdevType=tablet\nAttrTabletSmoothing=0\n", False),
        ("windows", "", None, False),
    ],
)
def test_libinput_smoothing_is_noticed(
    tmp_path, monkeypatch, platform, properties, quirks, smooths
):
    (tmp_path / "xinput").write_text(f"#!/bin/sh\necho '{properties}'\n")
    (tmp_path / "xinput").chmod(0o700)
    if quirks:
        (tmp_path / "quirks").write_text(quirks)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(platforms, "LIBINPUT_QUIRKS", tmp_path / "quirks")
    assert ("AttrTabletSmoothing=0" in platforms.smoothing_cure("A pen", platform)) == smooths
