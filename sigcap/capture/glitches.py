"""Mend the glitches of real pens and drivers, in a copy of a take's samples.

Each repair asks for something that no hand can do, so real writing passes unchanged.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sigcap.arrays import Bools, Complexes, Floats, runs
from sigcap.capture.samples import Recording, Samples, Source
from sigcap.sampling.clock import median

# The names under which `Timing.repairs` counts them.
WILD_STAMPS = "wild stamps"
WILD_POSITIONS = "wild positions"
STUCK_POSITIONS = "stuck positions"
FLICKERS = "contact flickers"

_WILD_MS = 50  # Drivers reorder stamps by less, which the resampler mends.
_UNSET_MS = 1000  # A stamp of 0 among stamps above this was never set.
_GAP_MS = 40

_MAX_WILD_SAMPLES = 3
_NEIGHBOURS = 5  # Steps on either side.
_LEAP_RATIO = 4  # To the steps around it.
_LEAP_RADII = 0.15
_LEAP_MM, _LEAP_PX = 1.5, 14.0  # Less is the scatter of a pen that lands or lifts.
_LONE_RADII = 3  # How far off a report in the air must be when no sample is near it in time.
_MIN_STUCK_SAMPLES = 3
_CATCH_UP_RATIO, _CATCH_UP_RADII = 2.5, 0.05

_MAX_FLICKER_MS = 35  # From the last sample in contact to the next.
_STEADY_SHARE = 0.9  # Of the pressure two samples further from the lift. A real lift fades.
_FIRM_SHARE = 0.4  # Of the median pressure.


def mend(recording: Recording) -> tuple[Samples, dict[str, int]]:
    """A pen's samples without their glitches, and how many of each kind there were."""
    samples = recording.samples
    if recording.device.source is not Source.PEN or np.count_nonzero(samples["contact"]) < 3:
        return samples, {}
    samples = samples.copy()
    counts = {WILD_STAMPS: _mend_stamps(samples)}
    steps_ms = _relative_ms(samples)[1:] - _relative_ms(samples)[:-1]
    gap = (np.abs(steps_ms) > max(_GAP_MS, 2.5 * median(steps_ms))) | samples["entered"][1:]
    position = samples["x"] + 1j * samples["y"]
    ink = position[samples["contact"]]
    radius = median(np.abs(ink - complex(median(ink.real), median(ink.imag))))
    least_px = _LEAP_MM / recording.calibration.mm_per_px_x if recording.calibration else _LEAP_PX
    least_leap = max(_LEAP_RADII * radius, least_px)
    counts[WILD_POSITIONS] = _mend_wild(position, gap, samples["contact"], least_leap, radius)
    counts[STUCK_POSITIONS] = _mend_stuck(position, gap, radius)
    samples["x"], samples["y"] = position.real, position.imag
    counts[FLICKERS] = _mend_flickers(samples)
    return samples, {kind: count for kind, count in counts.items() if count}


def _relative_ms(samples: Samples) -> Floats:
    """The stamps relative to a typical one, so that neither a wrap nor a wild one matters."""
    stamps = samples["stamp_ms"]
    typical = int(median(stamps.astype(float)))
    return np.asarray((stamps - typical + 2**31) % 2**32 - 2**31, float)


