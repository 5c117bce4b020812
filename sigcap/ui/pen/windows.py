"""Windows Ink: turn off the pen gestures, and read the precise clock that Qt leaves out."""

import ctypes
from collections import deque
from ctypes import c_int32, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

from PySide6.QtCore import QAbstractNativeEventFilter

_POINTER_MESSAGES = (0x0245, 0x0246, 0x0247)  # WM_POINTERUPDATE, WM_POINTERDOWN, WM_POINTERUP
_QUERY_GESTURES = 0x02CC  # WM_TABLET_QUERYSYSTEMGESTURESTATUS
_NO_GESTURES = 0x1 | 0x8 | 0x10 | 0x10000  # Press-and-hold, tap and barrel feedback, flicks.
_MAX_QUEUED_TIMES = 8192


class NativeMessage(ctypes.Structure):
    """The leading fields of Win32's MSG."""

    _fields_ = (
        ("hwnd", c_void_p),
        ("message", c_uint32),
        ("wParam", c_size_t),
        ("lParam", c_size_t),
        ("time", c_uint32),
    )


class PointerInfo(ctypes.Structure):
    """Win32's POINTER_INFO."""

    _fields_ = (
        ("pointerType", c_uint32),
        ("pointerId", c_uint32),
        ("frameId", c_uint32),
        ("pointerFlags", c_uint32),
        ("sourceDevice", c_void_p),
        ("hwndTarget", c_void_p),
        ("locations", c_int32 * 8),
        ("dwTime", c_uint32),
        ("historyCount", c_uint32),
        ("InputData", c_int32),
        ("dwKeyStates", c_uint32),
        ("PerformanceCount", c_uint64),
        ("ButtonChangeType", c_uint32),
    )


class PenInfo(ctypes.Structure):
    """Win32's POINTER_PEN_INFO."""

    _fields_ = (("pointerInfo", PointerInfo), ("flags_pressure_and_angles", c_uint32 * 6))


class WindowsInk(QAbstractNativeEventFilter):
    """Queues the precise time of each pen sample, for `precise_ns` to hand out.

    One Windows message may hold several samples. This filter sees it just before Qt turns them into
    tablet events, oldest first, which all carry the message's coarse time.
    """

    def __init__(self, user32: Any, kernel32: Any) -> None:
        super().__init__()
        self._user32 = user32
        frequency = c_int64()
        kernel32.QueryPerformanceFrequency(ctypes.pointer(frequency))
        self._frequency = frequency.value
        self._queued_times: deque[tuple[int, int]] = deque(maxlen=_MAX_QUEUED_TIMES)
        self._last_message = (0, 0)

    def disable_gestures(self, window_id: int) -> None:
        """Set the window property that has the same effect as answering the gesture query."""
        name = ctypes.c_wchar_p("MicrosoftTabletPenServiceProperty")
        self._user32.SetPropW(c_void_p(window_id), name, c_void_p(_NO_GESTURES))

    def precise_ns(self, stamp_ms: int) -> int:
        """The precise time of the next tablet event, which is stamped `stamp_ms`; or -1."""
        stamp_ms %= 2**32
        while self._queued_times and 0 < (stamp_ms - self._queued_times[0][0]) % 2**32 < 2**31:
            self._queued_times.popleft()  # Qt made no event for this sample.
        if self._queued_times and self._queued_times[0][0] == stamp_ms:
            return self._queued_times.popleft()[1]
        return -1

    def nativeEventFilter(self, kind: object, address: Any) -> tuple[bool, int]:
        message = NativeMessage.from_address(int(address))
        if message.message == _QUERY_GESTURES:
            return True, _NO_GESTURES
        if message.message in _POINTER_MESSAGES and self._frequency:
            self._queue_times(message)
        return False, 0

    def _queue_times(self, message: NativeMessage) -> None:
        pointer_id, newest = message.wParam & 0xFFFF, PenInfo()
        if not self._user32.GetPointerPenInfo(pointer_id, ctypes.pointer(newest)):
            return  # A finger.
        identity = message.message, newest.pointerInfo.PerformanceCount
        if identity == self._last_message:
            return  # Qt can pass the same message to a filter twice.
        self._last_message = identity
        count = c_uint32(newest.pointerInfo.historyCount)
        history = (PenInfo * count.value)()
        merged = count.value > 1 and self._user32.GetPointerPenInfoHistory(
            pointer_id, ctypes.pointer(count), history
        )
        for info in reversed(history[: count.value]) if merged else [newest]:
            ticks = info.pointerInfo.PerformanceCount
            self._queued_times.append(
                (message.time, ticks * 10**9 // self._frequency if ticks else -1)
            )
