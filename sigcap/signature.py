"""`Signature`, the value that every part of sigcap passes around."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sigcap.arrays import Bools, Floats, Ints, runs
from sigcap.errors import SigcapError
from sigcap.sampling.grid import RATE_HZ as RATE_HZ
from sigcap.sampling.resampling import MAX_DURATION_S as MAX_DURATION_S
from sigcap.sampling.resampling import checked_points, resample

_BOOLEAN_CHANNELS = ("contact", "bridged")
_CHANNELS = ("x", "y", "pressure", "azimuth", "altitude", *_BOOLEAN_CHANNELS)
_REQUIRED_CHANNELS = ("x", "y", *_BOOLEAN_CHANNELS)
_MAX_SQUARES = 1e36  # Of a channel, summed. Squared distances stay finite in single precision.


class _CheckedOnce:
    """Room for `checked` to remember its verdict, outside the fields that are copied or stored."""

    __slots__ = ("_is_checked",)


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Signature(_CheckedOnce):
    """An online signature at 100 Hz, from first pen-down to last pen-up, in-air points included.

    It is immutable, and its arrays are read-only. Get one from `from_points` or `sigcap.read`: the
    constructor does not resample, and a malformed signature is refused only when it is used.
    ``len(signature)`` is its number of points, n.

    Attributes
    ----------
    x, y : ndarray of float, shape (n,)
        Position, with x to the right and y up.
    contact : ndarray of bool, shape (n,)
        Whether the pen touches the tablet.
    bridged : ndarray of bool, shape (n,)
        Whether the point was interpolated over a gap without samples. Such a point is in the air
        if the pen was lifted, and in contact if it rested or samples were lost.
    pressure : ndarray of float, shape (n,), or None
        From 0 to 1, and 0 in the air. This and the angles are None if the device lacks them.
    azimuth : ndarray of float, shape (n,), or None
        Where the top of the pen points, in degrees clockwise from the tablet's top edge.
    altitude : ndarray of float, shape (n,), or None
        The pen's angle above the tablet, in degrees: 90 is upright.
    in_mm : bool
        Whether `x` and `y` are in millimetres rather than in the device's own units.

    Examples
    --------
    >>> from sigcap.synthetic import SyntheticSigner
    >>> signature = SyntheticSigner(1, duration=2).sign(1)[0]
    >>> signature
    <Signature: 1.99 s, 3 strokes>
    >>> len(signature), signature.in_mm
    (200, True)
    """

    x: Floats
    y: Floats
    contact: Bools
    bridged: Bools
    pressure: Floats | None = None
    azimuth: Floats | None = None
    altitude: Floats | None = None
    in_mm: bool = False

    def __post_init__(self) -> None:
        for name in _CHANNELS:
            if (given := getattr(self, name)) is not None:
                try:
                    copy = np.array(given, bool if name in _BOOLEAN_CHANNELS else float)
                except (TypeError, ValueError, OverflowError):
                    raise SigcapError(f"{name} must be an array of numbers.") from None
                copy.setflags(write=False)
                object.__setattr__(self, name, copy)

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        # Unpickle through the constructor, which makes the arrays read-only again.
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    @classmethod
    def from_points(
        cls,
        t: ArrayLike,
        x: ArrayLike,
        y: ArrayLike,
        pressure: ArrayLike | None = None,
        *,
        contact: ArrayLike | None = None,
        stroke_starts: ArrayLike | None = None,
        azimuth: ArrayLike | None = None,
        altitude: ArrayLike | None = None,
        in_mm: bool = False,
    ) -> Self:
        """Make a signature from points sampled at any rate.

        Hover before the first stroke and after the last is dropped. Timestamps that repeat, step
        back a little or wrap are repaired. Regular 100 Hz input keeps its values. Every lift
        keeps a point in the air, however short it is, and the last point is the last of the ink.

        Parameters
        ----------
        t : array_like, shape (m,)
            Times in seconds, from any origin.
        x, y : array_like, shape (m,)
            Position, with x to the right and y up, both in the same unit.
        pressure : array_like, shape (m,), optional
            From 0 to 1. A point with pressure 0 is in the air, unless `contact` is given.
        contact : array_like of bool, shape (m,), optional
            Whether the pen touches. Without this or `pressure`, every point does.
        stroke_starts : array_like of bool, shape (m,), optional
            True at each point before which the pen was lifted, for sources that record no in-air
            points. Without it, such lifts are inferred from the gaps in `t`.
        azimuth, altitude : array_like, shape (m,), optional
            The pen's angles in degrees, as `Signature` defines them.
        in_mm : bool
            Whether `x` and `y` are in millimetres.

        Returns
        -------
        Signature

        Raises
        ------
        SigcapError
            If the arrays are empty, differ in length or are not finite; if pressure is outside 0
            to 1 or the pen never touches; or if time stands still, runs backwards or spans more
            than 600 s.

        Examples
        --------
        One second at 200 Hz, with the pen in the air from 0.4 to 0.6 s:

        >>> import numpy as np
        >>> from sigcap import Signature
        >>> t = np.arange(201) / 200
        >>> pressure = np.where((t > 0.4) & (t < 0.6), 0, 0.5)
        >>> signature = Signature.from_points(t, 30 * t, 40 * t, pressure, in_mm=True)
        >>> len(signature), signature.duration
        (101, 1.0)
        >>> signature.strokes
        [slice(0, 41, None), slice(60, 101, None)]
        >>> round(float(signature.speed.mean()), 3)
        50.0
        """
        if x is None or y is None:
            raise SigcapError("x and y must be arrays of numbers, not None.")
        if not (np.isscalar(in_mm) and in_mm in (True, False)):
            raise SigcapError("in_mm must be True or False.")
        points = checked_points(
            t,
            x=x,
            y=y,
            pressure=pressure,
            contact=contact,
            stroke_starts=stroke_starts,
            azimuth=azimuth,
            altitude=altitude,
        )
        return cls(**resample(points).channels, in_mm=bool(in_mm))

    @property
    def t(self) -> Floats:
        """The time of each point, in seconds since the first pen-down. Shape (n,)."""
        return np.arange(len(self)) / RATE_HZ

    @property
    def duration(self) -> float:
        """Seconds from the first pen-down to the last pen-up."""
        return (len(self) - 1) / RATE_HZ

    @property
    def radius(self) -> float:
        """The signature's size in the unit of `x`: sqrt(var(x) + var(y)), over all its points."""
        return float(np.sqrt(self.x.var() + self.y.var()))

    @property
    def speed(self) -> Floats:
        """The pen's speed in units of `x` a second, by central differences. Shape (n,)."""
        if len(self) < 2:
            return np.zeros(len(self))
        return np.hypot(np.gradient(self.x), np.gradient(self.y)) * RATE_HZ

    @property
    def strokes(self) -> list[slice]:
        """A slice for each run of points in contact, to index any channel with."""
        return [slice(start, stop) for start, stop in runs(self.contact)]

    def __len__(self) -> int:
        return len(self.x)

    def __repr__(self) -> str:
        return f"<Signature: {self.duration:.2f} s, {len(self.strokes)} strokes>"


