"""A pen made of Windows' pointer messages, posted to a window of this process.

They go through Windows' message queue and Qt's own Windows plugin. Only what a driver would supply
is made up: the answers of four user32 functions, and each message's time.
"""

import ctypes
import struct
from ctypes import c_int, c_size_t, c_uint, c_uint32, c_void_p, wintypes
from typing import NamedTuple

from PySide6.QtCore import QAbstractNativeEventFilter
from PySide6.QtWidgets import QApplication

from sigcap.ui.pen import platforms

UPDATE, DOWN, UP, ENTER, LEAVE = 0x245, 0x246, 0x247, 0x249, 0x24A
BARREL, ERASER = 0x1, 0x6  # Pen flags. The eraser is also "inverted".
TICK_S = 1 / 64  # The step of Windows' message times.

_POINTER_ID, _PEN, _IN_RANGE, _IN_CONTACT = 7, 3, 0x2, 0x4
_HAS_PRESSURE, _HAS_TILT = 0x1, 0xC
_UNITS_PER_PX = 100
_DESKTOP = 4096, 4096


class _Message(NamedTuple):
    kind: int
    time_ms: int
    contact: bool
    infos: list[bytes]  # One POINTER_PEN_INFO for each sample, the newest first.


class WindowsPen(QAbstractNativeEventFilter):
    """Positions are physical pixels, and `seconds` is the clock.

    Samples are gathered, and `post` sends them. A pen with `has_clock` off leaves the precise time
    at 0, and one with `has_pressure` off has no such sensor.
    """

    def __init__(self, window):
        super().__init__()
        self.seconds, self.tilt, self.flags = 1000.0, (0.0, 0.0), 0
        self.has_clock = self.has_pressure = True
        self._user32, kernel32 = ctypes.WinDLL("user32"), ctypes.WinDLL("kernel32")
        frequency = ctypes.c_int64()
        kernel32.QueryPerformanceFrequency(ctypes.byref(frequency))
        self._frequency, self._window = frequency.value, c_void_p(int(window.winId()))
        self._contact, self._samples, self._posted = False, [], []
        self._current = _Message(LEAVE, 0, False, [])
        self._driver = self._make_driver()
        _replace_imports(kernel32, "qwindows.dll", self._driver)
        ink = platforms.prepare(window)
        for name, function in self._driver.items():
            setattr(ink._user32, name, function)
        QApplication.instance().installNativeEventFilter(self)  # The last installed runs first.

    def enter(self, x, y):
        self._add(ENTER, x, y)

    def move(self, x, y, pressure=0.0):
        self._add(UPDATE, x, y, pressure)

    def down(self, x, y, pressure):
        self._contact = True
        self._add(DOWN, x, y, pressure)

    def up(self, x, y):
        self._contact = False
        self._add(UP, x, y)

    def leave(self):
        self._add(LEAVE, 0, 0)

    def post(self, merged=1):
        """Send what was gathered, with up to `merged` moves to a message, as for a busy window."""
        messages = []
        for kind, time_ms, contact, info in self._samples:
            joins = messages and kind == messages[-1].kind == UPDATE
            older = messages.pop().infos if joins and len(messages[-1].infos) < merged else []
            messages.append(_Message(kind, time_ms, contact, [info, *older]))
        self._samples = []
        for message in messages:
            self._posted.append(message)
            flags = _IN_RANGE | _IN_CONTACT * message.contact
            x, y = struct.unpack_from("<2i", message.infos[0], 32)
            # Qt shows a filter each message twice, so its number goes along in the unused bits.
            place = x | y << 16 | len(self._posted) << 32
            arguments = c_size_t(_POINTER_ID | flags << 16), c_size_t(place)
            assert self._user32.PostMessageW(self._window, message.kind, *arguments)

    @property
    def is_idle(self):
        return self._current is self._posted[-1]

    def nativeEventFilter(self, kind, address):
        message = wintypes.MSG.from_address(int(address))
        if UPDATE <= message.message <= LEAVE and (number := message.lParam >> 32):
            self._current = self._posted[number - 1]
            message.time = self._current.time_ms
        return False, 0

    def _add(self, kind, x, y, pressure=0.0):
        place = [round(value * units) for units in (1, _UNITS_PER_PX) for value in (x, y)]
        count = round(self.seconds * self._frequency) * self.has_clock
        pointer = _PEN, _POINTER_ID, 1, 0, 0x1234, 0, *place, *place, 0, 1, 0, 0, count, 0
        mask = _HAS_TILT | _HAS_PRESSURE * self.has_pressure
        pen = self.flags, mask, round(pressure * 1024), 0, *map(round, self.tilt)
        info = struct.pack("<4I2Q8i2IiIQI4x4I2i", *pointer, *pen)
        time_ms = int(self.seconds // TICK_S * TICK_S * 1000)
        self._samples.append((kind, time_ms, self._contact, info))

    def _make_driver(self):
        def write(address, content):
            ctypes.memmove(address, content, len(content))
            return 1

        def newest():
            infos = self._current.infos
            return infos[0][:68] + struct.pack("<I", len(infos)) + infos[0][72:]

        def rectangles(device, on_tablet, on_screen):
            write(on_tablet, struct.pack("<8x2i", *(side * _UNITS_PER_PX for side in _DESKTOP)))
            return write(on_screen, struct.pack("<8x2i", *_DESKTOP))

        def function(*arguments):
            return ctypes.WINFUNCTYPE(c_int, *arguments)

        return {
            "GetMessageTime": function()(lambda: self._current.time_ms),
            "GetPointerType": function(c_uint, c_void_p)(
                lambda _, out: write(out, struct.pack("<I", _PEN))
            ),
            "GetPointerPenInfo": function(c_uint, c_void_p)(lambda _, out: write(out, newest())),
            "GetPointerPenInfoHistory": function(c_uint, c_void_p, c_void_p)(
                lambda _, count, out: write(out, b"".join(self._current.infos))
            ),
            "GetPointerDeviceRects": function(c_void_p, c_void_p, c_void_p)(rectangles),
        }


def _replace_imports(kernel32, library, functions):
    """Point a loaded library's import table at `functions`, which are given by name."""

    def number(address):
        return c_uint32.from_address(address).value

    kernel32.GetModuleHandleW.restype = c_void_p
    base, missing = kernel32.GetModuleHandleW(library), set(functions)
    descriptor = base + number(base + number(base + 0x3C) + 0x90)  # The PE header's import table.
    while number(descriptor + 12):
        names, slot = base + number(descriptor), base + number(descriptor + 16)
        while entry := ctypes.c_int64.from_address(names).value:
            name = ctypes.string_at(base + entry + 2).decode() if entry > 0 else ""
            if name in functions:
                kernel32.VirtualProtect(c_void_p(slot), 8, 4, ctypes.byref(wintypes.DWORD()))
                c_void_p.from_address(slot).value = ctypes.cast(functions[name], c_void_p).value
                missing.discard(name)
            names, slot = names + 8, slot + 8
        descriptor += 20
    assert not missing, f"{library} no longer calls {missing}"
