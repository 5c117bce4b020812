"""Whether a pen touches the tablet, from its tip button and its pressure together.

Either can be wrong alone. A worn nib or a stale value gives pressure in the air, a release can go
missing, and on Windows a barrel button replaces the tip's.
"""

TIP_BUTTON = 1  # Qt's left button.

_PRESS_RISE = 0.25  # No driver withholds the tip's button from a press this firm.
_MAX_NOISE = 0.1  # How far the pressure of a pen in the air may wander.


class ContactSensor:
    """Learns what one pen reports, and judges each of its samples in turn."""

    def __init__(self) -> None:
        self._has_pressure = False
        self._has_tip = False
        self._presses_without_tip = False
        self._least_pressure = 1.0
        self._air_pressure = 0.0  # The latest with no button down.

    def touches(self, pressure: float, buttons: int) -> bool:
        self._has_pressure |= pressure > 0
        if buttons & TIP_BUTTON:
            self._has_tip |= pressure > 0
            return pressure > 0 or not self._has_pressure
        if buttons and pressure > 0:
            return abs(pressure - self._air_pressure) > min(self._air_pressure, _MAX_NOISE)
        if not self._has_tip:  # It may have no such button, and then pressure must decide.
            self._least_pressure = min(self._least_pressure, pressure)
            self._presses_without_tip |= pressure > self._least_pressure + _PRESS_RISE
            if self._presses_without_tip and pressure > 2 * self._least_pressure:
                return True
        self._air_pressure = pressure
        return False
