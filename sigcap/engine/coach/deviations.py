"""How an attempt deviates from the target's references, topic by topic.

Every take is warped onto the shown take and measured in each segment. A deviation is the attempt's
difference from the references' mean, as a z-score: in units of their standard deviation.

An alignment can fail, as a whole or in one place, and then measures nonsense. So the whole is also
measured without one, and a segment is judged only where it has found its counterpart.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple, Self

import numpy as np

from sigcap.arrays import Bools, Complexes, Floats, Ints
from sigcap.engine.coach.ink import NODES, InkNodes, Segments, normalised, superimpose


class Topic(StrEnum):
    """What a hint is about."""

    UNLIKE = "unlike"  # The path as a whole does not follow the target's.
    ENDING = "ending"  # The attempt stops early.
    PACE = "pace"  # Time taken.
    PAUSE = "pause"  # The length of a pen lift, or of them all.
    LIFT = "lift"  # A pen lift that only one side makes.
    PLACE = "place"  # Where a segment lies.
    SIZE = "size"  # How large a segment is, or the whole.
    FORM = "form"  # The directions within a segment.
    WIDTH = "width"
    HEIGHT = "height"
    SLANT = "slant"
    RISE = "rise"  # The slope of the baseline.
    GRIP = "grip"  # The pen's altitude.
    PRESSURE = "pressure"  # Its mean.
    CONTRAST = "contrast"  # How much the pressure varies.


MAJOR_Z_SCORE = 2.5
"""Below this, the target's own signatures vary about as much."""

