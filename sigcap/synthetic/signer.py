"""A synthetic person: a signature of their own, a steadiness, and a way of forging others."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sigcap.arrays import Floats
from sigcap.errors import SigcapError
from sigcap.signature import Signature
from sigcap.synthetic.gesture import Gesture
from sigcap.synthetic.script import invent

_OWN, _FORGERS_HABIT, _FORGED = range(1, 4)  # Independent streams of random numbers.


class _Scatter(NamedTuple):
    """Standard deviations, each about 1 for a signer of ordinary steadiness."""

    shape: float
    rhythm: float
    pressure: float


class SyntheticSigner:
    """Everything follows from the seed: take number `i` is the same whenever it is asked for.

    `duration` (seconds) and `unsteadiness` (1 is ordinary) are drawn from the seed unless given.
    """

    def __init__(
        self, seed: int, *, duration: float | None = None, unsteadiness: float | None = None
    ) -> None:
        rng = np.random.default_rng(seed)
        usual_duration = float(np.clip(rng.lognormal(np.log(2.5), 0.55), 0.85, 6))
        usual_unsteadiness = rng.lognormal(0, 0.2)
        self.seed = seed
        self.unsteadiness = usual_unsteadiness if unsteadiness is None else unsteadiness
        self._habit = _habit(rng, usual_duration if duration is None else duration)
        # Where the owner races, every forger hesitates; some signatures have more such places.
        self._traps = np.exp(rng.uniform(0, 1.3) * np.tanh(_drift(rng, len(self._habit.down))))

    def sign(self, count: int, start: int = 0) -> list[Signature]:
        """Takes `start` to `start + count - 1` of the signer's own signature."""
        return [self.gesture(take).signature() for take in range(start, start + count)]

    def forge(
        self, target: "SyntheticSigner", skill: float, count: int, start: int = 0
    ) -> list[Signature]:
        """Attempts at the target's signature, from skill 0 (slow and rough) to 1 (nearly true)."""
        takes = range(start, start + count)
        return [self.imitation(target, skill, take).signature() for take in takes]

    def gesture(self, take: int) -> Gesture:
        """One take of `sign`, to be sampled at any rate."""
        rng = np.random.default_rng([self.seed, _OWN, take])
        return _varied(self._habit, rng, _Scatter(*[self.unsteadiness] * 3))

    def imitation(self, target: "SyntheticSigner", skill: float, take: int) -> Gesture:
        """One take of `forge`, to be sampled at any rate."""
        if not 0 <= skill <= 1:
            raise SigcapError(f"A forger's skill is between 0 and 1, not {skill}.")
        lack = 1 - skill
        # A forger misreads the target in the same way every time, and is unsteady on top of that.
        rng = np.random.default_rng([self.seed, _FORGERS_HABIT, target.seed])
        misreading = _Scatter(0.8 + 1.6 * lack, 1.5 + 2 * lack, 1.5 + 1.5 * lack)
        misread = _varied(target._habit, rng, misreading)
        own_touch = (self._habit.pressures.mean() - misread.pressures) * 0.7 * lack
        misread = replace(
            misread,
            seconds=misread.seconds * (1.03 + 0.9 * lack**1.5) * target._traps**lack,
            pressures=misread.pressures + own_touch,
            overlap=misread.overlap * (1 - 0.25 * lack),
            azimuth=self._habit.azimuth,
            altitude=self._habit.altitude,
        )
        rng = np.random.default_rng([self.seed, _FORGED, target.seed, take])
        return _varied(misread, rng, _Scatter(1 + 0.5 * lack, 1 + lack, 1 + 0.5 * lack))

    def __repr__(self) -> str:
        return f"SyntheticSigner({self.seed})"


def _habit(rng: np.random.Generator, duration: float) -> Gesture:
    """The signature that a person has in mind and never quite writes."""
    targets, bends, down = invent(rng, round(duration / rng.uniform(0.1, 0.125)))
    moves = len(targets)
    targets = targets + rng.normal(0, 0.07, moves) + 1j * rng.normal(0, 0.09, moves)
    slant, stretch, rise = rng.normal(0.3, 0.2), rng.uniform(0.9, 1.25), rng.normal(0.07, 0.06)
    targets = (targets.real * stretch + targets.imag * (slant + 1j)) * np.exp(1j * rise)
    width, height = np.ptp(np.r_[0, targets.real]), np.ptp(np.r_[0, targets.imag])
    targets *= min(rng.uniform(42, 62) / width, rng.uniform(16, 23) / height)

    steps = np.diff(targets, prepend=0)
    # Long moves take only a little longer than short ones: the hand speeds up instead.
    seconds = (np.abs(steps) + 1) ** 0.4 * rng.lognormal(0, 0.12, moves) * np.where(down, 1, 1.25)
    downstroke = -np.sin(np.angle(steps))
    touch = rng.uniform(0.4, 0.62) * np.exp(0.18 * downstroke + 0.16 * _drift(rng, moves))
    return Gesture(
        targets,
        bends * rng.uniform(0.85, 1.15) + rng.normal(0, 0.1, moves),
        seconds * duration / seconds.sum(),
        np.clip(touch, 0.1, 0.88),
        down,
        overlap=rng.uniform(0.36, 0.44),
        azimuth=rng.normal(130 if rng.random() < 0.9 else 235, 12),
        altitude=rng.uniform(47, 66),
    )


def _varied(gesture: Gesture, rng: np.random.Generator, scatter: _Scatter) -> Gesture:
    moves = len(gesture.targets)
    steps = np.diff(gesture.targets, prepend=0)
    # Errors of aim grow with the reach; some are made good by the next move and some add up.
    reach = np.sqrt(np.abs(steps) * np.abs(steps).mean()) * scatter.shape
    passing, lasting = rng.normal(size=(2, moves, 2)) @ np.array([1, 1j]) * reach
    targets = gesture.targets + 0.05 * passing + 0.022 * np.cumsum(lasting)
    wider, taller, slant, rise = rng.normal(0, [0.04, 0.045, 0.03, 0.015]) * scatter.shape
    targets = targets.real * np.exp(wider) + targets.imag * (slant + 1j * np.exp(taller))
    sweep = np.maximum(np.abs(steps) / np.abs(steps).mean(), 1)  # Long moves keep their curve.
    pace = 0.035 * rng.normal() + 0.055 * _drift(rng, moves) + 0.09 * rng.normal(size=moves)
    touch = 0.05 * rng.normal() + 0.09 * _drift(rng, moves)
    return replace(
        gesture,
        targets=targets * np.exp(1j * rise),
        bends=gesture.bends + rng.normal(0, 0.11 * scatter.shape, moves) / sweep,
        seconds=gesture.seconds * np.exp(pace * scatter.rhythm),
        pressures=np.clip(gesture.pressures * np.exp(touch * scatter.pressure), 0.08, 0.96),
        azimuth=gesture.azimuth + rng.normal(0, 2),
        altitude=gesture.altitude + rng.normal(0, 1),
    )


def _drift(rng: np.random.Generator, moves: int) -> Floats:
    """Noise of unit variance that changes slowly from move to move."""
    return np.convolve(rng.normal(size=moves + 3), np.full(4, 0.5), "valid").astype(float)
