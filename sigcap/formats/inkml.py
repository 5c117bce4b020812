"""W3C InkML: traces of points in XML, with y running down and hover as `penUp` traces.

In other traces the tip switch S decides contact. Times come from T and `timeOffset`, or else from
`duration` or `sampleRate`.

Reading has three steps: find each trace's context (`inkml_contexts`), decode its text
(`inkml_values`), and convert and join the traces (here).
"""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError
from xml.parsers import expat

import numpy as np
from defusedxml import DefusedXmlException, ElementTree

from sigcap.arrays import Bools, Floats, runs
from sigcap.errors import SigcapError
from sigcap.formats import serializing, units
from sigcap.formats.inkml_contexts import Channel, Context, number, tag, traces_in_context
from sigcap.formats.inkml_values import decode_trace
from sigcap.formats.parsing import check_point_count, file_error, quoted, read_bytes
from sigcap.formats.points import FilePoints
from sigcap.signature import Signature

_MAX_TAGS_AND_ATTRIBUTES = 200_000
_MAX_OVERLAP_MS = 30  # Between two traces: as much as an uneven clock can explain.
_INK_OPENING = re.compile(rb"<(\w+:)?ink[\s>]|<!DOCTYPE (\w+:)?ink")
_FULL_PERCENT = 100
_NO_AIR_TIME = "Traces have no starting times, so each is taken to follow the last at once."
# Exports of sigcap 0.1.0 have this, and a signature's own azimuth in OA.
_FIRST_RELEASE = b'<context xml:id="context">\n<inkSource xml:id="source">\n'
_DOCUMENT = """<?xml version="1.0" encoding="UTF-8"?>
<ink xmlns="http://www.w3.org/2003/InkML">
<definitions>
<context xml:id="context">
<inkSource xml:id="sigcap">
<traceFormat>
{channels}</traceFormat>
<sampleRate uniform="false" value="100"/>
<channelProperties>
{properties}</channelProperties>
</inkSource>
</context>
</definitions>
{traces}</ink>
"""


@dataclass(frozen=True, slots=True)
class _Trace:
    channels: dict[str, Channel]
    counts: dict[str, Floats]  # By channel, as stored.
    contact: Bools
    starts_stroke: bool
    start_ms: float
    elapsed_ms: Floats | None  # Since `start_ms`.

    def __len__(self) -> int:
        return len(self.contact)

    def values(self, name: str, factors: dict[str, float] | None = None) -> Floats:
        """A channel in its unit, times that unit's factor if it has one. Zeros if it is missing."""
        if name not in self.counts:
            return np.zeros(len(self))
        channel = self.channels[name]
        return self.counts[name] * (channel.scale * (factors or {}).get(channel.unit, 1))


def read(path: Path, content: bytes) -> FilePoints:
    traces = _traces(path, _parse_xml(path, content))

    def joined(name: str, factors: dict[str, float] | None = None) -> Floats:
        return np.concatenate([trace.values(name, factors) for trace in traces])

    def channels(*names: str) -> list[Channel]:
        return [trace.channels[name] for trace in traces for name in names if name in trace.counts]

    in_mm = all(channel.unit in units.MILLIMETRES for channel in channels("X", "Y"))
    lengths = units.MILLIMETRES if in_mm else None
    by_tilt = not channels("OA", "OE")
    angles = ("OTx", "OTy") if by_tilt else ("OA", "OE")
    angle_unit = "rad" if any(channel.unit == "rad" for channel in channels(*angles)) else "deg"
    to_unit = {unit: factor / units.DEGREES[angle_unit] for unit, factor in units.DEGREES.items()}
    zero_pressure, full_pressure = _pressure_range(channels("F"))
    points = FilePoints(
        x=joined("X", lengths),
        y=joined("Y", lengths),
        in_mm=in_mm,
        y_down=True,
        pressure=joined("F"),
        zero_pressure=zero_pressure,
        full_pressure=full_pressure,
        usual_full_pressures=(_FULL_PERCENT,),  # The unit of an F that names none.
        contact=np.concatenate([trace.contact for trace in traces]),
        stroke_starts=np.concatenate([(np.arange(len(t)) == 0) & t.starts_stroke for t in traces]),
        angles=(joined(angles[0], to_unit), joined(angles[1], to_unit)),
        angles_are_tilts=by_tilt,
        anticlockwise_from_bottom=_FIRST_RELEASE not in content,
        angle_unit=angle_unit,
    )
    return _with_times(points, traces)