def at_points(signature: Signature, points: slice | Ints) -> Signature:
    """The signature that has only these points, which may repeat."""
    channels = {name: getattr(signature, name) for name in _CHANNELS}
    chosen = {name: values[points] for name, values in channels.items() if values is not None}
    return Signature(**chosen, in_mm=signature.in_mm)


def checked(signature: object, name: str = "The signature") -> Signature:
    """`signature` itself if it is a well-formed, finite Signature, and otherwise a SigcapError.

    The error calls it `name`. A signature cannot change, so its points are read only once.

    >>> checked(Signature([0, np.nan], [0, 1], [True, True], [False, False]))
    Traceback (most recent call last):
    sigcap.errors.SigcapError: The signature has NaN, infinity or a huge value in x.
    """
    if not isinstance(signature, Signature):
        kind = "None" if signature is None else type(signature).__name__
        raise SigcapError(
            f"{name} must be a Signature, not {kind}: "
            "`Signature.from_points` and `sigcap.read` make one."
        )
    if not hasattr(signature, "_is_checked"):
        if defect := _defect(signature):
            raise SigcapError(f"{name} has {defect}.")
        object.__setattr__(signature, "_is_checked", True)
    return signature


def _defect(signature: Signature) -> str:
    """What is wrong with the channels, to follow "It has", or ""."""
    for name in _CHANNELS:
        values = getattr(signature, name)
        if values is None:
            if name in _REQUIRED_CHANNELS:
                return f"no {name}"
        elif values.ndim != 1:
            return f"{name} of shape {values.shape}, where one value a point is needed"
        elif len(values) != len(signature):
            return f"channels of unequal length: {len(signature)} in x and {len(values)} in {name}"
        elif name not in _BOOLEAN_CHANNELS and not np.vdot(values, values) <= _MAX_SQUARES:
            return f"NaN, infinity or a huge value in {name}"
    if not signature.contact.any():
        return "no ink: the pen never touches the tablet"
    if signature.duration > MAX_DURATION_S + 1:  # Repairing a clock can add a little.
        return f"more than the {MAX_DURATION_S} s that a signature may last"
    return ""
