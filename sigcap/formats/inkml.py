"""W3C InkML: traces of points in XML, with y running down and hover as `penUp` traces."""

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

from sigcap.arrays import Floats
from sigcap.errors import SigcapError
from sigcap.formats import serializing, units
from sigcap.formats.parsing import check_point_count, file_error, quoted, read_bytes
from sigcap.signature import Signature

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_MAX_CHANNELS = 32
_MAX_REFERENCES = 16


@dataclass(frozen=True, slots=True)
class _TraceChannel:
    name: str
    unit: str = ""
    scale: float = 1.0  # Of that unit to a count; negative for a reversed axis.
    maximum: float | None = None


_TraceChannels = tuple[_TraceChannel, ...]
_DEFAULT = (_TraceChannel("X"), _TraceChannel("Y"))


def tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def traces_with_channels(root: Element) -> Iterator[tuple[Element, _TraceChannels]]:
    """Every trace in document order, with the channels that its context gives it."""
    contexts = _Contexts(root)
    declared = next((e for e in root.iter() if tag(e) == "traceFormat"), None)
    # Some writers define their one format without ever referring to it.
    current = _DEFAULT if declared is None else contexts.channels(declared) or _DEFAULT
    for child in root:
        if tag(child) in ("context", "traceFormat", "inkSource"):
            current = contexts.channels(child) or current
        pending = [(child, current)]
        while pending:
            element, channels = pending.pop()
            if tag(element) in ("trace", "traceGroup"):
                channels = contexts.channels(contexts.target(element, "contextRef")) or channels
            if tag(element) == "trace":
                yield element, channels
            else:
                pending += [(inner, channels) for inner in reversed(element)]


def number(element: Element, attribute: str) -> float | None:
    text = element.get(attribute)
    try:
        return None if text is None else float(text)
    except ValueError:
        cause = f"the {attribute} {quoted(text or '')} of a {tag(element)} is not a number."
        raise SigcapError(cause) from None


class _Contexts:
    """Follows references. Many may lead to one element, which is still gone through only once."""

    def __init__(self, root: Element) -> None:
        self._by_id = {e.get(_XML_ID) or e.get("id"): e for e in root.iter()}
        self._sources = {inner: e for e in root.iter() if tag(e) == "inkSource" for inner in e}
        self._children = cache(_children)
        self._resolutions = cache(_resolutions)
        self.channels = cache(self._channels)

    def target(self, element: Element, attribute: str) -> Element | None:
        reference = element.get(attribute)
        return self._by_id.get(reference.lstrip("#")) if reference else None

    def _channels(self, element: Element | None) -> _TraceChannels | None:
        """Those of a context, an ink source or a trace format, if it has any."""
        source = None
        for _ in range(_MAX_REFERENCES):
            if element is None:
                return None
            if tag(element) == "traceFormat":
                resolutions = self._resolutions(self._sources.get(element, source))
                return _described(self._children(element)["channel"], resolutions)
            source = self._part(element, "inkSource")
            ways = self._part(element, "traceFormat"), source, self.target(element, "contextRef")
            element = next((way for way in ways if way is not None), None)
        raise SigcapError("its contexts refer to each other in a circle.")

    def _part(self, element: Element, name: str) -> Element | None:
        """A part may stand inside its owner or be referred to."""
        return next(iter(self._children(element)[name]), self.target(element, f"{name}Ref"))


def _children(element: Element) -> dict[str, list[Element]]:
    by_tag = defaultdict(list)
    for child in element:
        by_tag[tag(child)].append(child)
    return by_tag


def _resolutions(source: Element | None) -> dict[str, Element]:
    return {
        e.get("channel", ""): e
        for e in (() if source is None else source.iter())
        if tag(e) == "channelProperty" and e.get("name") == "resolution"
    }


def _described(elements: list[Element], resolutions: dict[str, Element]) -> _TraceChannels:
    if len(elements) > _MAX_CHANNELS:
        raise SigcapError(f"it has {len(elements)} channels, and the limit is {_MAX_CHANNELS}.")
    channels = []
    for element in elements:
        name, unit = element.get("name", ""), element.get("units", "")
        scale = -1.0 if element.get("orientation") == "-ve" else 1.0
        resolution = resolutions.get(name)
        if resolution is not None and (counts := number(resolution, "value")):
            unit, scale = resolution.get("units", unit).removeprefix("1/"), scale / counts
        channels.append(_TraceChannel(name, unit, scale, number(element, "max")))
    return tuple(channels)


_MAX_POINT_TEXT = 1000
_VALUE = re.compile(
    r"""(?:([!'"])\s*)?(?:([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|(-?#[\dA-Fa-f]{1,16}|[TF*?]))|\S"""
)
_WORDS = {"T": 1.0, "F": 0.0}


def decode_trace(text: str, regular: int) -> Floats:
    """One row a point, of its first `regular` values. Any further ones are intermittent."""
    points = text.strip().rstrip(",").replace("\n", " ").split(",")
    if max(map(len, points)) > _MAX_POINT_TEXT:
        raise SigcapError("its points are not parted by commas.")
    if all(map(str.strip, points)):
        with suppress(ValueError):  # Most traces are plain numbers, which NumPy reads far faster.
            return np.loadtxt(points, ndmin=2, comments=None, usecols=range(regular))
    return _decode_differences(points, regular)