def writer_in(path: Path) -> str | None:
    """The name in the document's `writer` annotation. None if it has none, or is unreadable."""
    try:
        content = read_bytes(path)
        root = _parse_xml(path, content) if b"writer" in content.lower() else ()
    except SigcapError:
        return None
    notes = (e for e in root if tag(e) == "annotation" and e.get("type", "").lower() == "writer")
    return next((" ".join(note.text.split()) for note in notes if note.text), None) or None


def write(signature: Signature) -> bytes:
    length = "mm" if signature.in_mm else "dev"
    places = serializing.position_decimals(signature)
    azimuth = None if signature.azimuth is None else (180 - signature.azimuth) % 360
    columns = [
        ("X", length, signature.x, places),
        ("Y", length, -signature.y, places),
        ("T", "ms", signature.t * 1000, 0),
        ("F", "dev", signature.pressure, 5),
        ("OA", "deg", azimuth, 2),
        ("OE", "deg", signature.altitude, 2),
    ]
    names, unit_names, values, decimals = zip(
        *(column for column in columns if column[2] is not None), strict=True
    )
    rows, kept = np.column_stack(values), serializing.points_to_write(signature)
    traces: list[str] = []
    for start, stop in sorted(runs(signature.contact) + runs(~signature.contact)):
        text = serializing.as_text(rows[start:stop][kept[start:stop]], decimals, " ").decode()
        if text:  # A lift that is all bridged has no points to write.
            kind = "penDown" if signature.contact[start] else "penUp"
            traces.append(
                f'<trace xml:id="t{len(traces) + 1}" contextRef="#context" type="{kind}">'
                f"{', '.join(text.splitlines())}</trace>\n"
            )
    bounds = {"F": ' min="0" max="1"'}
    return _DOCUMENT.format(
        channels="".join(
            f'<channel name="{name}" type="decimal" units="{unit}"{bounds.get(name, "")}/>\n'
            for name, unit in zip(names, unit_names, strict=True)
        ),
        properties="".join(
            f'<channelProperty channel="{name}" name="resolution" value="1" units="1/{unit}"/>\n'
            for name, unit in zip(names, unit_names, strict=True)
        ),
        traces="".join(traces),
    ).encode()


def resembles(head: bytes) -> bool:
    return _INK_OPENING.search(head) is not None


def _parse_xml(path: Path, data: bytes) -> Element:
    if data.count(b"<") + data.count(b"=") > _MAX_TAGS_AND_ATTRIBUTES:
        raise SigcapError(f"it has more than {_MAX_TAGS_AND_ATTRIBUTES:,} XML tags and attributes.")
    try:
        root = ElementTree.fromstring(data.lstrip(), forbid_dtd=True)
    except DefusedXmlException as error:
        raise SigcapError("it declares a DTD or XML entities, which InkML never needs.") from error
    except ParseError as error:
        cause = f"the XML is broken ({expat.ErrorString(error.code)})."
        raise file_error(path, cause, error.position[0]) from error
    except (LookupError, ValueError) as error:
        raise SigcapError("its XML encoding is not supported; save it as UTF-8.") from error
    if tag(root) != "ink":
        raise SigcapError("it is XML, but not InkML: its root is not <ink>.")
    return root


def _traces(path: Path, root: Element) -> list[_Trace]:
    """The traces that have points, in the order written."""
    found = [(e, context) for e, context in traces_in_context(root) if (e.text or "").strip()]
    if not found:
        raise SigcapError("it has no traces.")
    check_point_count(path, sum((element.text or "").count(",") + 1 for element, _ in found))
    traces = []
    for index, (element, context) in enumerate(found, 1):
        try:
            traces.append(_read_trace(element, context))
        except SigcapError as error:
            raise SigcapError(f"in trace {index}, {error}") from error
    return sorted(traces, key=lambda trace: trace.start_ms)  # Office orders them by word.


