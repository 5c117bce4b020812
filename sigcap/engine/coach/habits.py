"""What a writer usually does along their signature, and how far an attempt departs from it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from sigcap.arrays import Complexes, Floats
from sigcap.engine.coach.ink import (
    SAMPLES,
    SampledInk,
    Stretches,
    normalised,
    superimpose,
)

_NEARBY = SAMPLES // 40


class Topic(StrEnum):
    """What a hint is about."""

    UNLIKE = "unlike"
    ENDING = "ending"
    PACE = "pace"
    PAUSE = "pause"
    LIFT = "lift"
    PLACE = "place"
    SIZE = "size"
    FORM = "form"
    WIDTH = "width"
    HEIGHT = "height"
    SLANT = "slant"
    RISE = "rise"
    GRIP = "grip"
    PRESSURE = "pressure"
    CONTRAST = "contrast"


# The least spread that a writer is credited with: a few takes understate it, and nobody can
# correct less. Ratios are natural logarithms, places are in RMS radii and angles in radians.
_TOLERANCE = {
    Topic.PACE: 0.08,
    Topic.PAUSE: 0.3,
    Topic.PLACE: 0.04,
    Topic.SIZE: 0.13,
    Topic.FORM: 0.06,
    Topic.WIDTH: 0.08,
    Topic.HEIGHT: 0.08,
    Topic.SLANT: 0.08,
    Topic.RISE: 0.05,
    Topic.GRIP: 0.07,
    Topic.PRESSURE: 0.05,
    Topic.CONTRAST: 0.25,
}
_PROPORTIONS = Topic.WIDTH, Topic.HEIGHT, Topic.SLANT, Topic.RISE
# The mean error of heading beyond which matching places means nothing. Skilled forgeries have
# about 0.2, and other people's signatures about 0.55.
_UNLIKE = 0.42
_PAUSE_OFFSET_S = 0.12  # Keeps the ratio of two short pauses from mattering.


@dataclass(frozen=True, slots=True)
class Departure:
    """One way in which an attempt differs from the habit, over samples `start` to `stop - 1`."""

    topic: Topic
    strength: float  # In multiples of the writer's own spread.
    amount: complex  # Attempt minus habit: x + iy for a place, seconds for a pause or lift.
    start: int = 0
    stop: int = SAMPLES

    @property
    def is_overall(self) -> bool:
        return self.stop - self.start == SAMPLES


@dataclass(frozen=True, eq=False, slots=True)
class Observed:
    """A take, sample by sample against the model. What the device lacks is not measured."""

    ink: SampledInk
    place: Complexes  # Superimposed on the model, in its RMS radii.
    pace: Floats  # The logarithm of the time spent near each sample.
    measures: dict[Topic, Floats | Complexes]
    written: int  # How many of the model's samples it gets to.


class Habits:
    def __init__(
        self, model: SampledInk, stretches: Stretches, takes: Sequence[SampledInk]
    ) -> None:
        self._model, self._stretches = model, stretches
        matched = [take.matched_to(model) for take in takes]
        placed = [superimpose(ink.place, normalised(model.place))[0] for ink in matched]
        self.place: Complexes = np.mean(placed, axis=0)
        self._heading: Complexes = np.mean([ink.heading for ink in matched], axis=0)
        self.own = [self._observe(ink) for ink in matched]
        self.pace: Floats = np.mean([take.pace for take in self.own], axis=0)
        pressures = [ink.pressure for ink in matched if ink.pressure is not None]
        self.pressure: Floats | None = np.mean(pressures, axis=0) if len(pressures) > 1 else None
        by_topic = {t: [each.measures[t] for each in self.own if t in each.measures] for t in Topic}
        self._own_measures = {t: np.array(rows) for t, rows in by_topic.items() if len(rows) > 1}

    def observe(self, attempt: SampledInk) -> Observed:
        written = attempt.part_written(self._model, self._stretches.early_ends)
        return self._observe(attempt.matched_to(self._model, written), written)

    def departures(self, attempt: Observed) -> Iterator[Departure]:
        """The strongest departure of each topic, over the whole and in any one stretch."""
        if np.abs(attempt.ink.heading - self._heading)[: attempt.written].mean() > _UNLIKE:
            yield Departure(Topic.UNLIKE, math.inf, 0)
        elif attempt.written < SAMPLES:
            yield Departure(Topic.ENDING, math.inf, 0, attempt.written)
        for topic, own in self._own_measures.items():
            if topic not in attempt.measures:
                continue
            usual = own.mean(axis=0)
            ours, theirs = attempt.measures[topic] - usual, own - usual
            if topic in (*_PROPORTIONS, Topic.GRIP):
                yield _overall(topic, ours, theirs)
            elif topic is Topic.PAUSE:
                yield self._worst_pause(ours, theirs, usual)
            else:
                yield self._local(topic, ours, theirs)
                if topic in (Topic.PACE, Topic.PRESSURE, Topic.CONTRAST):
                    # By the median, so that one bad stretch is not blamed on the whole.
                    yield _overall(topic, *map(self._stretches.typical, (ours, theirs)))

    def _local(self, topic: Topic, ours: Floats, theirs: Floats) -> Departure:
        stretches = self._stretches
        standing_out = ours
        if topic is not Topic.PLACE:
            # A stretch is at fault only as far as it differs from both the habit and the rest.
            standing_out = np.median([ours, ours - stretches.typical(ours), 0 * ours], axis=0)
            theirs = theirs - stretches.typical(theirs)
        if topic is Topic.FORM:
            standing_out = np.maximum(standing_out, 0)
        tolerance = _TOLERANCE[topic] * np.sqrt(0.25 / stretches.share)
        strengths = np.abs(standing_out) / np.hypot(theirs.std(axis=0, ddof=1), tolerance)
        worst = strengths.argmax()
        start, stop = int(stretches.start[worst]), int(stretches.stop[worst])
        return Departure(topic, float(strengths[worst]), complex(ours[worst]), start, stop)

    def _worst_pause(self, ours: Floats, theirs: Floats, usual: Floats) -> Departure:
        """A pause of the wrong length, or a pen lift that only one side makes."""
        strengths = np.abs(ours) / np.hypot(theirs.std(axis=0, ddof=1), _TOLERANCE[Topic.PAUSE])
        # The trainee cannot be asked for a lift that the take before their eyes does not have.
        model_lifts = _nearby(self._model.lifted_s) > 1e-6
        worst = int((strengths * (model_lifts | (ours > 0))).argmax())
        habit_s, attempt_s = np.exp(usual[worst] + [0, ours[worst]]) - _PAUSE_OFFSET_S
        topic = Topic.PAUSE if model_lifts[worst] and attempt_s > 1e-6 else Topic.LIFT
        start, stop = max(worst - 2 * _NEARBY, 0), min(worst + 2 * _NEARBY, SAMPLES)
        return Departure(topic, strengths[worst], attempt_s - habit_s, start, stop)

    def _observe(self, ink: SampledInk, written: int = SAMPLES) -> Observed:
        stretches = self._stretches
        place, weights = superimpose(ink.place, self.place, written)
        seconds = ink.written_s[stretches.stop - 1] - ink.written_s[stretches.start]
        joined = ink.joined * place.std() / ink.place.std()
        extent = np.hypot(stretches.deviations(joined.real), stretches.deviations(joined.imag))
        measures: dict[Topic, Floats | Complexes] = {
            Topic.PACE: np.log(seconds + 0.02),
            Topic.PAUSE: np.log(_nearby(ink.lifted_s) + _PAUSE_OFFSET_S),
            Topic.PLACE: stretches.centres(place),
            Topic.SIZE: np.log(extent + 0.02),
            Topic.FORM: stretches.means(np.abs(ink.heading - self._heading)),
        }
        measures |= zip(_PROPORTIONS, _proportions(ink.place, self.place, weights), strict=True)
        if ink.pressure is not None:
            measures[Topic.PRESSURE] = stretches.means(ink.pressure)
            measures[Topic.CONTRAST] = np.log(stretches.deviations(ink.pressure) + 0.015)
        if ink.altitude is not None:
            measures[Topic.GRIP] = np.radians([ink.altitude])
        spent = _nearby(ink.written_s + ink.lifted_s)
        return Observed(ink, place, np.log(spent + 0.03), measures, written)


def _overall(topic: Topic, ours: Floats, theirs: Floats) -> Departure:
    spread = np.hypot(theirs.std(ddof=1), _TOLERANCE[topic])
    return Departure(topic, abs(ours.item()) / spread, ours.item())


def _nearby(running_total: Floats) -> Floats:
    """What a running total gains around each sample."""
    padded = np.pad(running_total, _NEARBY, "edge")
    return padded[2 * _NEARBY :] - padded[: -2 * _NEARBY]


def _proportions(places: Complexes, model: Complexes, weights: Floats) -> Floats:
    """Log width, log height, slant and rise of `places` against `model`, as a column."""
    root = np.sqrt(weights)[:, None]
    design = np.column_stack((model.real, model.imag, np.ones(SAMPLES)))
    fit = np.linalg.lstsq(design * root, np.column_stack((places.real, places.imag)) * root)[0]
    across, upward = fit[:2] @ np.array([1, 1j]) + 1e-12
    rise = np.angle(across)
    height = abs((upward * np.exp(-1j * rise)).imag) + 1e-12
    return np.array(
        [[np.log(abs(across))], [np.log(height)], [np.angle(1j * across / upward)], [rise]]
    )