# Added in quadrature to the references' standard deviation, which a few takes underestimate.
# Ratios are natural logarithms, positions are in RMS radii and angles in radians.
_MIN_STD = {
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
# Over the whole, these differ between forgers and tablets without spoiling a forgery much.
_MIN_OVERALL_STD = _MIN_STD | {
    Topic.PRESSURE: 0.07,
    Topic.GRIP: 0.1,
    Topic.SLANT: 0.1,
    Topic.RISE: 0.07,
}
# A fault of size or duration is plain to see, even if the target varies much in it.
_MAX_OVERALL_STD = dict.fromkeys((Topic.PACE, Topic.WIDTH, Topic.HEIGHT), 0.12)
_PROPORTIONS = Topic.WIDTH, Topic.HEIGHT, Topic.SLANT, Topic.RISE

# Mean errors of heading. Genuine takes have about 0.13, skilled forgeries 0.25, and other people's
# signatures 0.55.
_ENDING_HEADING_ERROR = 0.22  # Only a beginning that fits this well shows that the end is missing.
_FAILED_HEADING_ERROR = 0.4  # Beyond it an alignment is meaningless, in a segment or as a whole.
_UNLIKE_HEADING_ERROR = 0.5  # Beyond it, so is any comparison.
_MAX_STRETCH = 1.8  # A segment paired with so much more or less ink has lost its counterpart.
_MAX_SEGMENT_SIZE_RATIO = 2.2  # So has one that seems so much larger or smaller.

_FIT_LENIENCY = 1.5  # A fit to an inexact copy understates how much it is stretched.
_WHOLLY_SLOW_RATIO = 1.6  # Up to this, one slow part or long pause may explain the duration.
_HESITANT_AIR_SHARE = 2 / 3  # Of the extra time. With more in the air, pauses are the fault.
_PAUSE_OFFSET_S = 0.12  # Keeps the ratio of two short pauses from mattering.
_WINDOW_NODES = NODES // 40  # On either side of a node, for local times.


@dataclass(frozen=True, slots=True)
class Deviation:
    """One way in which an attempt differs from the references, over nodes `start` to `stop - 1`."""

    topic: Topic
    z_score: float  # Absolute. Infinite where nothing else can be judged.
    amount: complex  # Attempt minus mean: x + iy for a position, seconds for one pause or lift.
    start: int = 0
    stop: int = NODES

    @property
    def is_overall(self) -> bool:
        return self.stop - self.start == NODES


class TakeTotals(NamedTuple):
    """What can be said of a take without aligning it."""

    measures: dict[Topic, float]
    seconds: float
    air_s: float
    lifts: int

    @classmethod
    def of(cls, ink: InkNodes) -> Self:
        seconds, air_s = float(ink.contact_s[-1] + ink.air_s[-1]), float(ink.air_s[-1])
        measures = {
            Topic.PACE: math.log(seconds),
            Topic.WIDTH: math.log(ink.position.real.std() + 1e-9),
            Topic.HEIGHT: math.log(ink.position.imag.std() + 1e-9),
        }
        if ink.pressure is not None:
            measures[Topic.PRESSURE] = float(ink.pressure.mean())
        if ink.altitude is not None:
            measures[Topic.GRIP] = math.radians(ink.altitude)
        return cls(measures, seconds, air_s, ink.lifts)


@dataclass(frozen=True, eq=False, slots=True)
class AlignedTake:
    """A take warped onto the shown take, and its measures. Channels that it lacks have none."""

    ink: InkNodes
    position: Complexes  # Superimposed on the references' mean, in RMS radii.
    log_time: Floats  # The logarithm of the time spent near each node.
    measures: dict[Topic, Floats | Complexes]  # A value for each segment, each node, or the whole.
    nodes_written: int  # Fewer than NODES if it stops early.
    totals: TakeTotals


class TargetStyle:
    """The references' mean position, timing and pressure at each node, and their measures."""

    def __init__(
        self, shown_ink: InkNodes, segments: Segments, references: Sequence[InkNodes]
    ) -> None:
        self._shown_ink, self._segments = shown_ink, segments
        warped = [take.warped_to(shown_ink) for take in references]
        superimposed = [
            superimpose(ink.position, normalised(shown_ink.position))[0] for ink in warped
        ]
        self.position: Complexes = np.mean(superimposed, axis=0)
        self._heading: Complexes = np.mean([ink.heading for ink in warped], axis=0)
        self.references = list(map(self._measure, warped, map(TakeTotals.of, references)))
        self._shown = self._measure(shown_ink, TakeTotals.of(shown_ink))
        self._node: Floats = np.mean([ink.node for ink in warped], axis=0)
        self.log_time: Floats = np.mean([take.log_time for take in self.references], axis=0)
        pressures = [ink.pressure for ink in warped if ink.pressure is not None]
        self.pressure: Floats | None = np.mean(pressures, axis=0) if len(pressures) > 1 else None
        self._reference_measures = {}  # By topic, with a row for each reference that has it.
        for topic in Topic:
            rows = [take.measures[topic] for take in self.references if topic in take.measures]
            if len(rows) > 1:
                self._reference_measures[topic] = np.array(rows)

    def align(self, attempt: InkNodes) -> AlignedTake:
        nodes_written = attempt.nodes_covered(self._shown_ink, self._segments.early_ends)
        warped = attempt.warped_to(self._shown_ink, nodes_written)
        error = self._heading_errors(warped)[:nodes_written].mean()
        if nodes_written < NODES and error > _ENDING_HEADING_ERROR:
            nodes_written, warped = NODES, attempt.warped_to(self._shown_ink)
        return self._measure(warped, TakeTotals.of(attempt), nodes_written)

    def deviations(self, attempt: AlignedTake, traced: bool = False) -> list[Deviation]:
        """The largest deviation of each topic, over the whole signature and in any one segment.

        A `traced` attempt's place is judged by the shown take, which lay under the pen.
        """
        if attempt.nodes_written < NODES:
            return [Deviation(Topic.ENDING, math.inf, 0, attempt.nodes_written)]
        heading_error = self._heading_errors(attempt.ink).mean()
        if heading_error > _UNLIKE_HEADING_ERROR:
            return [Deviation(Topic.UNLIKE, math.inf, 0)]
        whole = dict(self._unaligned(attempt.totals))
        if heading_error > _FAILED_HEADING_ERROR:
            return [Deviation(Topic.UNLIKE, MAJOR_Z_SCORE, 0), *self._named(whole, attempt.totals)]
        local = []
        for topic, residual, reference_residuals, mean in self._residuals(attempt, traced):
            if topic in _PROPORTIONS:
                fitted = _overall(topic, residual, reference_residuals)
                whole[topic] = _confirmed(whole.get(topic, fitted), fitted, _FIT_LENIENCY)
            elif topic is Topic.PAUSE:
                local.append(self._worst_pause(attempt, residual, reference_residuals, mean))
            else:
                local.append(self._worst_segment(attempt, topic, residual, reference_residuals))
                if topic in (Topic.PACE, Topic.PRESSURE, Topic.CONTRAST):
                    # By the median, so that one bad segment is not blamed on the whole.
                    medians = map(self._segments.median, (residual, reference_residuals))
                    typical = _overall(topic, *medians)
                    total = whole.setdefault(topic, typical)
                    if topic is not Topic.PACE or abs(total.amount) < math.log(_WHOLLY_SLOW_RATIO):
                        whole[topic] = _confirmed(total, typical)
        return [*self._named(whole, attempt.totals), *local]

    def _residuals(
        self, attempt: AlignedTake, traced: bool
    ) -> Iterator[tuple[Topic, Floats, Floats, Floats]]:
        """Each topic, the attempt's and the references' differences from the mean, and the mean."""
        for topic, measures in self._reference_measures.items():
            if topic in attempt.measures:
                mean = measures.mean(axis=0)
                residual = attempt.measures[topic] - mean
                if traced and topic is Topic.PLACE:
                    residual -= self._shown.measures[topic] - mean
                yield topic, residual, measures - mean, mean

    def _unaligned(self, totals: TakeTotals) -> Iterator[tuple[Topic, Deviation]]:
        for topic, value in totals.measures.items():
            known = (take.totals.measures for take in self.references)
            values = np.array([measures[topic] for measures in known if topic in measures])
            if len(values) > 1:
                yield topic, _overall(topic, value - np.median(values, keepdims=True), values)

    def _named(self, whole: dict[Topic, Deviation], totals: TakeTotals) -> list[Deviation]:
        """Call a like error of width and height one of size, and time lost in the air pauses."""
        whole = whole.copy()
        width, height = whole[Topic.WIDTH], whole[Topic.HEIGHT]
        if abs(width.amount - height.amount) < min(abs(width.amount), abs(height.amount)) / 2:
            del whole[Topic.WIDTH], whole[Topic.HEIGHT]
            z_score, amount = max(width.z_score, height.z_score), (width.amount + height.amount) / 2
            whole[Topic.SIZE] = Deviation(Topic.SIZE, z_score, amount)
        usual = [(take.totals.seconds, take.totals.air_s) for take in self.references]
        extra_s, extra_air_s = (totals.seconds, totals.air_s) - np.median(usual, axis=0)
        if extra_air_s > _HESITANT_AIR_SHARE * extra_s > 0:
            whole[Topic.PACE] = replace(whole[Topic.PACE], topic=Topic.PAUSE)
        return list(whole.values())

    def _heading_errors(self, ink: InkNodes) -> Floats:
        return np.abs(ink.heading - self._heading)

    def _is_paired(self, ink: InkNodes, start: Ints, stop: Ints) -> Bools:
        """Whether the alignment holds in each run of nodes: the ink heads and advances alike."""
        errors = np.r_[0, np.cumsum(self._heading_errors(ink))]
        heads_alike = errors[stop] - errors[start] < _FAILED_HEADING_ERROR * (stop - start)
        own, usual = (node[stop - 1] - node[start] + 1 for node in (ink.node, self._node))
        is_paired: Bools = heads_alike & (np.abs(np.log(own / usual)) < math.log(_MAX_STRETCH))
        return is_paired

    def _worst_segment(
        self, attempt: AlignedTake, topic: Topic, residual: Floats, reference_residuals: Floats
    ) -> Deviation:
        segments = self._segments
        excess = residual
        if topic is not Topic.PLACE:
            # Count only what differs from both the references and the attempt's other segments.
            from_rest = residual - segments.median(residual)
            excess = np.median([residual, from_rest, np.zeros_like(residual)], axis=0)
            reference_residuals = reference_residuals - segments.median(reference_residuals)
        if topic is Topic.FORM:  # It says no more than that the line differs, paired or not.
            excess = np.maximum(excess, 0)
        else:
            excess = excess * self._is_paired(attempt.ink, segments.start, segments.stop)
        if topic is Topic.SIZE:
            excess = excess * (np.abs(residual) < math.log(_MAX_SEGMENT_SIZE_RATIO))
        min_std = _MIN_STD[topic] * np.sqrt(0.25 / segments.share)
        z_scores = np.abs(excess) / np.hypot(reference_residuals.std(axis=0, ddof=1), min_std)
        worst = z_scores.argmax()
        start, stop = int(segments.start[worst]), int(segments.stop[worst])
        return Deviation(topic, float(z_scores[worst]), complex(residual[worst]), start, stop)

    def _worst_pause(
        self, attempt: AlignedTake, residual: Floats, reference_residuals: Floats, mean: Floats
    ) -> Deviation:
        """A pause of the wrong length, or a pen lift that only one side makes."""
        spread = np.hypot(reference_residuals.std(axis=0, ddof=1), _MIN_STD[Topic.PAUSE])
        shown_lifts = _windowed(self._shown_ink.air_s) > 1e-6
        attempt_lifts = _windowed(attempt.ink.air_s) > 1e-6
        # A lift that seems missing or extra may only be misaligned, unless the counts agree.
        extra_lifts = attempt.totals.lifts - self._shown.totals.lifts
        is_real = np.where(
            shown_lifts, attempt_lifts | (extra_lifts < 0), (residual > 0) & (extra_lifts > 0)
        )
        starts, stops = (
            np.clip(np.arange(NODES) + side * _WINDOW_NODES, 0, NODES) for side in (-2, 2)
        )
        z_scores = np.abs(residual) / spread * is_real * self._is_paired(attempt.ink, starts, stops)
        worst = int(z_scores.argmax())
        mean_s, attempt_s = np.exp(mean[worst] + [0, residual[worst]]) - _PAUSE_OFFSET_S
        topic = Topic.PAUSE if shown_lifts[worst] and attempt_lifts[worst] else Topic.LIFT
        start, stop = int(starts[worst]), int(stops[worst])
        return Deviation(topic, z_scores[worst], attempt_s - mean_s, start, stop)

    def _measure(
        self, ink: InkNodes, totals: TakeTotals, nodes_written: int = NODES
    ) -> AlignedTake:
        segments = self._segments
        position, weights = superimpose(ink.position, self.position, nodes_written)
        seconds = ink.contact_s[segments.stop - 1] - ink.contact_s[segments.start]
        joined = ink.joined * position.std() / (ink.position.std() or 1)
        extent = np.hypot(segments.stds(joined.real), segments.stds(joined.imag))
        measures: dict[Topic, Floats | Complexes] = {
            Topic.PACE: np.log(seconds + 0.02),
            Topic.PAUSE: np.log(_windowed(ink.air_s) + _PAUSE_OFFSET_S),
            Topic.PLACE: segments.centroids(position),
            Topic.SIZE: np.log(extent + 0.02),
            Topic.FORM: segments.means(self._heading_errors(ink)),
        }
        measures |= zip(
            _PROPORTIONS, _proportions(ink.position, self.position, weights), strict=True
        )
        if ink.pressure is not None:
            measures[Topic.PRESSURE] = segments.means(ink.pressure)
            measures[Topic.CONTRAST] = np.log(segments.stds(ink.pressure) + 0.015)
        window_s = _windowed(ink.contact_s + ink.air_s)
        return AlignedTake(ink, position, np.log(window_s + 0.03), measures, nodes_written, totals)


def _overall(topic: Topic, residual: Floats, reference_residuals: Floats) -> Deviation:
    spread = math.hypot(reference_residuals.std(ddof=1), _MIN_OVERALL_STD[topic])
    spread = min(spread, _MAX_OVERALL_STD.get(topic, math.inf))
    return Deviation(topic, abs(residual.item()) / spread, residual.item())


def _confirmed(deviation: Deviation, second: Deviation, leniency: float = 1) -> Deviation:
    """`deviation`, but no more certain than `leniency` times a second measure of the same thing."""
    agrees = deviation.amount.real * second.amount.real > 0
    return replace(deviation, z_score=min(deviation.z_score, leniency * second.z_score) * agrees)


def _windowed(running_total: Floats) -> Floats:
    """How much a running total grows within the window around each node."""
    padded = np.pad(running_total, _WINDOW_NODES, "edge")
    return padded[2 * _WINDOW_NODES :] - padded[: -2 * _WINDOW_NODES]


def _proportions(positions: Complexes, target: Complexes, weights: Floats) -> Floats:
    """Log width, log height, slant and rise, shape (4, 1), from an affine fit to `target`."""
    root_weights = np.sqrt(weights)[:, None]
    design = np.column_stack((target.real, target.imag, np.ones(NODES)))
    observed = np.column_stack((positions.real, positions.imag))
    fit = np.linalg.lstsq(design * root_weights, observed * root_weights)[0]
    x_axis, y_axis = fit[:2] @ np.array([1, 1j]) + 1e-12
    rise = np.angle(x_axis)
    height = abs((y_axis * np.exp(-1j * rise)).imag) + 1e-12
    return np.array(
        [[np.log(abs(x_axis))], [np.log(height)], [np.angle(1j * x_axis / y_axis)], [rise]]
    )