def _read_trace(element: Element, context: Context) -> _Trace:
    channels = {channel.name: channel for channel in context.channels}
    regular = sum(channel.default is None for channel in context.channels)
    rows = decode_trace(element.text or "", regular, len(context.channels) - regular)
    counts = {
        channel.name: column
        if channel.default is None
        else np.nan_to_num(column, nan=channel.default)
        for channel, column in zip(context.channels, rows.T, strict=True)
        if channel.default is None or not np.isnan(column).all()
    }
    if not {"X", "Y"} <= counts.keys():
        raise SigcapError("there are no X and Y channels.")

    kind = element.get("type")
    contact = np.full(len(rows), kind != "penUp")
    if "S" in counts and kind in (None, "indeterminate"):
        contact = counts["S"] > 0
    elif "F" in counts and kind == "indeterminate":
        contact = counts["F"] > (channels["F"].minimum or 0)
    starts_stroke = element.get("continuation") not in ("middle", "end")

    offset_ms = number(element, "timeOffset") or 0
    start_ms, elapsed_ms = context.timestamp_ms + offset_ms, None
    if "T" in counts:
        clock = channels["T"]
        ms = counts["T"] * clock.scale * _milliseconds_in(clock.unit)
        start_ms, elapsed_ms = ms[0] + _origin_ms(clock, ms[0], context, offset_ms), ms - ms[0]
    elif duration := number(element, "duration"):
        elapsed_ms = np.linspace(0, duration, len(rows))
    elif context.rate_hz:
        elapsed_ms = np.arange(len(rows)) * (1000 / context.rate_hz)
    return _Trace(channels, counts, contact, starts_stroke, start_ms, elapsed_ms)


def _milliseconds_in(unit: str) -> float:
    seconds = 1e-3 if unit in ("", "dev") else units.size_of(unit.lower(), units.SECONDS)
    if seconds is None:
        raise SigcapError(f"the unit {quoted(unit)} of T is not known; give it in s or ms.")
    return seconds / 1e-3


def _origin_ms(clock: Channel, first_ms: float, context: Context, offset_ms: float) -> float:
    """What a trace's T counts from.

    That is the timestamp that it respects, or else the trace's own start. But programs also count
    from the context's timestamp or from zero, which shows in a first value that is already as late.
    """
    if clock.origin_ms is not None:
        return clock.origin_ms
    if first_ms > context.timestamp_ms + offset_ms - 1:
        return 0
    return context.timestamp_ms + (0 if first_ms > offset_ms - 1 else offset_ms)


def _pressure_range(forces: list[Channel]) -> tuple[float, float | None]:
    """The values of F that mean no pressure and, if stated, full pressure."""
    zeros = (force.scale * (force.minimum or 0) for force in forces)
    fulls = (
        force.scale * force.maximum if force.maximum else _FULL_PERCENT * (force.unit == "%")
        for force in forces
    )
    return min(zeros, default=0), max(fulls, default=0) or None


def _with_times(points: FilePoints, traces: list[_Trace]) -> FilePoints:
    """The points with their clock, or with what a stated rate needs to make one."""
    sizes = [len(trace) for trace in traces]
    starts = np.array([trace.start_ms - traces[0].start_ms for trace in traces])
    have_starts = len(set(starts)) == len(traces)
    elapsed = [trace.elapsed_ms for trace in traces if trace.elapsed_ms is not None]
    if len(elapsed) < len(traces):
        if not have_starts:
            return replace(points, assumptions=(_NO_AIR_TIME,))
        numbers = np.concatenate([np.arange(size) for size in sizes])
        return replace(points, sample_numbers=numbers, origins_s=starts.repeat(sizes) / 1000)
    if not (have_starts or any("T" in trace.counts for trace in traces)):
        spans = np.array([ms[-1] for ms in elapsed])
        step = spans.sum() / max(sum(sizes) - len(sizes), 1)
        starts = np.cumsum(spans + step) - spans - step
        points = replace(points, assumptions=(_NO_AIR_TIME,))
    clocks = [start + ms for start, ms in zip(starts, elapsed, strict=True)]
    if any(one[-1] > later[0] + _MAX_OVERLAP_MS for one, later in pairwise(clocks)):
        raise SigcapError("its traces overlap in time: give each a timeOffset, or one clock.")
    return replace(points, clock=np.concatenate(clocks), seconds_per_tick=1e-3)
