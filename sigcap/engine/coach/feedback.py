"""Judge an attempt at a signature, and say what to change."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sigcap.arrays import Floats
from sigcap.corpus import ENROLMENT_K
from sigcap.engine.coach.habits import Habits, Observed, Topic
from sigcap.engine.coach.hints import worded
from sigcap.engine.coach.ink import SAMPLES, SampledInk, Stretches
from sigcap.engine.measures import WriterSets
from sigcap.engine.usable import why_unusable
from sigcap.engine.verifiers import enroll
from sigcap.errors import SigcapError
from sigcap.signature import Signature

PASS_MARK = 70
"""The closeness at the verifier's threshold: an attempt that reaches it would be accepted."""


def closeness(distance: float, own: float, passing: float) -> float:
    """100 at the target's `own` distance, PASS_MARK at `passing`, and falling towards 0 beyond.

    The tail is long, so that a beginner sees progress well before coming near the pass mark.
    """
    excess = max(distance - own, 0) / (passing - own)
    return 100 / (1 + (100 / PASS_MARK - 1) * excess**2)


_NOTICEABLE = 2.5  # Multiples of the writer's own spread.
# Per aspect: the least error that a writer is credited with, in RMS radii, in log time, and as
# a share of full pressure. An attempt with `_ASPECT_PASSING` times their error is at the pass mark.
_LEAST_ERRORS = np.array([0.06, 0.14, 0.04])
_ASPECT_PASSING = 1.8
_SMOOTHING = np.hanning(15) / np.hanning(15).sum()


@dataclass(frozen=True, slots=True)
class Hint:
    """`attempt_part` and `target_part` are the points that it is about; None means all."""

    topic: Topic
    text: str
    is_minor: bool  # The attempt passes, and the target strays as far themselves.
    attempt_part: slice | None = None
    target_part: slice | None = None


@dataclass(frozen=True, eq=False, slots=True)
class Feedback:
    """Scores run from 0 to 100, and divergences from 0 to 1 at each point of a signature."""

    closeness: float
    accepted: bool
    shape: float
    rhythm: float
    pressure: float | None  # None unless both sides have it.
    hint: Hint
    attempt_divergence: Floats
    target_divergence: Floats
    aligned_speed: Floats  # The attempt's speed where it passes each point of the target.


class Coach:
    """Compares attempts with a writer's `references`; `shown` is the take that the trainee sees."""

    def __init__(self, references: Sequence[Signature], shown: Signature) -> None:
        if len(references) < ENROLMENT_K:
            raise SigcapError(
                f"A training target needs {ENROLMENT_K} usable signatures, "
                f"and this one has {len(references)}."
            )
        self._references, self._shown, self._model = references, shown, SampledInk.of(shown)
        self._verifier = enroll(references)
        # Even a writer whom the verifier often rejects has a top that is above the pass mark.
        own_score = float(np.median(self._verifier.own_scores))
        self._own_score = min(own_score, 0.85 * self._verifier.threshold)
        self._stretches = Stretches(shown, self._model)
        self._habits = Habits(
            self._model, self._stretches, [SampledInk.of(each) for each in references]
        )
        own_errors = np.median([_rms(self._errors(take)) for take in self._habits.own], axis=0)
        # Each reference has drawn the habit towards itself; this is its error from the others.
        left_out = len(references) / (len(references) - 1)
        self._own_errors = np.maximum(own_errors * left_out, _LEAST_ERRORS)

    def assess(self, attempt: Signature) -> Feedback:
        if flaw := why_unusable(attempt):
            raise SigcapError(f"That attempt is {flaw.description}: write the whole signature.")
        score = self._verifier.score(attempt)
        accepted = bool(score <= self._verifier.threshold)
        scaled = self._to_scale(attempt)
        seen = self._habits.observe(SampledInk.of(scaled))
        errors = self._errors(seen) / self._own_errors[:, None]
        shape, rhythm, pressure = (closeness(e, 1, _ASPECT_PASSING) for e in _rms(errors).tolist())
        has_pressure = seen.ink.pressure is not None and self._habits.pressure is not None

        # Being slow or heavy throughout is the hint's to say: the colours show where it is worst.
        errors[1:] -= np.median(errors[1:], axis=1, keepdims=True)
        worst = np.convolve(np.abs(errors).max(axis=0), _SMOOTHING, "same")
        divergence = np.clip((worst - 1.5) / 2.5, 0, 1)

        target_points = np.arange(len(self._shown))
        passing = np.interp(target_points, self._model.point, seen.ink.point)
        return Feedback(
            closeness(score, self._own_score, self._verifier.threshold),
            accepted,
            shape,
            rhythm,
            pressure if has_pressure else None,
            self._hint(attempt, seen, accepted),
            np.interp(np.arange(len(attempt)), seen.ink.point, divergence),
            np.interp(target_points, self._model.point, divergence),
            np.interp(passing, np.arange(len(attempt)), scaled.speed),
        )

    def relative_entropy(self, attempts: Sequence[Signature]) -> float | None:
        """RE between the attempts and as many references; None with fewer than five."""
        subject = WriterSets(self._references, [self._to_scale(each) for each in attempts])
        return subject.relative_entropy(subject.re_k) if subject.re_k else None

    def _to_scale(self, attempt: Signature) -> Signature:
        """An attempt whose true size is unknown is taken to be as large as the target."""
        if self._same_units(attempt):
            return attempt
        factor = self._model.place.std() / SampledInk.of(attempt).place.std()
        return replace(attempt, x=attempt.x * factor, y=attempt.y * factor, in_mm=self._shown.in_mm)

    def _same_units(self, attempt: Signature) -> bool:
        return attempt.in_mm and self._shown.in_mm

    def _errors(self, take: Observed) -> Floats:
        """Rows of shape, rhythm and pressure, each with a value a sample."""
        habits, pressure = self._habits, take.ink.pressure
        errors = np.zeros((3, SAMPLES))
        errors[0] = np.abs(take.place - habits.place)
        errors[1] = take.pace - habits.pace
        if pressure is not None and habits.pressure is not None:
            errors[2] = pressure - habits.pressure
        return errors

    def _hint(self, attempt: Signature, seen: Observed, accepted: bool) -> Hint:
        departures = self._habits.departures(seen)
        worst = max(departures, key=lambda departure: departure.strength)
        is_minor = accepted and bool(worst.strength < _NOTICEABLE)
        radius_mm = float(self._model.place.std()) if self._same_units(attempt) else None
        text = worded(worst, self._stretches, radius_mm)
        if worst.is_overall:
            return Hint(worst.topic, text, is_minor)
        start, stop = worst.start, worst.stop
        if worst.topic not in (Topic.PAUSE, Topic.LIFT, Topic.ENDING):  # These span strokes.
            *_, start, stop = self._stretches.describe(start, stop)
        parts = (
            slice(round(ink.point[start]), round(ink.point[stop - 1]) + 1)
            for ink in (seen.ink, self._model)
        )
        return Hint(worst.topic, text, is_minor, *parts)


def _rms(errors: Floats) -> Floats:
    rms: Floats = np.sqrt(np.mean(errors**2, axis=1))
    return rms
