"""A synthetic person, who signs their own signature and forges those of others."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sigcap.arguments import checks_arguments
from sigcap.arrays import Floats
from sigcap.errors import SigcapError
from sigcap.signature import MAX_DURATION_S, Signature
from sigcap.synthetic.gesture import Gesture
from sigcap.synthetic.script import invent

_GENUINE_STREAM, _FORGER_BIAS_STREAM, _FORGERY_STREAM = range(1, 4)  # For seeding.


class _NoiseLevels(NamedTuple):
    """Factors on the standard deviations of the noise: about 1 for an ordinary signer."""

    shape: float
    rhythm: float
    pressure: float


class SyntheticSigner:
    """A made-up person with a signature of their own.

    Everything follows from the seed, so take number i is the same whenever it is asked for. The
    signatures are in millimetres, and have hover, pressure and pen angles.

    Parameters
    ----------
    seed : int
        Not negative. Each seed gives another person.
    duration : float, optional
        The usual length of their signature in seconds. By default it is drawn from 0.85 to 6.
    unsteadiness : float, optional
        How much their takes vary: 1 is ordinary. By default it is drawn from around 1.

    Examples
    --------
    >>> from sigcap.synthetic import SyntheticSigner
    >>> SyntheticSigner(1, duration=2).sign(2)
    [<Signature: 1.99 s, 3 strokes>, <Signature: 2.03 s, 3 strokes>]
    """

    @checks_arguments
    def __init__(
        self, seed: int, *, duration: float | None = None, unsteadiness: float | None = None
    ) -> None:
        if duration is not None and not 0 < duration <= MAX_DURATION_S:
            raise SigcapError(f"`duration` is from 0 to {MAX_DURATION_S} s, not {duration}.")
        if unsteadiness is not None and unsteadiness < 0:
            raise SigcapError(f"`unsteadiness` must be 0 or more, not {unsteadiness}.")
        rng = np.random.default_rng(seed)
        usual_duration = float(np.clip(rng.lognormal(np.log(2.5), 0.55), 0.85, 6))
        usual_unsteadiness = rng.lognormal(0, 0.2)
        self.seed = seed
        self.unsteadiness = usual_unsteadiness if unsteadiness is None else unsteadiness
        self._prototype = _invent_prototype(rng, usual_duration if duration is None else duration)
        # A factor on each move's time, the same for all forgers. Where it varies much, the rhythm
        # is hard to imitate.
        self._forger_slowdown = np.exp(
            rng.uniform(0, 1.3) * np.tanh(_smooth_noise(rng, len(self._prototype.down)))
        )

    @checks_arguments
    def sign(self, count: int, start: int = 0) -> list[Signature]:
        """Write the signer's own signature.

        Parameters
        ----------
        count : int
            How many takes.
        start : int
            The number of the first take.

        Returns
        -------
        list of Signature

        Examples
        --------
        >>> from sigcap.synthetic import SyntheticSigner
        >>> signer = SyntheticSigner(1)
        >>> signer.sign(5)[3].duration == signer.sign(1, start=3)[0].duration
        True
        """
        return [self.gesture(take).signature() for take in range(start, start + count)]

    @checks_arguments
    def forge(
        self, target: "SyntheticSigner", skill: float, count: int, start: int = 0
    ) -> list[Signature]:
        """Imitate another signer's signature.

        Parameters
        ----------
        target : SyntheticSigner
            Whose signature to imitate.
        skill : float
            From 0 (slow and rough) to 1 (close to the original).
        count : int
            How many attempts.
        start : int
            The number of the first attempt.

        Returns
        -------
        list of Signature

        Raises
        ------
        SigcapError
            If `skill` is not between 0 and 1.

        Examples
        --------
        A poor forger is slow:

        >>> from sigcap.synthetic import SyntheticSigner
        >>> target, forger = SyntheticSigner(1, duration=2), SyntheticSigner(2)
        >>> [round(forger.forge(target, skill, 1)[0].duration, 1) for skill in (0.1, 0.9)]
        [3.5, 2.1]
        """
        takes = range(start, start + count)
        return [self.imitation(target, skill, take).signature() for take in takes]

    @checks_arguments
    def gesture(self, take: int) -> Gesture:
        """One take of `sign` as continuous movement, to be sampled at any rate.

        Parameters
        ----------
        take : int
            The take's number, from 0.

        Returns
        -------
        Gesture

        Examples
        --------
        >>> from sigcap.synthetic import SyntheticSigner
        >>> gesture = SyntheticSigner(1, duration=2).gesture(0)
        >>> len(gesture.points(100).t), len(gesture.points(400).t)
        (200, 798)
        """
        rng = np.random.default_rng([self.seed, _GENUINE_STREAM, take])
        return _with_noise(self._prototype, rng, _NoiseLevels(*[self.unsteadiness] * 3))

    @checks_arguments
    def imitation(self, target: "SyntheticSigner", skill: float, take: int) -> Gesture:
        """One attempt of `forge` as continuous movement, to be sampled at any rate.

        Parameters
        ----------
        target : SyntheticSigner
            Whose signature to imitate.
        skill : float
            From 0 to 1, as for `forge`.
        take : int
            The attempt's number, from 0.

        Returns
        -------
        Gesture

        Examples
        --------
        >>> from sigcap.synthetic import SyntheticSigner
        >>> SyntheticSigner(2).imitation(SyntheticSigner(1, duration=2), 0.9, 0).signature()
        <Signature: 2.08 s, 3 strokes>
        """
        if not 0 <= skill <= 1:
            raise SigcapError(f"A forger's skill is between 0 and 1, not {skill}.")
        clumsiness = 1 - skill
        # A forger makes the same errors in every attempt at a target, and random ones on top.
        rng = np.random.default_rng([self.seed, _FORGER_BIAS_STREAM, target.seed])
        bias = _NoiseLevels(0.8 + 1.6 * clumsiness, 1.5 + 2 * clumsiness, 1.5 + 1.5 * clumsiness)
        biased = _with_noise(target._prototype, rng, bias)
        towards_own_pressure = (
            (self._prototype.pressures.mean() - biased.pressures) * 0.7 * clumsiness
        )
        biased = replace(
            biased,
            seconds=biased.seconds
            * (1.03 + 0.9 * clumsiness**1.5)
            * target._forger_slowdown**clumsiness,
            pressures=biased.pressures + towards_own_pressure,
            overlap=biased.overlap * (1 - 0.25 * clumsiness),
            azimuth=self._prototype.azimuth,
            altitude=self._prototype.altitude,
        )
        rng = np.random.default_rng([self.seed, _FORGERY_STREAM, target.seed, take])
        return _with_noise(
            biased, rng, _NoiseLevels(1 + 0.5 * clumsiness, 1 + clumsiness, 1 + 0.5 * clumsiness)
        )

    def __repr__(self) -> str:
        return f"SyntheticSigner({self.seed})"


def _invent_prototype(rng: np.random.Generator, duration: float) -> Gesture:
    """The noise-free signature, of which every take is a variation."""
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
    pressure = rng.uniform(0.4, 0.62) * np.exp(0.18 * downstroke + 0.16 * _smooth_noise(rng, moves))
    return Gesture(
        targets,
        bends * rng.uniform(0.85, 1.15) + rng.normal(0, 0.1, moves),
        seconds * duration / seconds.sum(),
        np.clip(pressure, 0.1, 0.88),
        down,
        overlap=rng.uniform(0.36, 0.44),
        azimuth=rng.normal(130 if rng.random() < 0.9 else 235, 12),
        altitude=rng.uniform(47, 66),
    )


def _with_noise(gesture: Gesture, rng: np.random.Generator, noise: _NoiseLevels) -> Gesture:
    moves = len(gesture.targets)
    steps = np.diff(gesture.targets, prepend=0)
    # Errors of aim grow with a move's length. The next move corrects some, and the rest add up.
    error_size = np.sqrt(np.abs(steps) * np.abs(steps).mean()) * noise.shape
    corrected, accumulating = rng.normal(size=(2, moves, 2)) @ np.array([1, 1j]) * error_size
    targets = gesture.targets + 0.05 * corrected + 0.022 * np.cumsum(accumulating)
    wider, taller, slant, rise = rng.normal(0, [0.04, 0.045, 0.03, 0.015]) * noise.shape
    targets = targets.real * np.exp(wider) + targets.imag * (slant + 1j * np.exp(taller))
    relative_length = np.maximum(
        np.abs(steps) / np.abs(steps).mean(), 1
    )  # Long moves keep their curve.
    tempo = 0.035 * rng.normal() + 0.055 * _smooth_noise(rng, moves) + 0.09 * rng.normal(size=moves)
    pressure = 0.05 * rng.normal() + 0.09 * _smooth_noise(rng, moves)
    return replace(
        gesture,
        targets=targets * np.exp(1j * rise),
        bends=gesture.bends + rng.normal(0, 0.11 * noise.shape, moves) / relative_length,
        seconds=gesture.seconds * np.exp(tempo * noise.rhythm),
        pressures=np.clip(gesture.pressures * np.exp(pressure * noise.pressure), 0.08, 0.96),
        azimuth=gesture.azimuth + rng.normal(0, 2),
        altitude=gesture.altitude + rng.normal(0, 1),
    )


def _smooth_noise(rng: np.random.Generator, moves: int) -> Floats:
    """Noise of unit variance that changes slowly from move to move."""
    return np.convolve(rng.normal(size=moves + 3), np.full(4, 0.5), "valid").astype(float)
