"""Pen points as a device or a file gives them, checked and cut to the signature itself."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sigcap.arrays import Bools, Floats
from sigcap.errors import SigcapError
from sigcap.sampling.clock import unwrap

MAX_DURATION_S = 600
_MAX_VALUE = 1e15  # Squares and their sums stay finite.
_PRESSURE_SLACK = 1e-3  # Some tablets reach 1024 of 1023.


@dataclass(frozen=True, slots=True)
class Points:
    """Equally long finite channels from the first pen-down to the last pen-up."""

    t: Floats
    x: Floats
    y: Floats
    contact: Bools
    pressure: Floats | None
    azimuth: Floats | None
    altitude: Floats | None
    stroke_starts: Bools | None


def checked_points(t: ArrayLike, **given: ArrayLike | None) -> Points:
    """Points from times and the other channels by name, or a SigcapError that says why not."""
    times = _numbers("t", t, None)
    channels = {
        name: _numbers(name, values, len(times))
        for name, values in given.items()
        if values is not None
    }
    if (pressure := channels.get("pressure")) is not None:
        channels["pressure"] = _unit_pressure(pressure)
    contact = channels.get("contact", channels.get("pressure", np.ones(len(times)))) > 0
    touching = np.flatnonzero(contact)
    if not len(touching):
        raise SigcapError("The pen never touches the tablet: every point is in the air.")
    kept = slice(touching[0], touching[-1] + 1)
    if (duration := unwrap(times[kept]).max()) > MAX_DURATION_S:
        raise SigcapError(
            f"A signature may last {MAX_DURATION_S} s and this one lasts {duration:.6g} s: "
            "see that its times are in seconds and that its clock does not jump."
        )
    cut = {name: values[kept] for name, values in channels.items()}
    return Points(
        times[kept],
        cut["x"],
        cut["y"],
        contact[kept],
        cut.get("pressure"),
        cut.get("azimuth"),
        cut.get("altitude"),
        cut["stroke_starts"] > 0 if "stroke_starts" in cut else None,
    )


def _numbers(name: str, values: ArrayLike, count: int | None) -> Floats:
    try:
        numbers = np.asarray(values, float)
    except (TypeError, ValueError):
        raise SigcapError(f"{name} must be a sequence of numbers.") from None
    if numbers.ndim != 1:
        raise SigcapError(f"{name} must have one number a point, not the shape {numbers.shape}.")
    if count is not None and len(numbers) != count:
        raise SigcapError(f"{name} has {len(numbers)} values for {count} times: give one each.")
    if not len(numbers):
        raise SigcapError("There are no points: a signature needs at least one.")
    usable = np.abs(numbers) < _MAX_VALUE
    if not usable.all():
        at = int(usable.argmin())
        raise SigcapError(
            f"{name} is {numbers[at]:g} at point {at + 1}: "
            f"every value must be a finite number below {_MAX_VALUE:g}."
        )
    return numbers


def _unit_pressure(pressure: Floats) -> Floats:
    low, high = pressure.min(), pressure.max()
    if low < -_PRESSURE_SLACK or high > 1 + _PRESSURE_SLACK:
        raise SigcapError(
            f"Pressure must lie between 0 and 1, but runs from {low:g} to {high:g}: "
            "divide it by the device's greatest value."
        )
    return pressure if low >= 0 and high <= 1 else pressure.clip(0, 1)
