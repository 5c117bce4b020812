"""The coach: scores a trainee's attempt at a signature, and picks one hint."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sigcap.arguments import checks_arguments
from sigcap.arrays import Floats
from sigcap.corpus import ENROLMENT_K, ForgeryKind
from sigcap.engine.coach.closeness import real_forgeries
from sigcap.engine.coach.deviations import MAJOR_Z_SCORE, AlignedTake, TargetStyle, Topic
from sigcap.engine.coach.hints import hint_text, most_pressing
from sigcap.engine.coach.ink import NODES, InkNodes, Segments
from sigcap.engine.usable import why_unusable
from sigcap.engine.verifiers import enroll
from sigcap.engine.writer_sets import WriterSets
from sigcap.errors import SigcapError
from sigcap.signature import Signature

CLOSE_ASPECT = 70
"""From this score, an attempt's shape, rhythm or pressure is close to the target's."""

# The aspects are shape, rhythm and pressure. These are floors for the references' own error in
# each: in RMS radii, in log time, and as a share of full pressure.
_MIN_ASPECT_ERRORS = np.array([0.06, 0.14, 0.04])
_CLOSE_ERROR_RATIO = 1.8  # This many times the references' error scores CLOSE_ASPECT.
_SMOOTHING_WINDOW = np.hanning(15) / np.hanning(15).sum()


@dataclass(frozen=True, slots=True)
class Hint:
    """The one thing that a trainee should change next.

    Attributes
    ----------
    topic : Topic
    text : str
        A sentence for the trainee.
    is_minor : bool
        Whether the attempt is accepted, and the target's own signatures vary about as much.
    attempt_part, target_part : slice or None
        The points that it is about, in the attempt and in the shown take. None means all.
    """

    topic: Topic
    text: str
    is_minor: bool
    attempt_part: slice | None = None
    target_part: slice | None = None


@dataclass(frozen=True, eq=False, slots=True)
class Feedback:
    """What `Coach.assess` says of one attempt.

    Attributes
    ----------
    closeness : float
        The percentage of real skilled forgeries that are further from their targets, 0..100.
    tuned_score : float
        The verifier's score, from which the closeness follows.
    accepted : bool
        Whether the verifier would accept the attempt.
    shape, rhythm : float
        That aspect alone, 0..100, where 100 is as close as the target's own signatures come.
    pressure : float or None
        Likewise. None unless both the attempt and the references have pressure.
    hint : Hint
    attempt_divergence : ndarray, shape (len(attempt),)
    target_divergence : ndarray, shape (len(shown),)
        How far the attempt is from the references at each point, 0..1.
    aligned_speed : ndarray, shape (len(shown),)
        The attempt's speed where it passes each point of the shown take, in that take's units.
    """

    closeness: float
    tuned_score: float
    accepted: bool
    shape: float
    rhythm: float
    pressure: float | None
    hint: Hint
    attempt_divergence: Floats
    target_divergence: Floats
    aligned_speed: Floats


class Coach:
    """Compares a trainee's attempts with one target's genuine signatures.

    Parameters
    ----------
    references : sequence of Signature
        At least five usable genuine signatures of the target.
    shown : Signature
        The one that the trainee sees. Hints name its strokes.

    Raises
    ------
    SigcapError
        If there are fewer than five references.

    Examples
    --------
    >>> from sigcap.engine.coach import Coach
    >>> from sigcap.synthetic import SyntheticSigner
    >>> *references, genuine = SyntheticSigner(2).sign(11)
    >>> Coach(references, shown=references[0]).assess(genuine).accepted
    True
    """

    @checks_arguments
    def __init__(self, references: Sequence[Signature], shown: Signature) -> None:
        if len(references) < ENROLMENT_K:
            raise SigcapError(
                f"A training target needs {ENROLMENT_K} usable signatures, "
                f"and this one has {len(references)}."
            )
        self._references, self._shown, self._shown_ink = references, shown, InkNodes.of(shown)
        self._template = enroll(references)
        self._segments = Segments(shown, self._shown_ink)
        self._style = TargetStyle(
            self._shown_ink, self._segments, [InkNodes.of(reference) for reference in references]
        )
        own_errors = np.median(
            [_rms(self._aspect_errors(take)) for take in self._style.references], axis=0
        )
        # Each reference is part of the mean. This factor gives its error from the others' mean.
        leave_one_out = len(references) / (len(references) - 1)
        self._own_errors = np.maximum(own_errors * leave_one_out, _MIN_ASPECT_ERRORS)

    @checks_arguments
    def assess(self, attempt: Signature, stage: ForgeryKind | None = None) -> Feedback:
        """Score an attempt, and say what to change.

        Parameters
        ----------
        attempt : Signature
            Unless it and the shown take are both in millimetres, its size is not judged.
        stage : ForgeryKind, optional
            What the trainee was shown. After a still image the hint is not about rhythm or
            pressure, and after tracing it is not about size or proportions.

        Returns
        -------
        Feedback

        Raises
        ------
        SigcapError
            If the attempt is unusable, such as a dot or a line.

        Examples
        --------
        >>> from sigcap.engine.coach import Coach
        >>> from sigcap.synthetic import SyntheticSigner
        >>> target, forger = SyntheticSigner(2), SyntheticSigner(7)
        >>> references = target.sign(10)
        >>> feedback = Coach(references, references[0]).assess(forger.forge(target, 0.2, 1)[0])
        >>> round(feedback.closeness), feedback.accepted
        (8, False)
        >>> feedback.hint.text
        'You are 65 % too slow throughout: speed up.'
        """
        if flaw := why_unusable(attempt):
            raise SigcapError(f"That attempt is {flaw.description}: write the whole signature.")
        score = self._template.score(attempt)
        accepted = bool(score <= self._template.threshold)
        scaled = self._rescaled(attempt)
        aligned = self._style.align(InkNodes.of(scaled))
        errors = self._aspect_errors(aligned) / self._own_errors[:, None]
        shape, rhythm, pressure = map(_aspect_score, _rms(errors).tolist())
        has_pressure = aligned.ink.pressure is not None and self._style.pressure is not None

        # Divergence is local: remove overall offsets of time and pressure, which the hint reports.
        errors[1:] -= np.median(errors[1:], axis=1, keepdims=True)
        worst = np.convolve(np.abs(errors).max(axis=0), _SMOOTHING_WINDOW, "same")
        divergence = np.clip((worst - 1.5) / 2.5, 0, 1)

        target_points = np.arange(len(self._shown))
        attempt_points = np.interp(target_points, self._shown_ink.point, aligned.ink.point)
        return Feedback(
            real_forgeries().closeness(score),
            score,
            accepted,
            shape,
            rhythm,
            pressure if has_pressure else None,
            self._hint(attempt, aligned, accepted, stage),
            np.interp(np.arange(len(attempt)), aligned.ink.point, divergence),
            np.interp(target_points, self._shown_ink.point, divergence),
            np.interp(attempt_points, np.arange(len(attempt)), scaled.speed),
        )

    @checks_arguments
    def relative_entropy(self, attempts: Sequence[Signature]) -> float | None:
        """Relative Entropy between the target's references and a trainee's attempts.

        Parameters
        ----------
        attempts : sequence of Signature

        Returns
        -------
        float or None
            As `sigcap.relative_entropy`: lower is a better imitation. None with fewer than five
            usable attempts.

        Examples
        --------
        >>> from sigcap.engine.coach import Coach
        >>> from sigcap.synthetic import SyntheticSigner
        >>> target, forger = SyntheticSigner(2), SyntheticSigner(7)
        >>> references = target.sign(5)
        >>> coach = Coach(references, references[0])
        >>> poor, good = forger.forge(target, 0.1, 5), forger.forge(target, 0.9, 5)
        >>> coach.relative_entropy(good) < coach.relative_entropy(poor)
        True
        """
        sets = WriterSets(self._references, list(map(self._rescaled, attempts)))
        return sets.relative_entropy(sets.re_k) if sets.re_k else None

    def _rescaled(self, attempt: Signature) -> Signature:
        """The attempt, scaled to the shown take's size unless both are in millimetres."""
        if self._same_units(attempt):
            return attempt
        factor = self._shown_ink.position.std() / InkNodes.of(attempt).position.std()
        return replace(attempt, x=attempt.x * factor, y=attempt.y * factor, in_mm=self._shown.in_mm)

    def _same_units(self, attempt: Signature) -> bool:
        return attempt.in_mm and self._shown.in_mm

    def _aspect_errors(self, take: AlignedTake) -> Floats:
        """Errors of shape, rhythm and pressure from the references' mean, shape (3, NODES)."""
        style, pressure = self._style, take.ink.pressure
        errors = np.zeros((3, NODES))
        errors[0] = np.abs(take.position - style.position)
        errors[1] = take.log_time - style.log_time
        if pressure is not None and style.pressure is not None:
            errors[2] = pressure - style.pressure
        return errors

    def _hint(
        self, attempt: Signature, aligned: AlignedTake, accepted: bool, stage: ForgeryKind | None
    ) -> Hint:
        deviations = self._style.deviations(aligned, traced=stage is ForgeryKind.TRACED)
        worst = most_pressing(deviations, stage)
        is_minor = accepted and bool(worst.z_score < MAJOR_Z_SCORE)
        radius_mm = float(self._shown_ink.position.std()) if self._same_units(attempt) else None
        text = hint_text(worst, self._segments, radius_mm)
        if worst.is_overall:
            return Hint(worst.topic, text, is_minor)
        start, stop = worst.start, worst.stop
        if worst.topic not in (Topic.PAUSE, Topic.LIFT, Topic.ENDING):  # These span strokes.
            *_, start, stop = self._segments.describe(start, stop)
        parts = (
            slice(round(ink.point[start]), round(ink.point[stop - 1]) + 1)
            for ink in (aligned.ink, self._shown_ink)
        )
        return Hint(worst.topic, text, is_minor, *parts)


def _aspect_score(error_ratio: float) -> float:
    """100 up to the references' own error, then a long tail, so that a beginner sees progress."""
    excess = max(error_ratio - 1, 0) / (_CLOSE_ERROR_RATIO - 1)
    return 100 / (1 + (100 / CLOSE_ASPECT - 1) * excess**2)


def _rms(errors: Floats) -> Floats:
    rms: Floats = np.sqrt(np.mean(errors**2, axis=1))
    return rms