def _mend_stamps(samples: Samples) -> int:
    """Stamp each wild sample one period after the one before it, or before the one after."""
    stamps, contact, ms = samples["stamp_ms"], samples["contact"], _relative_ms(samples)
    wild = _wild_stamps(samples, ms)
    if not wild.any() or wild.mean() > 0.5:
        return 0
    period = round(median(np.diff(ms[~wild])))
    for start, stop in runs(wild):
        count = stop - start
        room = ms[stop] - ms[start - 1] if start and stop < len(ms) else np.inf
        step = int(min(period, max(room, 0) // count)) if room > 1.5 * period else 0
        begins_run = samples["entered"][start] or (contact[start] and not contact[start - 1])
        if stop < len(ms) and (start == 0 or begins_run):
            stamps[start:stop] = stamps[stop] - step * np.arange(count, 0, -1)
        else:
            stamps[start:stop] = stamps[start - 1] + step * np.arange(1, count + 1)
    return int(wild.sum())


def _wild_stamps(samples: Samples, ms: Floats) -> Bools:
    """The stamps that were never set, or are out of order while their neighbours are in order."""
    unset: Bools = samples["stamp_ms"] == 0
    for start, stop in runs(unset):
        if (np.abs(ms[max(start - 1, 0) : stop + 1] - ms[start]) < _UNSET_MS).all():
            unset[start:stop] = False  # The clock really passed through 0.
    kept = np.flatnonzero(~unset)
    wild, t = unset, np.concatenate(([-np.inf], ms[kept], [np.inf]))
    if len(kept) < 3:
        return wild
    lag = ms[kept] - samples["arrival_ns"][kept] / 1e6
    for at in np.flatnonzero(np.diff(t) < -_WILD_MS).tolist():
        # Either end of a step back may be the wild one. Arrival decides if order cannot.
        suspects = [i - 1 for i in (at, at + 1) if t[i + 1] - t[i - 1] > -_WILD_MS]
        if suspects:
            usual_lag = median(lag[max(at - 3, 0) : at + 3])
            wild[kept[suspects[int(np.abs(lag[suspects] - usual_lag).argmax())]]] = True
    # The first stamp can be early, and the last late, without being out of order.
    for end, inner in ((0, 1), (-1, -2)):
        pair = kept[[end, inner]]
        is_in_stroke = samples["contact"][pair].all() and not wild[pair].any()
        if is_in_stroke and abs(lag[end] - lag[inner]) > 2 * _WILD_MS:
            wild[kept[end]] = True
    return wild


def _mend_wild(
    position: Complexes, gap: Bools, contact: Bools, least_leap: float, radius: float
) -> int:
    """Move back the few samples that leaps cut off from the rest of their run."""
    travel = np.abs(np.diff(position)) * ~gap
    around = sliding_window_view(np.pad(travel, _NEIGHBOURS), 2 * _NEIGHBOURS + 1)
    leap = travel > least_leap
    # The third largest step, since a wild sample makes two.
    leap[leap] = travel[leap] > _LEAP_RATIO * np.sort(around[leap])[:, -3]
    edges = np.concatenate(([0], np.flatnonzero(leap | gap) + 1, [len(position)]))
    sizes, leaps_at = np.diff(edges), np.concatenate(([False], leap, [False]))
    count = 0
    for piece in np.flatnonzero(sizes <= _MAX_WILD_SAMPLES).tolist():
        start, stop = edges[piece : piece + 2].tolist()
        neighbours = [i for i in (start - 1, stop) if 0 <= i < len(position)]
        # Across a leap, only a longer piece is known to be in the right place.
        anchors = [
            index
            for index, edge, other in ((start - 1, start, piece - 1), (stop, stop, piece + 1))
            if leaps_at[edge] and sizes[other] > sizes[piece]
        ]
        is_lone = not (leaps_at[start] or leaps_at[stop] or contact[start:stop].any())
        if (
            is_lone
            and (np.abs(position[neighbours] - position[start]) > _LONE_RADII * radius).all()
        ):
            anchors = neighbours
        if anchors:
            position[start:stop] = np.interp(np.arange(start, stop), anchors, position[anchors])
            count += stop - start
    return count


def _mend_stuck(position: Complexes, gap: Bools, radius: float) -> int:
    """Spread out the samples that repeat one position until the pen's report catches up."""
    travel, count = np.abs(np.diff(position)), 0
    for start, stop in runs((travel == 0) & ~gap):
        after = slice(stop + 1, stop + 1 + _NEIGHBOURS)
        if stop - start < _MIN_STUCK_SAMPLES or not len(travel[after]) or gap[stop]:
            continue
        usual = (travel[after] * ~gap[after]).max()
        if usual and travel[stop] > max(_CATCH_UP_RATIO * usual, _CATCH_UP_RADII * radius):
            ends = [start, stop + 1]
            position[start : stop + 1] = np.interp(np.arange(*ends), ends, position[ends])
            count += stop - start
    return count


def _mend_flickers(samples: Samples) -> int:
    """Ink the lifts that are over in a moment, with firm and steady pressure on both sides."""
    contact, pressure, ms = samples["contact"], samples["pressure"], _relative_ms(samples)
    if not np.ptp(pressure[contact]):  # Then a real lift looks the same.
        return 0
    firm, count = _FIRM_SHARE * median(pressure[contact].astype(float)), 0
    for start, stop in runs(~contact):
        if start < 3 or stop + 3 > len(samples) or samples["entered"][start : stop + 1].any():
            continue
        ends, further = [start - 1, stop], [start - 3, stop + 2]
        is_steady = (pressure[ends] >= np.maximum(firm, _STEADY_SHARE * pressure[further])).all()
        if (
            is_steady
            and contact[further].all()
            and 0 <= ms[stop] - ms[start - 1] <= _MAX_FLICKER_MS
        ):
            contact[start:stop] = True
            pressure[start:stop] = np.interp(np.arange(start, stop), ends, pressure[ends])
            count += 1
    return count
