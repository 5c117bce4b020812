"""W3C InkML: traces of points in XML, with y running down and hover as `penUp` traces.

Reading has three steps: find each trace's channels through its context (`_traces_with_channels`),
decode its text (`decode_trace`), and convert the values to a Signature's units (`_read_trace`).
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError
from xml.parsers import expat

import numpy as np
from defusedxml import DefusedXmlException, ElementTree

from sigcap.arrays import Floats, runs
from sigcap.errors import SigcapError
from sigcap.formats import serializing, units
from sigcap.formats.parsing import check_point_count, file_error, quoted, read_bytes
from sigcap.formats.points import FilePoints
from sigcap.signature import Signature

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_MAX_CHANNELS = 32
_MAX_CONTEXT_DEPTH = 16
_MAX_POINT_CHARS = 1000
_VALUE = re.compile(
    r"""(?:([!'"])\s*)?(?:([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|(-?#[\dA-Fa-f]{1,16}|[TF*?]))|\S"""
)
_BOOLEANS = {"T": 1.0, "F": 0.0}
_MAX_TAGS_AND_ATTRIBUTES = 200_000
_MAX_OVERLAP_S = 0.03  # Between two traces: as much as an uneven clock can explain.
_INK_OPENING = re.compile(rb"<(\w+:)?ink[\s>]|<!DOCTYPE (\w+:)?ink")
_ANGLE_CHANNELS = ("OA", "OE", "OTx", "OTy")
_DOCUMENT = """<?xml version="1.0" encoding="UTF-8"?>
<ink xmlns="http://www.w3.org/2003/InkML">
<definitions>
<context xml:id="context">
<inkSource xml:id="source">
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
class _TraceChannel:
    name: str
    unit: str = ""
    scale: float = 1.0  # Units per stored count; negative for a reversed axis.
    maximum: float | None = None


_TraceChannels = tuple[_TraceChannel, ...]
_DEFAULT_CHANNELS = (_TraceChannel("X"), _TraceChannel("Y"))


@dataclass(frozen=True, slots=True)
class _Trace:
    values: dict[str, Floats]  # By channel, in seconds, degrees and, if `in_mm`, millimetres.
    in_mm: bool
    max_pressure: float | None
    starts_stroke: bool


def read(path: Path) -> FilePoints:
    all_traces = _traces_with_channels(_parse_xml(path))
    found = [(trace, channels) for trace, channels in all_traces if (trace.text or "").strip()]
    if not found:
        raise SigcapError("it has no traces.")
    check_point_count(path, sum((element.text or "").count(",") + 1 for element, _ in found))
    traces = []
    for index, (element, channels) in enumerate(found, 1):
        try:
            traces.append(_read_trace(element, channels))
        except SigcapError as error:
            raise SigcapError(f"in trace {index}, {error}") from error
    traces.sort(key=lambda trace: trace.values["T"][0])  # Office orders them by word.
    if any(a.values["T"][-1] > b.values["T"][0] + _MAX_OVERLAP_S for a, b in pairwise(traces)):
        raise SigcapError("its traces overlap in time: give each a timeOffset, or one clock.")

    def joined(name: str) -> Floats:
        return np.concatenate(
            [trace.values.get(name, np.zeros_like(trace.values["T"])) for trace in traces]
        )

    by_tilt = not any(trace.values.keys() & {"OA", "OE"} for trace in traces)
    starts = [(np.arange(len(trace.values["T"])) == 0) & trace.starts_stroke for trace in traces]
    return FilePoints(
        x=joined("X"),
        y=joined("Y"),
        in_mm=all(trace.in_mm for trace in traces),
        y_down=True,
        clock=joined("T"),
        seconds_per_tick=1,
        pressure=joined("F"),
        full_pressure=max(trace.max_pressure or 0 for trace in traces) or None,
        contact=joined("contact") > 0,
        stroke_starts=np.concatenate(starts),
        angles=(joined("OTx"), joined("OTy")) if by_tilt else (joined("OA"), joined("OE")),
        angles_are_tilts=by_tilt,
    )


def write(signature: Signature) -> bytes:
    length = "mm" if signature.in_mm else "dev"
    places = serializing.position_decimals(signature)
    columns = [
        ("X", length, signature.x, places),
        ("Y", length, -signature.y, places),
        ("T", "ms", signature.t * 1000, 0),
        ("F", "dev", signature.pressure, 5),
        ("OA", "deg", signature.azimuth, 2),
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


def _parse_xml(path: Path) -> Element:
    data = read_bytes(path)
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
    if _tag(root) != "ink":
        raise SigcapError("it is XML, but not InkML: its root is not <ink>.")
    return root


def _traces_with_channels(root: Element) -> Iterator[tuple[Element, _TraceChannels]]:
    """Every trace in document order, with the channels that its context gives it."""
    contexts = _Contexts(root)
    declared = next((e for e in root.iter() if _tag(e) == "traceFormat"), None)
    # Some programs define a single format and never refer to it.
    current = contexts.channels(declared) or _DEFAULT_CHANNELS
    for child in root:
        if _tag(child) in ("context", "traceFormat", "inkSource"):
            current = contexts.channels(child) or current
        pending = [(child, current)]
        while pending:
            element, channels = pending.pop()
            if _tag(element) in ("trace", "traceGroup"):
                channels = contexts.channels(contexts.referred(element, "contextRef")) or channels
            if _tag(element) == "trace":
                yield element, channels
            else:
                pending += [(inner, channels) for inner in reversed(element)]


class _Contexts:
    """Resolves links between elements. Results are cached, since many may lead to one element."""

    def __init__(self, root: Element) -> None:
        self._by_id = {e.get(_XML_ID) or e.get("id"): e for e in root.iter()}
        self._sources = {inner: e for e in root.iter() if _tag(e) == "inkSource" for inner in e}
        self._children_by_tag = cache(_children_by_tag)
        self._resolutions = cache(_resolutions)
        self.channels = cache(self._channels)

    def referred(self, element: Element, attribute: str) -> Element | None:
        link = element.get(attribute)
        return self._by_id.get(link.lstrip("#")) if link else None

    def _channels(self, element: Element | None) -> _TraceChannels | None:
        """The channels of a context, an ink source or a trace format, if it has any."""
        source = None
        for _ in range(_MAX_CONTEXT_DEPTH):
            if element is None:
                return None
            if _tag(element) == "traceFormat":
                resolutions = self._resolutions(self._sources.get(element, source))
                return _describe_channels(self._children_by_tag(element)["channel"], resolutions)
            source = self._child_or_referred(element, "inkSource")
            candidates = (
                self._child_or_referred(element, "traceFormat"),
                source,
                self.referred(element, "contextRef"),
            )
            element = next((candidate for candidate in candidates if candidate is not None), None)
        raise SigcapError("its contexts refer to each other in a circle.")

    def _child_or_referred(self, element: Element, name: str) -> Element | None:
        """The child called `name`, or else the element that the attribute `{name}Ref` points to."""
        return next(
            iter(self._children_by_tag(element)[name]), self.referred(element, f"{name}Ref")
        )


def _children_by_tag(element: Element) -> dict[str, list[Element]]:
    by_tag = defaultdict(list)
    for child in element:
        by_tag[_tag(child)].append(child)
    return by_tag


def _resolutions(source: Element | None) -> dict[str, Element]:
    return {
        e.get("channel", ""): e
        for e in (() if source is None else source.iter())
        if _tag(e) == "channelProperty" and e.get("name") == "resolution"
    }


def _describe_channels(elements: list[Element], resolutions: dict[str, Element]) -> _TraceChannels:
    if len(elements) > _MAX_CHANNELS:
        raise SigcapError(f"it has {len(elements)} channels, and the limit is {_MAX_CHANNELS}.")
    channels = []
    for element in elements:
        name, unit = element.get("name", ""), element.get("units", "")
        scale = -1.0 if element.get("orientation") == "-ve" else 1.0
        resolution = resolutions.get(name)
        if resolution is not None and (counts := _number_attribute(resolution, "value")):
            unit, scale = resolution.get("units", unit).removeprefix("1/"), scale / counts
        channels.append(_TraceChannel(name, unit, scale, _number_attribute(element, "max")))
    return tuple(channels)


def decode_trace(text: str, regular: int) -> Floats:
    """A trace's values, of shape (points, regular). Intermittent channels after these are cut."""
    points = text.strip().rstrip(",").replace("\n", " ").split(",")
    if max(map(len, points)) > _MAX_POINT_CHARS:
        raise SigcapError("its points are not parted by commas.")
    if all(map(str.strip, points)):
        with suppress(ValueError):  # Most traces are plain numbers, which NumPy reads far faster.
            return np.loadtxt(points, ndmin=2, comments=None, usecols=range(regular))
    return _decode_differences(points, regular)


def _decode_differences(points: list[str], regular: int) -> Floats:
    """A prefix sets its channel's mode: ! explicit, ' first difference, " second difference."""
    rows = np.empty((len(points), regular))
    modes = ["!"] * regular
    values, differences, second_differences = ([0.0] * regular for _ in range(3))
    for row, point in enumerate(points):
        tokens = _VALUE.findall(point)
        if len(tokens) < regular or not all(number or word for _, number, word in tokens):
            raise SigcapError(
                f"point {row + 1}, {quoted(point.strip())}, is not {regular} numbers."
            )
        for index, (prefix, number, word) in enumerate(tokens[:regular]):
            mode = modes[index] = prefix or modes[index]
            value, last_difference = values[index], differences[index]
            previous = {"!": value, "'": last_difference, '"': second_differences[index]}[mode]
            given = float(number) if number else _word_value(word, previous)
            difference = {"!": given - value, "'": given, '"': last_difference + given}[mode]
            second_differences[index] = difference - last_difference
            differences[index] = difference if row else 0.0
            values[index] = given if mode == "!" else value + difference
        rows[row] = values
    return rows


def _word_value(word: str, previous: float) -> float:
    if "#" in word:
        return int(word.replace("#", ""), 16)
    return _BOOLEANS.get(word, previous)  # Both * (repeat) and ? (unknown) keep the last.


def _read_trace(element: Element, channels: _TraceChannels) -> _Trace:
    by_name = {channel.name: channel for channel in channels}
    if not {"X", "Y"} <= by_name.keys():
        raise SigcapError("there are no X and Y channels.")
    if "T" not in by_name:
        raise SigcapError("the points have no time (channel T), which the measures need.")
    rows = decode_trace(element.text or "", len(channels))
    counts = {channel.name: column for channel, column in zip(channels, rows.T, strict=True)}
    in_mm = all(by_name[axis].unit in units.MILLIMETRES for axis in "XY")
    values = {name: column * _unit_factor(by_name[name], in_mm) for name, column in counts.items()}

    # Times may count from the start of each trace, which its offset then gives.
    if values["T"][0] < (offset := (_number_attribute(element, "timeOffset") or 0) / 1000) - 0.001:
        values["T"] += offset
    kind = element.get("type", "penDown")
    values["contact"] = np.full(len(rows), float(kind != "penUp"))
    if kind == "indeterminate":
        values["contact"] = counts.get("S", counts.get("F", values["contact"]))
    continued = element.get("continuation") in ("middle", "end")
    return _Trace(values, in_mm, by_name["F"].maximum if "F" in by_name else None, not continued)


def _unit_factor(channel: _TraceChannel, in_mm: bool) -> float:
    """The factor that turns a channel's counts into millimetres, seconds or degrees."""
    if channel.name in ("X", "Y"):
        return channel.scale * (units.MILLIMETRES[channel.unit] if in_mm else 1)
    if channel.name == "T":
        return channel.scale * units.SECONDS.get(channel.unit, 1e-3)
    if channel.name in _ANGLE_CHANNELS:
        return channel.scale * (180 / np.pi if channel.unit == "rad" else 1)
    return 1.0


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _number_attribute(element: Element, attribute: str) -> float | None:
    text = element.get(attribute)
    try:
        return None if text is None else float(text)
    except ValueError:
        cause = f"the {attribute} {quoted(text or '')} of a {_tag(element)} is not a number."
        raise SigcapError(cause) from None
