"""How an attempt deviates from the target's references, topic by topic.

Every take is warped onto the shown take and measured in each segment. A deviation is the attempt's
difference from the references' mean, as a z-score: in units of their standard deviation.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from sigcap.arrays import Complexes, Floats
from sigcap.engine.coach.ink import NODES, InkPath, Segments, normalised, superimpose


class Topic(StrEnum):
    """What a hint is about."""

    UNLIKE = "unlike"  # The path as a whole does not follow the target's.
    ENDING = "ending"  # The attempt stops early.
    PACE = "pace"  # Time spent writing.
    PAUSE = "pause"  # The length of a pen lift.
    LIFT = "lift"  # A pen lift that only one side makes.
    PLACE = "place"  # Where a segment lies.
    SIZE = "size"  # How large a segment is.
    FORM = "form"  # The directions within a segment.
    WIDTH = "width"
    HEIGHT = "height"
    SLANT = "slant"
    RISE = "rise"  # The slope of the baseline.
    GRIP = "grip"  # The pen's altitude.
    PRESSURE = "pressure"  # Its mean.
    CONTRAST = "contrast"  # How much the pressure varies.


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
_PROPORTIONS = Topic.WIDTH, Topic.HEIGHT, Topic.SLANT, Topic.RISE
# The mean error of heading beyond which an alignment is meaningless. Skilled forgeries have
# about 0.2, and other people's signatures about 0.55.
_UNLIKE_HEADING_ERROR = 0.42
_PAUSE_OFFSET_S = 0.12  # Keeps the ratio of two short pauses from mattering.
_WINDOW_NODES = NODES // 40  # On either side of a node, for local times.


@dataclass(frozen=True, slots=True)
class Deviation:
    """One way in which an attempt differs from the references, over nodes `start` to `stop - 1`."""

    topic: Topic
    z_score: float  # Absolute. Infinite for UNLIKE and ENDING, which outrank all others.
    amount: complex  # Attempt minus mean: x + iy for a position, seconds for a pause or lift.
    start: int = 0
    stop: int = NODES

    @property
    def is_overall(self) -> bool:
        return self.stop - self.start == NODES


@dataclass(frozen=True, eq=False, slots=True)
class AlignedTake:
    """A take warped onto the shown take, and its measures. Channels that it lacks have none."""

    ink: InkPath
    position: Complexes  # Superimposed on the references' mean, in RMS radii.
    log_time: Floats  # The logarithm of the time spent near each node.
    measures: dict[Topic, Floats | Complexes]  # A value for each segment, each node, or the whole.
    nodes_written: int  # Fewer than NODES if it stops early.


class TargetStyle:
    """The references' mean position, timing and pressure at each node, and their measures."""

    def __init__(
        self, shown_ink: InkPath, segments: Segments, references: Sequence[InkPath]
    ) -> None:
        self._shown_ink, self._segments = shown_ink, segments
        warped = [take.warped_to(shown_ink) for take in references]
        superimposed = [
            superimpose(ink.position, normalised(shown_ink.position))[0] for ink in warped
        ]
        self.position: Complexes = np.mean(superimposed, axis=0)
        self._heading: Complexes = np.mean([ink.heading for ink in warped], axis=0)
        self.references = [self._measure(ink) for ink in warped]
        self.log_time: Floats = np.mean([take.log_time for take in self.references], axis=0)
        pressures = [ink.pressure for ink in warped if ink.pressure is not None]
        self.pressure: Floats | None = np.mean(pressures, axis=0) if len(pressures) > 1 else None
        self._reference_measures = {}  # By topic, with a row for each reference that has it.
        for topic in Topic:
            rows = [take.measures[topic] for take in self.references if topic in take.measures]
            if len(rows) > 1:
                self._reference_measures[topic] = np.array(rows)

    def align(self, attempt: InkPath) -> AlignedTake:
        nodes_written = attempt.nodes_covered(self._shown_ink, self._segments.early_ends)
        return self._measure(attempt.warped_to(self._shown_ink, nodes_written), nodes_written)

    def deviations(self, attempt: AlignedTake) -> Iterator[Deviation]:
        """The largest deviation of each topic, over the whole signature and in any one segment."""
        heading_errors = np.abs(attempt.ink.heading - self._heading)[: attempt.nodes_written]
        if heading_errors.mean() > _UNLIKE_HEADING_ERROR:
            yield Deviation(Topic.UNLIKE, math.inf, 0)
        elif attempt.nodes_written < NODES:
            yield Deviation(Topic.ENDING, math.inf, 0, attempt.nodes_written)
        for topic, measures in self._reference_measures.items():
            if topic not in attempt.measures:
                continue
            mean = measures.mean(axis=0)
            residual, reference_residuals = attempt.measures[topic] - mean, measures - mean
            if topic in (*_PROPORTIONS, Topic.GRIP):
                yield _overall(topic, residual, reference_residuals)
            elif topic is Topic.PAUSE:
                yield self._worst_pause(residual, reference_residuals, mean)
            else:
                yield self._worst_segment(topic, residual, reference_residuals)
                if topic in (Topic.PACE, Topic.PRESSURE, Topic.CONTRAST):
                    # By the median, so that one bad segment is not blamed on the whole.
                    medians = map(self._segments.median, (residual, reference_residuals))
                    yield _overall(topic, *medians)

    def _worst_segment(
        self, topic: Topic, residual: Floats, reference_residuals: Floats
    ) -> Deviation:
        segments = self._segments
        excess = residual
        if topic is not Topic.PLACE:
            # Count only what differs from both the references and the attempt's other segments.
            from_rest = residual - segments.median(residual)
            excess = np.median([residual, from_rest, np.zeros_like(residual)], axis=0)
            reference_residuals = reference_residuals - segments.median(reference_residuals)
        if topic is Topic.FORM:
            excess = np.maximum(excess, 0)
        min_std = _MIN_STD[topic] * np.sqrt(0.25 / segments.share)
        z_scores = np.abs(excess) / np.hypot(reference_residuals.std(axis=0, ddof=1), min_std)
        worst = z_scores.argmax()
        start, stop = int(segments.start[worst]), int(segments.stop[worst])
        return Deviation(topic, float(z_scores[worst]), complex(residual[worst]), start, stop)

    def _worst_pause(
        self, residual: Floats, reference_residuals: Floats, mean: Floats
    ) -> Deviation:
        """A pause of the wrong length, or a pen lift that only one side makes."""
        spread = np.hypot(reference_residuals.std(axis=0, ddof=1), _MIN_STD[Topic.PAUSE])
        z_scores = np.abs(residual) / spread
        # The trainee cannot be asked for a lift that the shown take does not have.
        shown_lifts = _windowed(self._shown_ink.air_s) > 1e-6
        worst = int((z_scores * (shown_lifts | (residual > 0))).argmax())
        mean_s, attempt_s = np.exp(mean[worst] + [0, residual[worst]]) - _PAUSE_OFFSET_S
        topic = Topic.PAUSE if shown_lifts[worst] and attempt_s > 1e-6 else Topic.LIFT
        start, stop = max(worst - 2 * _WINDOW_NODES, 0), min(worst + 2 * _WINDOW_NODES, NODES)
        return Deviation(topic, z_scores[worst], attempt_s - mean_s, start, stop)

    def _measure(self, ink: InkPath, nodes_written: int = NODES) -> AlignedTake:
        segments = self._segments
        position, weights = superimpose(ink.position, self.position, nodes_written)
        seconds = ink.contact_s[segments.stop - 1] - ink.contact_s[segments.start]
        joined = ink.joined * position.std() / ink.position.std()
        extent = np.hypot(segments.stds(joined.real), segments.stds(joined.imag))
        measures: dict[Topic, Floats | Complexes] = {
            Topic.PACE: np.log(seconds + 0.02),
            Topic.PAUSE: np.log(_windowed(ink.air_s) + _PAUSE_OFFSET_S),
            Topic.PLACE: segments.centroids(position),
            Topic.SIZE: np.log(extent + 0.02),
            Topic.FORM: segments.means(np.abs(ink.heading - self._heading)),
        }
        measures |= zip(
            _PROPORTIONS, _proportions(ink.position, self.position, weights), strict=True
        )
        if ink.pressure is not None:
            measures[Topic.PRESSURE] = segments.means(ink.pressure)
            measures[Topic.CONTRAST] = np.log(segments.stds(ink.pressure) + 0.015)
        if ink.altitude is not None:
            measures[Topic.GRIP] = np.radians([ink.altitude])
        window_s = _windowed(ink.contact_s + ink.air_s)
        return AlignedTake(ink, position, np.log(window_s + 0.03), measures, nodes_written)


def _overall(topic: Topic, residual: Floats, reference_residuals: Floats) -> Deviation:
    spread = np.hypot(reference_residuals.std(ddof=1), _MIN_STD[topic])
    return Deviation(topic, abs(residual.item()) / spread, residual.item())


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