def _decode_differences(points: list[str], regular: int) -> Floats:
    rows = np.empty((len(points), regular))
    modes = ["!"] * regular
    values, steps, bends = [0.0] * regular, [0.0] * regular, [0.0] * regular
    for row, point in enumerate(points):
        tokens = _VALUE.findall(point)
        if len(tokens) < regular or not all(number or word for _, number, word in tokens):
            raise SigcapError(
                f"point {row + 1}, {quoted(point.strip())}, is not {regular} numbers."
            )
        for index, (prefix, number, word) in enumerate(tokens[:regular]):
            mode = modes[index] = prefix or modes[index]
            before = {"!": values[index], "'": steps[index], '"': bends[index]}[mode]
            given = float(number) if number else _meaning(word, before)
            step = {"!": given - values[index], "'": given, '"': steps[index] + given}[mode]
            bends[index], steps[index] = step - steps[index], step if row else 0.0
            values[index] = given if mode == "!" else values[index] + step
        rows[row] = values
    return rows


def _meaning(word: str, before: float) -> float:
    if "#" in word:
        return int(word.replace("#", ""), 16)
    return _WORDS.get(word, before)  # A star repeats the last value; an unknown one is held.


_MAX_MARKUP = 200_000  # Tags and attributes.
_OVERLAP_S = 0.03  # What an uneven clock can explain.
_INK = re.compile(rb"<(\w+:)?ink[\s>]|<!DOCTYPE (\w+:)?ink")
_ANGLES = ("OA", "OE", "OTx", "OTy")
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
class _Trace:
    values: dict[str, Floats]  # By channel, in seconds, degrees and, if `in_mm`, millimetres.
    in_mm: bool
    max_pressure: float | None
    starts_stroke: bool


def read(path: Path) -> Signature:
    found = [pair for pair in traces_with_channels(_root(path)) if (pair[0].text or "").strip()]
    if not found:
        raise SigcapError("it has no traces.")
    check_point_count(path, sum((element.text or "").count(",") + 1 for element, _ in found))
    traces = []
    for index, (element, described) in enumerate(found, 1):
        try:
            traces.append(_trace(element, described))
        except SigcapError as error:
            raise SigcapError(f"in trace {index}, {error}") from error
    traces.sort(key=lambda trace: trace.values["T"][0])  # Office groups them by word instead.
    if any(a.values["T"][-1] > b.values["T"][0] + _OVERLAP_S for a, b in pairwise(traces)):
        raise SigcapError("its traces overlap in time: give each a timeOffset, or one clock.")

    def joined(name: str) -> Floats:
        return np.concatenate([t.values.get(name, np.zeros_like(t.values["T"])) for t in traces])

    if any(trace.values.keys() & {"OA", "OE"} for trace in traces):
        azimuth, altitude = units.angles_in_degrees(joined("OA"), joined("OE"))
    else:
        azimuth, altitude = units.angles_of_tilt(joined("OTx"), joined("OTy"))
    starts = [np.arange(len(t.values["T"])) < t.starts_stroke for t in traces]
    return Signature.from_points(
        joined("T"),
        joined("X"),
        -joined("Y"),
        units.unit_pressure(joined("F"), *(trace.max_pressure for trace in traces)),
        contact=joined("contact"),
        stroke_starts=np.concatenate(starts),
        azimuth=azimuth,
        altitude=altitude,
        in_mm=all(trace.in_mm for trace in traces),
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
        *(c for c in columns if c[2] is not None), strict=True
    )
    kept = serializing.recorded(signature)
    contact = signature.contact[kept]
    stroke = np.cumsum(np.diff(signature.contact, prepend=False))[kept]
    firsts = np.flatnonzero(np.diff(stroke, prepend=-1))
    points = serializing.as_text(np.column_stack(values)[kept], decimals, " ").decode().splitlines()
    traces = [
        f'<trace xml:id="t{index}" contextRef="#context" '
        f'type="{"penDown" if contact[first] else "penUp"}">'
        f"{', '.join(points[first:stop])}</trace>\n"
        for index, (first, stop) in enumerate(zip(firsts, [*firsts[1:], None], strict=True), 1)
    ]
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
    return _INK.search(head) is not None


def _root(path: Path) -> Element:
    data = read_bytes(path)
    if data.count(b"<") + data.count(b"=") > _MAX_MARKUP:
        raise SigcapError(f"it has more than {_MAX_MARKUP:,} XML tags and attributes.")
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


def _trace(element: Element, described: _TraceChannels) -> _Trace:
    by_name = {channel.name: channel for channel in described}
    if not {"X", "Y"} <= by_name.keys():
        raise SigcapError("there are no X and Y channels.")
    if "T" not in by_name:
        raise SigcapError("the points have no time (channel T), which the measures need.")
    rows = decode_trace(element.text or "", len(described))
    counts = {channel.name: column for channel, column in zip(described, rows.T, strict=True)}
    in_mm = all(by_name[axis].unit in units.MILLIMETRES for axis in "XY")
    values = {name: column * _factor(by_name[name], in_mm) for name, column in counts.items()}

    # Times may count from the start of each trace, which its offset then gives.
    if values["T"][0] < (offset := (number(element, "timeOffset") or 0) / 1000) - 0.001:
        values["T"] += offset
    kind = element.get("type", "penDown")
    values["contact"] = np.full(len(rows), float(kind != "penUp"))
    if kind == "indeterminate":
        values["contact"] = counts.get("S", counts.get("F", values["contact"]))
    continued = element.get("continuation") in ("middle", "end")
    return _Trace(values, in_mm, by_name["F"].maximum if "F" in by_name else None, not continued)


def _factor(channel: _TraceChannel, in_mm: bool) -> float:
    """What turns a channel's counts into millimetres, seconds or degrees."""
    if channel.name in ("X", "Y"):
        return channel.scale * (units.MILLIMETRES[channel.unit] if in_mm else 1)
    if channel.name == "T":
        return channel.scale * units.SECONDS.get(channel.unit, 1e-3)
    if channel.name in _ANGLES:
        return channel.scale * (180 / np.pi if channel.unit == "rad" else 1)
    return 1.0
